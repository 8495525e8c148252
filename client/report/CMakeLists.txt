target_sources(hostfit_client PRIVATE commands.cpp ${HOSTFIT_OS}/os.cpp options.cpp)

# All that needs libcurl or OpenSSL goes into hostfit-report: commands.cpp says why.
find_package(CURL 7.85 REQUIRED)
hostfit_library(hostfit_reporter
  download.cpp
  http.cpp
  notices.cpp
  output.cpp
  project_memory.cpp
  sent_host.cpp
  session.cpp
  trial.cpp
  trust.cpp
  url.cpp)
target_link_libraries(hostfit_reporter PUBLIC hostfit_client hostfit_protocol PRIVATE CURL::libcurl)

add_executable(hostfit-report main.cpp)
target_link_libraries(hostfit-report PRIVATE hostfit_reporter)
add_dependencies(hostfit hostfit-report)
