#pragma once

#include <string>
#include <string_view>

// What the probe needs of the operating system.
namespace hostfit::probe {

/// Takes over the parent's channel for answers. False when there is none.
bool open_channel();
/// Sends one answer. The value ends at its first NUL.
void say(std::string_view key, std::string_view value = {});

/// Ends the process without running exit handlers. Drivers' are slow, and some hang or crash.
[[noreturn]] void leave(int status);

/// Why the OpenCL ICD loader does not load; empty when it does.
std::string loader_error();
/// One of the loader's functions, or null.
void* loader_function(const char* name);

extern const char* const opencl_loader_name;
extern const char* const cuda_library_name;
extern const char* const nvml_library_name;

/// A shared library. It is never unloaded, which few drivers survive.
class Library {
 public:
  explicit Library(const char* name);

  /// The system's words for why it did not load; empty when it did.
  [[nodiscard]] const std::string& error() const { return error_; }

  /// Null when the library lacks the function.
  template <class Pointer>
  [[nodiscard]] Pointer find(const char* function) const {
    return reinterpret_cast<Pointer>(address_of(function));
  }

 private:
  [[nodiscard]] void* address_of(const char* function) const;

  void* handle_;
  std::string error_;
};

}  // namespace hostfit::probe
