target_sources(hostfit_routes PRIVATE commands.cpp exclusion_output.cpp exclusions.cpp learning.cpp)
