hostfit_sources(sources .)
hostfit_library(hostfit_plan_classes ${sources})
add_library(hostfit::plan_classes ALIAS hostfit_plan_classes)
target_include_directories(hostfit_plan_classes
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
         $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/internal>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(hostfit_plan_classes PUBLIC hostfit::common)
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  # Raspberry Pi OS compiles for ARMv6, which has no 64-bit atomic instructions.
  target_link_libraries(hostfit_plan_classes PUBLIC atomic)
endif()
