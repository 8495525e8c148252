target_sources(hostfit_routes PRIVATE check.cpp commands.cpp explain.cpp inputs.cpp lint.cpp
               verdict_output.cpp)
