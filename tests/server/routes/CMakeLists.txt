find_package(CURL REQUIRED)

add_library(hostfit_test_server STATIC test_server.cpp)
target_link_libraries(hostfit_test_server PUBLIC hostfit_test_support PRIVATE CURL::libcurl)
hostfit_sanitize(hostfit_test_server)
add_dependencies(hostfit_test_server hostfit-server)

hostfit_library(hostfit_test_serving fixtures.cpp)
target_link_libraries(hostfit_test_serving PUBLIC hostfit_routes hostfit_test_server)

hostfit_test(serve_test SOURCES api_test.cpp batch_test.cpp keys_test.cpp limits_test.cpp
             live_project_test.cpp scheduler_test.cpp LIBRARIES hostfit_test_serving NEEDS hostfit)
hostfit_test(http_test SOURCES http_test.cpp LIBRARIES hostfit_test_serving)
hostfit_test(serve_durability_test SOURCES durability_test.cpp
             LIBRARIES hostfit_test_serving hostfit_test_mariadb ONE_PROCESS)
hostfit_test(stock_client_test SOURCES stock_client_test.cpp
             LIBRARIES hostfit_test_serving hostfit_test_machine NEEDS example-project ONE_PROCESS)

find_program(NGINX nginx PATHS /usr/sbin)
hostfit_test(proxy_test SOURCES proxy_test.cpp LIBRARIES hostfit_test_serving)
target_compile_definitions(proxy_test PRIVATE NGINX="${NGINX}")
