hostfit_library(hostfit_plan_classes
  compiling/class_set.cpp
  compiling/compile.cpp
  compiling/inheritance.cpp
  compiling/stock.cpp
  compiling/target.cpp
  facts/cpu_features.cpp
  facts/device_facts.cpp
  facts/host_facts.cpp
  facts/repairs.cpp
  facts/system_facts.cpp
  facts/text.cpp
  facts/virtualisation_facts.cpp
  judging/evaluate.cpp
  judging/explain.cpp
  judging/ranking.cpp
  judging/usage.cpp
  judging/way_out.cpp
  lint/class_rules.cpp
  lint/lint.cpp
  lint/value_rules.cpp
  reading/boinc_reader.cpp
  reading/project_preferences.cpp
  reading/strict_reader.cpp
  reading/tokens.cpp
  reading/values.cpp
  table/checks.cpp
  table/class_tags.cpp
  table/driver_remedies.cpp
  table/driver_tags.cpp
  table/gpu_tags.cpp
  table/host_remedies.cpp
  table/host_tags.cpp
  table/opencl_tags.cpp
  table/reference.cpp
  table/regex.cpp
  table/stock_tags.cpp
  table/table.cpp
  table/units.cpp
  table/virtualisation_tags.cpp)
add_library(hostfit::plan_classes ALIAS hostfit_plan_classes)
target_include_directories(hostfit_plan_classes
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(hostfit_plan_classes PUBLIC hostfit::common)
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  # Raspberry Pi OS compiles for ARMv6, which has no 64-bit atomic instructions.
  target_link_libraries(hostfit_plan_classes PUBLIC atomic)
endif()
