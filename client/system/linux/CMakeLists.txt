target_sources(hostfit_client PRIVATE
  board_gpus.cpp
  containers.cpp
  cpuinfo.cpp
  describe.cpp
  display_adapters.cpp
  limits.cpp
  platforms.cpp
  inspection.cpp)
if(HOSTFIT_OS STREQUAL "linux")
  target_sources(hostfit_client PRIVATE accounts.cpp boinc_runner.cpp elf_files.cpp machine.cpp
                 private_names.cpp rooted.cpp systemd_unit.cpp)
endif()
