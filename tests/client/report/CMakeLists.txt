find_package(OpenSSL REQUIRED)

add_library(hostfit_test_project STATIC mock_project.cpp mock_server.cpp)
target_link_libraries(hostfit_test_project PUBLIC hostfit_reporter hostfit_test_support OpenSSL::SSL)
hostfit_unite(hostfit_test_project)
hostfit_sanitize(hostfit_test_project)

hostfit_test(report_test
  SOURCES download_test.cpp messages_test.cpp network_test.cpp privacy_test.cpp
          project_memory_test.cpp run_test.cpp
  LIBRARIES hostfit_test_project
  NEEDS hostfit)

hostfit_test(main_job_test
  SOURCES main_job_test.cpp
  LIBRARIES hostfit_test_machine hostfit_test_server
  NEEDS example-project hostfit hostfit-server)
