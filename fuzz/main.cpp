// libFuzzer's entry points. HOSTFIT_FUZZ_TARGET names the target. Without it, the program lists
// each target with its folders of first inputs, as scripts/fuzz needs them.
// With HOSTFIT_FUZZ_GROW=1, each input is grown first.
#include <fmt/format.h>

#include <cstdint>
#include <cstdlib>

#include "growth.hpp"
#include "targets.hpp"

namespace {

hostfit::fuzz::Target chosen;
bool grows_inputs = false;

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* const grow = std::getenv("HOSTFIT_FUZZ_GROW");
  grows_inputs = grow != nullptr && std::string_view(grow) == "1";
  const char* const name = std::getenv("HOSTFIT_FUZZ_TARGET");
  for (const hostfit::fuzz::Target& target : hostfit::fuzz::all_targets()) {
    if (name != nullptr && target.name == name) chosen = target;
  }
  if (chosen.feed != nullptr) return 0;

  for (const hostfit::fuzz::Target& target : hostfit::fuzz::all_targets()) {
    fmt::print("{}", target.name);
    for (const auto& folder : seed_folders(target, ".")) fmt::print(" {}", folder.string());
    fmt::print("\n");
  }
  std::exit(name == nullptr ? EXIT_SUCCESS : EXIT_FAILURE);
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  if (grows_inputs) {
    check_growth(chosen, input);
  } else {
    accepts(chosen, input);
  }
  return 0;
}
