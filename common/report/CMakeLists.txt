# A library of its own, so that programs which only read hosts need no cryptography.
hostfit_library(hostfit_report ${HOSTFIT_OS}/crypto.cpp file_signature.cpp messages.cpp
                trial_timing.cpp)
target_link_libraries(hostfit_report PUBLIC hostfit_common)

if(WIN32)
  target_link_libraries(hostfit_report PRIVATE gcrypt gpg-error bcrypt ws2_32)
else()
  find_package(OpenSSL REQUIRED COMPONENTS Crypto)
  target_link_libraries(hostfit_report PRIVATE OpenSSL::Crypto)
endif()
