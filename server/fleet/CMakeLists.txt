target_sources(hostfit_cli PRIVATE
  app_pair.cpp census.cpp class_comparison.cpp class_tally.cpp commands.cpp comparison.cpp
  counters.cpp coverage.cpp csv_output.cpp diff.cpp gap_tally.cpp hardware.cpp json_output.cpp
  rules.cpp table.cpp text_output.cpp version_comparison.cpp walk.cpp wording.cpp
  synthetic/cpu_tables.cpp synthetic/devices.cpp synthetic/generator.cpp synthetic/gpu_tables.cpp
  synthetic/populate.cpp)
