hostfit_library(hostfit_test_gateway busy_host.cpp stand_in.cpp)
target_link_libraries(hostfit_test_gateway PUBLIC hostfit_test_serving)

find_program(APACHE apache2 PATHS /usr/sbin)
find_program(NGINX nginx PATHS /usr/sbin)
hostfit_test(gateway_test
  SOURCES crash_test.cpp edits_test.cpp front_proxy_test.cpp passing_test.cpp steering_test.cpp
          survey_test.cpp watching_test.cpp
  LIBRARIES hostfit_test_gateway hostfit_test_mariadb hostfit_test_project PkgConfig::SQLITE)
target_compile_definitions(gateway_test PRIVATE APACHE="${APACHE}" NGINX="${NGINX}")
