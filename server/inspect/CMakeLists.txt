target_sources(hostfit_server PRIVATE check.cpp commands.cpp explain.cpp inputs.cpp lint.cpp
               verdict_output.cpp)
