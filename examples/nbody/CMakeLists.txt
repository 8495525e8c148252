# Builds the app in every form, each straight into its folder of the example project.

set(project_folder ${PROJECT_BINARY_DIR}/example-project)
set(templates ${CMAKE_CURRENT_SOURCE_DIR}/../project)
include(${PROJECT_SOURCE_DIR}/cmake/BoincPlatform.cmake)
boinc_platform(platform)

configure_file(${templates}/project.xml.in ${project_folder}/project.xml @ONLY)
configure_file(${templates}/config.xml ${project_folder}/config.xml COPYONLY)
configure_file(${templates}/plan_class_spec.xml ${project_folder}/plan_class_spec.xml COPYONLY)
add_custom_target(example-project ALL)

set(NBODY_TRIAL_BODIES "" CACHE STRING "One size for every trial, such as a small one for an emulator")

# Trials time themselves, so the app is optimised in every build type. It carries its own
# libstdc++, because a driver may need a newer one than the system's, and only one gets loaded.
add_compile_options(-O2 -g0)
add_link_options(-static-libstdc++ -static-libgcc -Wl,--gc-sections -s)
add_library(nbody_main OBJECT main.cpp)

# nbody_build(NAME [CLASS plan_class] TRIAL_BODIES count SOURCES files... [LIBRARIES targets...])
function(nbody_build name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "CLASS;TRIAL_BODIES" "SOURCES;LIBRARIES")
  if(NBODY_TRIAL_BODIES)
    set(arg_TRIAL_BODIES ${NBODY_TRIAL_BODIES})
  endif()
  string(JOIN __ variant ${platform} ${arg_CLASS})
  set(folder ${project_folder}/apps/nbody/1.00/${variant})
  set(program nbody_1.00_${variant}${CMAKE_EXECUTABLE_SUFFIX})
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE nbody_main ${arg_LIBRARIES})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ${program} SUFFIX ""
                        RUNTIME_OUTPUT_DIRECTORY $<1:${folder}>)
  configure_file(${templates}/version.xml.in ${folder}/version.xml @ONLY)
  add_dependencies(example-project ${name})
endfunction()

nbody_build(nbody_plain TRIAL_BODIES 4096 SOURCES plain.cpp)
nbody_build(nbody_mt CLASS mt TRIAL_BODIES 8192 SOURCES threads.cpp LIBRARIES Threads::Threads)

find_package(OpenCL)
if(NOT OpenCL_FOUND)
  message(WARNING "The example project lacks its OpenCL builds: install ocl-icd-opencl-dev.")
  return()
endif()

# The project's own tests expect all six builds.
configure_file(${templates}/expectations.xml ${project_folder}/expectations.xml COPYONLY)
configure_file(${templates}/check ${project_folder}/check COPYONLY)
foreach(host one-cpu nvidia-gpu old-nvidia-gpu)
  configure_file(${templates}/test-hosts/${host}.xml.in ${project_folder}/test-hosts/${host}.xml @ONLY)
endforeach()

add_library(nbody_opencl STATIC opencl_devices.cpp opencl_solver.cpp)
target_link_libraries(nbody_opencl PUBLIC OpenCL::OpenCL)
target_compile_definitions(nbody_opencl PUBLIC CL_TARGET_OPENCL_VERSION=120)

nbody_build(nbody_opencl_cpu CLASS opencl_cpu TRIAL_BODIES 8192
            SOURCES opencl_cpu.cpp LIBRARIES nbody_opencl)

set(nvidia_spellings [["NVIDIA"]])
set(amd_spellings [["AMD","Advanced Micro Devices"]])
set(intel_gpu_spellings [["Intel"]])
foreach(gpu nvidia amd intel_gpu)
  nbody_build(nbody_${gpu} CLASS opencl_${gpu} TRIAL_BODIES 65536
              SOURCES opencl_gpu.cpp LIBRARIES nbody_opencl)
  target_compile_definitions(nbody_${gpu} PRIVATE "NBODY_GPU_VENDORS=${${gpu}_spellings}")
endforeach()
