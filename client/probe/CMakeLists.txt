# The probe shares its process with vendors' drivers, which bring C++ libraries of their own. So it
# loads none, links nothing else of ours, and is never sanitized.
add_executable(hostfit-probe cpu_speed.cpp cuda.cpp listing.cpp main.cpp opencl.cpp proof.cpp
               speed.cpp workbench.cpp ${HOSTFIT_OS}/platform.cpp ${HOSTFIT_OS}/witness.cpp)
if(WIN32)
  target_sources(hostfit-probe PRIVATE windows/loader.cpp)
endif()
target_include_directories(hostfit-probe PRIVATE .. ${PROJECT_SOURCE_DIR}/common/include
                           ${PROJECT_SOURCE_DIR}/common)
target_link_libraries(hostfit-probe PRIVATE ${CMAKE_DL_LIBS})
target_link_options(hostfit-probe PRIVATE -static-libstdc++ -static-libgcc)
hostfit_unite(hostfit-probe)
# The figure must not depend on the build type, nor on vector instructions.
set_source_files_properties(cpu_speed.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS
                            "-O2;-fno-tree-vectorize;-fno-tree-slp-vectorize;-ffp-contract=off")
# It defines some of the C library's functions, which no other file may declare beside it.
set_source_files_properties(linux/witness.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_dependencies(hostfit hostfit-probe)
