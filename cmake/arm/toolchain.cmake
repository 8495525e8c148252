# Cross-compiles with clang against Debian's ARM packages, which scripts/build-arm unpacks.
#   HOSTFIT_ARM     arm64 or armhf
#   CMAKE_SYSROOT   the folder of those packages
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES HOSTFIT_ARM)

set(CMAKE_SYSTEM_NAME Linux)
if(HOSTFIT_ARM STREQUAL "arm64")
  set(CMAKE_SYSTEM_PROCESSOR aarch64)
  set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)
  set(HOSTFIT_QEMU qemu-aarch64)
elseif(HOSTFIT_ARM STREQUAL "armhf")
  set(CMAKE_SYSTEM_PROCESSOR armv7l)
  set(CMAKE_LIBRARY_ARCHITECTURE arm-linux-gnueabihf)
  set(HOSTFIT_QEMU qemu-arm)
  # Debian's baseline. clang would assume NEON, which some ARMv7 CPUs lack.
  set(CMAKE_C_FLAGS_INIT "-march=armv7-a -mfpu=vfpv3-d16")
  set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})
else()
  message(FATAL_ERROR "HOSTFIT_ARM must be arm64 or armhf")
endif()

set(CMAKE_C_COMPILER clang-22)
set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_C_COMPILER_TARGET ${CMAKE_LIBRARY_ARCHITECTURE})
set(CMAKE_CXX_COMPILER_TARGET ${CMAKE_LIBRARY_ARCHITECTURE})
foreach(kind EXE MODULE SHARED)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT -fuse-ld=lld)
endforeach()

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${CMAKE_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR} ${CMAKE_SYSROOT}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/pkgconfig)

# The build runs hostfit, which writes its own manual page.
set(CMAKE_CROSSCOMPILING_EMULATOR ${HOSTFIT_QEMU} -L ${CMAKE_SYSROOT})

# dpkg-shlibdeps knows only this machine's own libraries, so the client's are named here.
set(CPACK_COMPONENTS_ALL client)
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE ${HOSTFIT_ARM})
set(CPACK_DEBIAN_CLIENT_PACKAGE_SHLIBDEPS OFF)
set(CPACK_DEBIAN_CLIENT_PACKAGE_DEPENDS
    "libc6 (>= 2.36), libcurl4 (>= 7.85), libfmt9, libssl3, libstdc++6 (>= 12), libtinyxml2-9")
