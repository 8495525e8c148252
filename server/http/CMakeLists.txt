pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd)

target_sources(hostfit_routes PRIVATE address.cpp connections.cpp file_response.cpp listener.cpp
               message.cpp rate_limiter.cpp server.cpp spare_descriptor.cpp workers.cpp)
target_link_libraries(hostfit_routes PRIVATE PkgConfig::microhttpd)
