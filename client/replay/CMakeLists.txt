# The files that turn a capture into a host become a library of their own, which the server links
# too. It holds nothing that starts a program or asks the machine, and shows only this folder.
string(JOIN "|" replaying
  "/detect/(\\./)?(capture|cause|cuda_cards|interpret|opencl_device)\\.cpp"
  "/system/questions\\.cpp"
  "/system/linux/(containers|cpuinfo|describe|limits|platforms)\\.cpp"
  "/system/windows/(cpuid|describe)\\.cpp")
get_target_property(live hostfit_client SOURCES)
set(sources ${live})
list(FILTER sources INCLUDE REGEX ${replaying})
list(FILTER live EXCLUDE REGEX ${replaying})
set_target_properties(hostfit_client PROPERTIES SOURCES "${live}")

hostfit_library(hostfit_replay host_or_capture.cpp ${sources})
target_include_directories(hostfit_replay PUBLIC . PRIVATE ..)
target_compile_definitions(hostfit_replay PRIVATE HOSTFIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(hostfit_replay PUBLIC hostfit::common Threads::Threads)
target_link_libraries(hostfit_client PUBLIC hostfit_replay)
