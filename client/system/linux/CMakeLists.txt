target_sources(hostfit_client PRIVATE
  board_gpus.cpp
  cpuinfo.cpp
  describe.cpp
  display_adapters.cpp
  limits.cpp
  platforms.cpp
  survey.cpp)
if(HOSTFIT_OS STREQUAL "linux")
  target_sources(hostfit_client PRIVATE elf_files.cpp machine.cpp private_names.cpp rooted.cpp)
endif()
