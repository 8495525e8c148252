# It is loaded into the probe, so it is never sanitized.
add_library(hostfit_fake_driver MODULE fake_driver/cuda.cpp fake_driver/icd.cpp
            fake_driver/linux/os.cpp fake_driver/script.cpp)
target_include_directories(hostfit_fake_driver PRIVATE ${PROJECT_SOURCE_DIR}/client
                           ${PROJECT_SOURCE_DIR}/common ${PROJECT_SOURCE_DIR}/common/include)
target_link_libraries(hostfit_fake_driver PRIVATE ${CMAKE_DL_LIBS})
hostfit_unite(hostfit_fake_driver)
set_target_properties(hostfit_fake_driver PROPERTIES CXX_VISIBILITY_PRESET hidden)

add_library(hostfit_newer_cxx SHARED newer_cxx/library.cpp)
set_target_properties(hostfit_newer_cxx PROPERTIES OUTPUT_NAME stdc++ SUFFIX .so.6
                      LIBRARY_OUTPUT_DIRECTORY newer_cxx)
target_link_options(hostfit_newer_cxx PUBLIC -nostdlib LINKER:-z,now)
add_library(hostfit_newer_driver MODULE newer_cxx/driver.cpp)
target_link_libraries(hostfit_newer_driver PRIVATE hostfit_newer_cxx)

add_library(hostfit_test_any_machine OBJECT fake_machine.cpp)
target_link_libraries(hostfit_test_any_machine PUBLIC hostfit_test_support)
hostfit_sanitize(hostfit_test_any_machine)
target_compile_definitions(hostfit_test_any_machine PRIVATE
                           HOSTFIT_EMULATED=$<BOOL:${CMAKE_CROSSCOMPILING}>)

hostfit_library(hostfit_test_machine linux/fake_machine.cpp)
target_link_libraries(hostfit_test_machine PUBLIC hostfit_test_any_machine)
target_compile_definitions(hostfit_test_machine PRIVATE
                           HOSTFIT_FAKE_DRIVER="$<TARGET_FILE:hostfit_fake_driver>")
add_dependencies(hostfit_test_machine hostfit_fake_driver hostfit)

# These hold on every system, and run against the Windows client too.
add_library(hostfit_machine_tests OBJECT machines_test.cpp proof_test.cpp)
target_link_libraries(hostfit_machine_tests PUBLIC hostfit_test_support)
if(HOSTFIT_SERVER)
  target_sources(hostfit_machine_tests PRIVATE choices_test.cpp)
  target_link_libraries(hostfit_machine_tests PUBLIC hostfit::plan_classes)
endif()
hostfit_unite(hostfit_machine_tests)
hostfit_sanitize(hostfit_machine_tests)

hostfit_test(detect_tests
  SOURCES capture_test.cpp causes_test.cpp child_test.cpp engines_test.cpp faults_test.cpp
          hardware_test.cpp measurement_test.cpp real_drivers_test.cpp
  LIBRARIES hostfit_client hostfit_machine_tests hostfit_test_machine
  NEEDS hostfit_newer_driver)
target_compile_definitions(detect_tests PRIVATE
                           HOSTFIT_NEWER_DRIVER="$<TARGET_FILE:hostfit_newer_driver>")

if(HOSTFIT_SERVER)
  # What the client knows of hardware holds for hosts from every other source too.
  hostfit_test(every_source_test SOURCES every_source_test.cpp LIBRARIES hostfit::plan_classes)
endif()
