find_program(MARIADBD mariadbd PATHS /usr/sbin)
if(NOT MARIADBD)
  set(MARIADBD mariadbd)
endif()

hostfit_library(hostfit_test_mariadb mariadb_server.cpp)
target_compile_definitions(hostfit_test_mariadb PRIVATE MARIADBD="${MARIADBD}")
target_link_libraries(hostfit_test_mariadb PUBLIC hostfit_store hostfit_test_support)

hostfit_test(store_test SOURCES boinc_db_test.cpp real_jobs_test.cpp resilience_test.cpp sqlite_test.cpp store_test.cpp
             LIBRARIES hostfit_boinc_db hostfit_test_mariadb hostfit_test_server ONE_PROCESS)
hostfit_test(import_test SOURCES import_test.cpp LIBRARIES hostfit_store NEEDS hostfit-server)
