hostfit_test(plan_classes_test
  SOURCES build_needs_test.cpp conditions_test.cpp corrections_test.cpp files_test.cpp lint_test.cpp
          pastes_test.cpp recorded_verdicts_test.cpp requirements_test.cpp way_out_test.cpp
  LIBRARIES hostfit::plan_classes)
# For the generator of the tag reference.
target_include_directories(plan_classes_test PRIVATE ${PROJECT_SOURCE_DIR}/plan_classes)

# A program of its own, since it replaces operator new.
hostfit_test(allocation_test SOURCES allocation_test.cpp LIBRARIES hostfit::plan_classes)

# The example is copied out of the source tree and built as a project of its own. A package file
# that points at this build's libraries spares the test an installation.
set(package ${CMAKE_CURRENT_BINARY_DIR}/package)
if(HOSTFIT_SANITIZE)
  set(sanitize -fsanitize=${HOSTFIT_SANITIZE})
endif()
file(GENERATE OUTPUT ${package}/hostfit-config.cmake CONTENT "
find_package(fmt REQUIRED)
find_package(tinyxml2 REQUIRED)
add_library(hostfit::plan_classes INTERFACE IMPORTED)
target_include_directories(hostfit::plan_classes INTERFACE
  \"${PROJECT_SOURCE_DIR}/common/include\" \"${PROJECT_SOURCE_DIR}/plan_classes/include\")
target_link_libraries(hostfit::plan_classes INTERFACE \"$<TARGET_FILE:hostfit_plan_classes>\"
  \"$<TARGET_FILE:hostfit_common>\" fmt::fmt tinyxml2::tinyxml2 ${sanitize})
")
target_compile_definitions(plan_classes_test PRIVATE HOSTFIT_CMAKE="${CMAKE_COMMAND}"
  HOSTFIT_CXX="${CMAKE_CXX_COMPILER}" HOSTFIT_PACKAGE_DIR="${package}")
