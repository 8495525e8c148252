# What scripts/test-portable needs on ARM, where there is no real driver and no ARM processor.
hostfit_sources(sources ../detect/fake_driver)
add_library(fake-driver MODULE EXCLUDE_FROM_ALL ${sources})
target_include_directories(fake-driver PRIVATE ${PROJECT_SOURCE_DIR}/client
                           ${PROJECT_SOURCE_DIR}/common ${PROJECT_SOURCE_DIR}/common/include)
target_compile_options(fake-driver PRIVATE -O0 -fvisibility=hidden)
hostfit_unite(fake-driver)

add_library(exec-hook MODULE EXCLUDE_FROM_ALL ../arm/exec_hook.cpp)

foreach(target exec-hook fake-driver)
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
endforeach()
