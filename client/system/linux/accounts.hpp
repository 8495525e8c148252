#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "system/linux/rooted.hpp"

// What another user than this one may open. Only the local accounts are known, which those of
// services are.
namespace hostfit::client {

struct Identity {
  std::uint64_t user = 0;
  std::set<std::uint64_t> groups;

  /// "103:44,106".
  [[nodiscard]] std::string text() const;
};

/// The user with that name or number, in the groups that a new login would have.
std::optional<Identity> identity_of_account(const Root& root, std::string_view user);
std::optional<std::uint64_t> number_of_group(const Root& root, std::string_view group);

/// These are empty for a person's account or group, whose name is private.
std::string name_of_system_user(const Root& root, std::uint64_t user);
std::string name_of_system_group(const Root& root, std::uint64_t group);

/// For "rw 103:44,106 /dev/kfd", the file or folder that keeps that user from reading and writing
/// the path, and then a group that gets past it, a line each. With "r", from reading it.
Answer find_barrier(const Root& root, const std::string& subject);

}  // namespace hostfit::client
