#include "windows/boinc_slot.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cwchar>
#include <string_view>

namespace hostfit::client {
namespace {

constexpr DWORD channel_bytes = 1024;

win32::Handle open_to_read(const std::wstring& path) {
  return win32::Handle(CreateFileW(path.c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE,
                                   nullptr, OPEN_EXISTING, 0, nullptr));
}

/// Empty at the end of the file.
std::string next_piece(const win32::Handle& file) {
  std::string piece(std::size_t{64} << 10U, '\0');
  DWORD length = 0;
  ReadFile(file.get(), piece.data(), static_cast<DWORD>(piece.size()), &length, nullptr);
  piece.resize(length);
  return piece;
}

std::string whole_text(const std::wstring& path) {
  const win32::Handle file = open_to_read(path);
  std::string text;
  for (std::string piece; !(piece = next_piece(file)).empty();) text += piece;
  return text;
}

bool are_alike(const std::wstring& first, const std::wstring& second) {
  const std::array files{open_to_read(first), open_to_read(second)};
  for (std::string piece; files[0] && files[1];) {
    piece = next_piece(files[0]);
    if (piece != next_piece(files[1])) return false;
    if (piece.empty()) return true;
  }
  return false;
}

/// What the client wrote after the last of the parts that a server can fill with any text.
std::string_view after_preferences(std::string_view init_data) {
  for (const std::string_view end : {"</project_preferences>", "</global_preferences>"}) {
    const std::size_t at = init_data.rfind(end);
    if (at != std::string_view::npos) init_data.remove_prefix(at);
  }
  return init_data;
}

/// The client checks signatures only on the version's own files. None of their names can hold a
/// forged tag, for Windows allows no '<' in a name.
bool is_verified(const std::string& name) {
  const std::string init_data = whole_text(L"init_data.xml");
  return after_preferences(init_data).find("\n<app_file>" + name + "</app_file>") !=
         std::string_view::npos;
}

/// That of the project, with a backslash at its end.
std::wstring own_folder() {
  std::wstring path(32'768, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), static_cast<DWORD>(path.size())));
  return path.substr(0, path.find_last_of(L"/\\") + 1);
}

}  // namespace

// The file hostfit_program.SECONDS holds "<soft_link>PATH</soft_link>".
std::optional<Task> read_task() {
  WIN32_FIND_DATAW link{};
  HANDLE search = FindFirstFileW(L"hostfit_program.*", &link);
  if (search == INVALID_HANDLE_VALUE) return std::nullopt;
  FindClose(search);
  const std::wstring link_name = link.cFileName;
  Task task{.seconds =
                std::wcstoul(link_name.substr(link_name.rfind(L'.') + 1).c_str(), nullptr, 10)};

  std::string name = whole_text(link_name);
  name = name.substr(name.find('>') + 1);
  name = name.substr(0, name.find('<'));
  name = name.substr(name.find_last_of("/\\") + 1);
  if (!is_verified(name)) return task;
  // The copy in the job's own folder finds its DLLs beside it.
  const std::wstring original = own_folder() + win32::wide(name);
  const std::wstring copy = L".\\" + win32::wide(name);
  task.program = are_alike(original, copy) ? copy : original;
  return task;
}

Orders::Orders() {
  constexpr std::string_view tag = "<comm_obj_name>";
  const std::string init_data = whole_text(L"init_data.xml");
  const std::size_t at = init_data.rfind(tag);
  if (at == std::string::npos) return;
  const std::size_t start = at + tag.size();
  const std::string name = init_data.substr(start, init_data.find('<', start) - start);
  // A client that runs as a service shares it with all sessions.
  for (const char* prefix : {"Global\\shm_", "shm_"}) {
    const win32::Handle memory(
        OpenFileMappingW(FILE_MAP_WRITE, FALSE, win32::wide(prefix + name).c_str()));
    if (!memory) continue;
    channel_ = static_cast<char*>(MapViewOfFile(memory.get(), FILE_MAP_WRITE, 0, 0, channel_bytes));
    return;
  }
}

Orders::~Orders() {
  if (channel_ != nullptr) UnmapViewOfFile(channel_);
}

// The first byte says that the text after it is unread.
Orders::Order Orders::take() {
  if (channel_ == nullptr) return Order::none;
  const std::atomic_ref is_unread(*channel_);
  if (is_unread.load() == 0) return Order::none;
  const std::string text(channel_ + 1, channel_bytes - 1);
  is_unread.store(0);
  if (text.starts_with("<suspend")) return Order::suspend;
  if (text.starts_with("<resume")) return Order::resume;
  if (text.starts_with("<quit")) return Order::quit;
  return text.starts_with("<abort") ? Order::abort : Order::none;
}

}  // namespace hostfit::client
