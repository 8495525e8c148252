#include "targets.hpp"

#include <stdexcept>

#include "hostfit/common/errors.hpp"

namespace hostfit::fuzz {

std::vector<std::filesystem::path> seed_folders(const Target& target,
                                                const std::filesystem::path& checkout) {
  std::vector<std::filesystem::path> folders{checkout / "fuzz/seeds" / target.name};
  for (const std::string_view folder : target.seeds) folders.push_back(checkout / folder);
  std::erase_if(folders, [](const auto& folder) { return !std::filesystem::exists(folder); });
  return folders;
}

bool accepts(const Target& target, std::string_view input) {
  try {
    target.feed(input);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

}  // namespace hostfit::fuzz
