target_sources(hostfit_client PRIVATE cpuid.cpp describe.cpp drivers.cpp inspection.cpp)
if(HOSTFIT_OS STREQUAL "windows")
  target_sources(hostfit_client PRIVATE devices.cpp machine.cpp private_names.cpp registry.cpp)
endif()
