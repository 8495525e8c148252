target_sources(hostfit_client PRIVATE
  cpuinfo.cpp
  describe.cpp
  display_adapters.cpp
  limits.cpp
  survey.cpp)
if(HOSTFIT_OS STREQUAL "linux")
  target_sources(hostfit_client PRIVATE machine.cpp private_names.cpp rooted.cpp)
endif()
