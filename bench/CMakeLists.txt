# Benchmarks are built on request only: cmake --build build/release --target benchmarks
find_package(benchmark REQUIRED)
add_custom_target(benchmarks)

# hostfit_benchmark(NAME SOURCES files... LIBRARIES targets...)
function(hostfit_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} EXCLUDE_FROM_ALL ${arg_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/bench)
  target_link_libraries(${name} PRIVATE benchmark::benchmark ${arg_LIBRARIES})
  add_dependencies(benchmarks ${name})
endfunction()

foreach(part binaries client fleet gateway plan_classes server store)
  add_subdirectory(${part})
endforeach()
