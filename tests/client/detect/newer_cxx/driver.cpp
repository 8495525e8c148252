// A driver without devices that loads only with the libstdc++ beside it.
extern "C" void newer_function();

// NOLINTNEXTLINE(readability-identifier-naming): OpenCL's name.
extern "C" __attribute__((visibility("default"))) int clIcdGetPlatformIDsKHR(unsigned /*room*/,
                                                                             void* /*platforms*/,
                                                                             unsigned* count) {
  newer_function();
  *count = 0;
  return 0;
}
