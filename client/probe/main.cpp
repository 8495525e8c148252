#include <cstdio>
#include <cstdlib>
#include <span>
#include <string_view>

#include "probe/platform.hpp"
#include "probe/protocol.hpp"
#include "probe/tasks.hpp"

namespace hostfit::probe {
namespace {

bool run_task(std::string_view task, std::span<char*> arguments) {
  if (task == "list") {
    list_opencl(arguments.empty() ? nullptr : arguments[0]);
  } else if (task == "prove" && arguments.size() == 2) {
    prove_device(std::strtoul(arguments[0], nullptr, 10), std::strtoul(arguments[1], nullptr, 10));
  } else if (task == "cuda") {
    list_cuda();
  } else if (task == "cpu") {
    measure_cpu();
  } else {
    return false;
  }
  return true;
}

}  // namespace
}  // namespace hostfit::probe

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): the parent reports a crash.
  namespace probe = hostfit::probe;
  if (argc < 2 || !probe::open_channel() || !probe::run_task(argv[1], {argv + 2, argv + argc})) {
    std::fputs("hostfit-probe is started by hostfit. Run `hostfit detect`.\n", stderr);
    return 2;
  }
  probe::say(probe::key::done);
  probe::leave(0);
}
