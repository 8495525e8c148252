#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What `report` needs of the operating system. Each system's folder defines it.
// Failures throw `InputError`.
namespace hostfit::client {

/// Where this user's hostfit keeps what must last.
std::filesystem::path state_folder();

/// The file of the certificate authorities that the system trusts. Empty where there is none, or
/// where the system's own TLS knows them.
std::string system_certificates();

/// Whether a name without slashes would make an ordinary file of just that name.
bool system_allows_name(std::string_view name);

/// Absolute, and without "." or "..".
std::filesystem::path full_path(const std::filesystem::path& path);
/// How much this user may still write into the folder.
std::uint64_t free_bytes(const std::filesystem::path& folder);
/// Gives a file its name in one step, in place of any that had it.
void move_over(const std::filesystem::path& draft, const std::filesystem::path& target);

/// Makes a folder and those above it. False when it was already there.
bool make_folder(const std::filesystem::path& folder);
/// A new, empty temporary folder that only the user can enter.
std::filesystem::path make_scratch_folder();

/// What to do when a program does not start with that `ChildResult::code`; empty when the fault may
/// be the program's own.
std::string_view remedy_for_start_error(int error);

/// Waits until no other hostfit holds the folder, and then holds it.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int handle_;
};

/// The width of the terminal behind stderr, if there is one that can redraw a line.
std::optional<std::size_t> terminal_columns();

/// Replaces this process with `program`, which lies beside it.
[[noreturn]] void continue_as(std::string_view program, std::vector<std::string> arguments);

}  // namespace hostfit::client
