#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <io.h>

#include "hostfit/common/errors.hpp"
#include "support/open_file.hpp"
#include "support/windows/win32.hpp"

namespace hostfit {

File open_for_reading(const std::filesystem::path& path) {
  if (path != "-") return {_wfopen(path.c_str(), L"rbN"), std::fclose};
  _setmode(_fileno(stdin), _O_BINARY);
  return {stdin, [](std::FILE*) { return 0; }};
}

// A file takes its folder's access rules. Secrets go into the user's profile, which is private.
void write_file(const std::filesystem::path& path, std::string_view bytes,
                std::filesystem::perms /*permissions*/) {
  std::filesystem::path draft = path;
  draft += fmt::format(".{}.tmp", GetCurrentThreadId());
  win32::Handle file(CreateFileW(draft.c_str(), GENERIC_WRITE, 0, nullptr, CREATE_ALWAYS,
                                 FILE_ATTRIBUTE_NORMAL, nullptr));
  DWORD count = 0;
  const bool written =
      file &&
      WriteFile(file.get(), bytes.data(), static_cast<DWORD>(bytes.size()), &count, nullptr) &&
      count == bytes.size() && CloseHandle(file.release()) &&
      win32::move_over(draft.c_str(), path.c_str());
  if (written) return;
  const std::string cause = win32::error_text();
  file = {};
  DeleteFileW(draft.c_str());
  throw InputError({path.string(), 0, "cannot write: " + cause});
}

}  // namespace hostfit
