# Compiles with clang against glibc 2.17, and links all else statically.
#   HOSTFIT_PORTABLE            x86_64 or aarch64
#   HOSTFIT_SYSROOTS            the folder of the packages in sysroots.txt
#   HOSTFIT_PORTABLE_LIBRARIES  the folder that scripts/static-libraries fills
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES HOSTFIT_PORTABLE HOSTFIT_SYSROOTS)

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR ${HOSTFIT_PORTABLE})
set(triple ${HOSTFIT_PORTABLE}-conda-linux-gnu)
set(CMAKE_SYSROOT ${HOSTFIT_SYSROOTS}/${triple}/sysroot)
file(GLOB gcc_folder ${HOSTFIT_SYSROOTS}/lib/gcc/${triple}/*)

set(CMAKE_C_COMPILER clang-22)
set(CMAKE_CXX_COMPILER clang++-22)
foreach(language C CXX)
  set(CMAKE_${language}_COMPILER_TARGET ${triple})
  # Before glibc 2.34, a program can load a driver that starts threads only if it links libpthread.
  set(CMAKE_${language}_FLAGS_INIT "--gcc-install-dir=${gcc_folder} -pthread -fdata-sections")
endforeach()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
foreach(kind EXE MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-fuse-ld=lld -static-libstdc++ -static-libgcc -Wl,--icf=safe")
endforeach()
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-fuse-ld=lld -static-libgcc")
string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT " -Wl,-z,relro,-z,now")
set(CMAKE_SKIP_RPATH ON)

if(HOSTFIT_PORTABLE_LIBRARIES)
  set(CMAKE_FIND_ROOT_PATH ${HOSTFIT_PORTABLE_LIBRARIES})
  set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES ${HOSTFIT_PORTABLE_LIBRARIES}/include)
endif()
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(ENV{PKG_CONFIG_LIBDIR} ${CMAKE_SYSROOT}/usr/lib64/pkgconfig)
