#include "detect/work_folders.hpp"

// Windows has no folders that forbid programs, and its drivers work without their caches.
namespace hostfit::client {

std::optional<CauseKind> fault_of_folder(const std::filesystem::path& /*folder*/) { return {}; }

std::vector<Cause> faulty_work_folders() { return {}; }

std::filesystem::path spare_work_folder() { return {}; }

}  // namespace hostfit::client
