#include "probe/witness.hpp"

#include "support/windows/win32.hpp"

// On Windows each DLL has its own C++ library, and the registry alone says where drivers are.
namespace hostfit::probe {

void load_cxx_library() {}
void say_cxx_library() {}
void watch_loader() {}
bool is_absent(const char* /*library*/) { return false; }
void watch_inputs() {}
void say_inputs() {}

ProcessorTime processor_time() {
  FILETIME unused{};
  FILETIME kernel{};
  FILETIME user{};
  GetProcessTimes(GetCurrentProcess(), &unused, &unused, &kernel, &user);
  const auto seconds_in = [](FILETIME time) {
    return static_cast<double>(ULONGLONG{time.dwHighDateTime} << 32U | time.dwLowDateTime) / 1e7;
  };
  return {seconds_in(kernel) + seconds_in(user), std::nullopt};
}

}  // namespace hostfit::probe
