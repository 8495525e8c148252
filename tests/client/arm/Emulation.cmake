# What the client's tests need in a cross build for armhf: qemu, and the server of a native build.
set(HOSTFIT_NATIVE_BUILD "" CACHE PATH "A native build with hostfit-server and hostfit_exec_hook")

block(PROPAGATE CMAKE_CROSSCOMPILING_EMULATOR)
  set(board ${PROJECT_BINARY_DIR}/board)
  set(hooks ${PROJECT_BINARY_DIR}/hooks)
  set(libraries lib/${CMAKE_LIBRARY_ARCHITECTURE})

  # qemu shows a program the files in this folder in place of the machine's own.
  file(MAKE_DIRECTORY ${board}/etc ${board}/usr/lib ${hooks}/lib ${PROJECT_BINARY_DIR}/bin)
  file(CREATE_LINK ${CMAKE_SYSROOT}/lib ${board}/lib SYMBOLIC)
  file(CREATE_LINK ${CMAKE_SYSROOT}/usr/${libraries} ${board}/usr/${libraries} SYMBOLIC)
  file(CREATE_LINK ${CMAKE_SYSROOT}/etc/ld.so.cache ${board}/etc/ld.so.cache SYMBOLIC)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/cpuinfo.txt ${board}/proc/cpuinfo COPYONLY)

  file(GLOB native_hook ${HOSTFIT_NATIVE_BUILD}/hooks/lib/*)
  cmake_path(GET native_hook FILENAME native_architecture)
  file(CREATE_LINK ${native_hook} ${hooks}/lib/${native_architecture} SYMBOLIC)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/emulate.in ${PROJECT_BINARY_DIR}/emulate @ONLY)
  set(CMAKE_CROSSCOMPILING_EMULATOR ${PROJECT_BINARY_DIR}/emulate)
endblock()

file(CREATE_LINK ${HOSTFIT_NATIVE_BUILD}/bin/hostfit-server ${PROJECT_BINARY_DIR}/bin/hostfit-server
     SYMBOLIC)
add_custom_target(hostfit-server)

find_package(CURL REQUIRED)
hostfit_library(hostfit_test_server ${PROJECT_SOURCE_DIR}/tests/server/routes/test_server.cpp)
target_link_libraries(hostfit_test_server PUBLIC hostfit_test_support PRIVATE CURL::libcurl)

set(left_out
  # These need PoCL, whose compiler is too slow under qemu, or this machine's clinfo and ldd.
  RealDrivers.* Probe.LoadsNoCpp* DoctorCommand.WorkingDriver* DoctorCommand.DriverThatBoincs*
  MainJob.OpenclCpuBuild*
  MainJob.ExampleAppRefuses* MainJob.Demo* MainJob.BuildThatKeepsFailing*
  # Its host is an x86-64 one, and the example project has only ARM builds here.
  MainJob.EachVendorsGpu*
  # It asks the dynamic linker what it would load, and qemu's own linker would answer.
  SurveyJob.FindsTheSystemsLibraries*
  # qemu 7.2 refuses PR_SET_CHILD_SUBREAPER.
  Child.ProcessesThatItStarted* DriverFault.NoiseOnAnyDescriptor*)
list(JOIN left_out : HOSTFIT_TESTS_LEFT_OUT)
