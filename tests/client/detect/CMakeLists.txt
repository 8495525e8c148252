# It is loaded into the probe, so it is never sanitized.
add_library(hostfit_fake_driver MODULE fake_driver/cuda.cpp fake_driver/icd.cpp
            fake_driver/linux/os.cpp fake_driver/script.cpp)
target_include_directories(hostfit_fake_driver PRIVATE ${PROJECT_SOURCE_DIR}/client)
target_link_libraries(hostfit_fake_driver PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(hostfit_fake_driver PROPERTIES CXX_VISIBILITY_PRESET hidden)

hostfit_library(hostfit_test_machine fake_machine.cpp)
target_link_libraries(hostfit_test_machine PUBLIC hostfit_test_support)
target_compile_definitions(hostfit_test_machine PRIVATE
                           HOSTFIT_FAKE_DRIVER="$<TARGET_FILE:hostfit_fake_driver>")
add_dependencies(hostfit_test_machine hostfit_fake_driver hostfit)

hostfit_test(detect_tests
  SOURCES capture_test.cpp child_test.cpp choices_test.cpp faults_test.cpp hardware_test.cpp
          machines_test.cpp real_drivers_test.cpp
  LIBRARIES hostfit::plan_classes hostfit_client hostfit_test_machine)
