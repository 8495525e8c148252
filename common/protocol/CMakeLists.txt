# A library of its own, so that programs which only read hosts need no cryptography.
hostfit_sources(sources .)
hostfit_library(hostfit_protocol ${sources})
target_link_libraries(hostfit_protocol PUBLIC hostfit_common)

if(WIN32)
  find_library(SODIUM_LIBRARY sodium REQUIRED)
  target_link_libraries(hostfit_protocol PRIVATE ${SODIUM_LIBRARY})
  target_compile_definitions(hostfit_protocol PRIVATE SODIUM_STATIC)
else()
  find_package(OpenSSL REQUIRED COMPONENTS Crypto)
  target_link_libraries(hostfit_protocol PRIVATE OpenSSL::Crypto)
endif()
