#include "detect/cause_search.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "detect/work_folders.hpp"
#include "support/text.hpp"
#include "system/system.hpp"

namespace hostfit::client {

std::vector<Cause> folders_to_blame(std::string_view library, const Retry& retry) {
  std::vector<Cause> suspects = faulty_work_folders();
  if (suspects.empty()) return {};
  const std::filesystem::path spare = spare_work_folder();
  const PassingFolder elsewhere(spare);
  if (elsewhere.path().empty()) {
    // Nothing can be tried, but PoCL is known never to work without its cache.
    std::erase_if(suspects, [&](const Cause& suspect) {
      return !contains(library, "pocl") || suspect.variable != pocl_cache().variable;
    });
    return suspects;
  }
  const auto works_when_moved = [&](std::span<const Cause> folders) {
    Variation moved;
    for (const Cause& folder : folders) {
      moved.environment[folder.variable] = elsewhere.path().string();
    }
    return retry(moved);
  };
  for (Cause& suspect : suspects) {
    suspect.working = spare.string();
    if (works_when_moved({&suspect, 1})) return {suspect};
  }
  if (suspects.size() > 1 && works_when_moved(suspects)) return suspects;
  return {};
}

std::optional<Cause> linker_to_blame(std::string_view library, const Retry& retry) {
  if (!contains(library, "libpocl.so")) return {};
  const System machine = System::live();
  Cause cause{.kind = CauseKind::no_linker, .variable = "PATH"};
  const std::optional<std::string> linker = machine.ask("program", "ld");
  if (!linker) return cause;
  cause.working = std::filesystem::path(*linker).parent_path().string();
  const std::string folders = machine.environment(cause.variable).value_or("");
  if (std::ranges::count(split(folders, ':'), cause.working) > 0) return {};
  Variation mended;
  mended.environment[cause.variable] = cause.working;
  return retry(mended) ? std::optional(cause) : std::nullopt;
}

std::optional<Cause> cxx_library_to_blame(const Witnessed& failed, const Witnessed& succeeded,
                                          std::string words) {
  if (succeeded.cxx_library.empty() || succeeded.cxx_library == failed.cxx_library) return {};
  return Cause{.kind = CauseKind::old_cxx_library,
               .subject = failed.cxx_library,
               .working = succeeded.cxx_library,
               .words = std::move(words)};
}

}  // namespace hostfit::client
