#include <cstdio>
#include <cstdlib>
#include <span>
#include <string_view>

#include "probe/platform.hpp"
#include "probe/protocol.hpp"
#include "probe/tasks.hpp"
#include "probe/witness.hpp"

namespace hostfit::probe {
namespace {

bool run_task(std::span<char*> words) {
  const bool as_c_program = words.size() > 1 && words[0] == as_c_flag;
  if (as_c_program) words = words.subspan(1);
  const std::string_view task = words[0];
  const std::span<char*> arguments = words.subspan(1);
  say(key::started);
  if (task == "list") {
    if (!as_c_program) load_cxx_library();
    list_opencl(arguments.empty() ? nullptr : arguments[0]);
  } else if ((task == "prove" || task == "check") && arguments.size() == 2) {
    if (!as_c_program) load_cxx_library();
    prove_device(std::strtoul(arguments[0], nullptr, 10), std::strtoul(arguments[1], nullptr, 10),
                 task == "prove");
  } else if (task == "cuda") {
    list_cuda();
  } else if (task == "cpu") {
    measure_cpu();
  } else {
    return false;
  }
  if (as_c_program) say_cxx_library();
  return true;
}

}  // namespace
}  // namespace hostfit::probe

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): the parent reports a crash.
  namespace probe = hostfit::probe;
  if (argc < 2 || !probe::open_channel() || !probe::run_task({argv + 1, argv + argc})) {
    std::fputs("hostfit-probe is started by hostfit. Run `hostfit detect`.\n", stderr);
    return 2;
  }
  probe::say(probe::key::done);
  probe::leave(0);
}
