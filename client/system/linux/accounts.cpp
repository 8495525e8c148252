#include "system/linux/accounts.hpp"

#include <endian.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "support/text.hpp"

namespace hostfit::client {
namespace {

/// Numbers from here up belong to people.
constexpr std::uint64_t first_personal_number = 1000;

struct AccountLine {
  std::string name;
  std::uint64_t number = 0;
  std::string last;  ///< A user's own group, or a group's members.
};

std::vector<AccountLine> account_lines(const Root& root, std::string_view file) {
  const std::string text = root.read(file).value_or("");
  std::vector<AccountLine> lines;
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> fields = split(line, ':');
    const auto number = fields.size() >= 4 ? parse_unsigned(fields[2]) : std::nullopt;
    if (number) lines.push_back({std::string(fields[0]), *number, std::string(fields[3])});
  }
  return lines;
}

std::optional<AccountLine> find_account(const Root& root, std::string_view file,
                                        std::string_view name_or_number) {
  for (AccountLine& line : account_lines(root, file)) {
    if (line.name == name_or_number || line.number == parse_unsigned(name_or_number)) {
      return std::move(line);
    }
  }
  return std::nullopt;
}

std::string name_of_system_account(const Root& root, std::string_view file, std::uint64_t number) {
  if (number >= first_personal_number) return {};
  return find_account(root, file, std::to_string(number)).value_or(AccountLine{}).name;
}

/// An entry of an access control list, as the kernel writes it.
struct AclEntry {
  enum Tag : std::uint16_t { named_user = 2, owning_group = 4, named_group = 8 };

  std::uint16_t tag = 0;
  std::uint16_t bits = 0;
  std::uint32_t id = 0;
};

/// Such a list is how a desktop opens the GPU to whoever is logged in, and to no service.
std::vector<AclEntry> access_list_of(const std::string& file) {
  constexpr std::size_t header = 4;
  std::array<char, 4096> bytes{};
  const ssize_t size =
      getxattr(file.c_str(), "system.posix_acl_access", bytes.data(), bytes.size());
  std::vector<AclEntry> entries;
  for (std::size_t at = header; size > 0 && at + sizeof(AclEntry) <= static_cast<std::size_t>(size);
       at += sizeof(AclEntry)) {
    AclEntry raw;
    std::memcpy(&raw, &bytes[at], sizeof raw);
    entries.push_back({le16toh(raw.tag), le16toh(raw.bits), le32toh(raw.id)});
  }
  return entries;
}

/// `wanted` is S_IROTH, S_IWOTH or S_IXOTH, or several of them.
bool lets_in(const std::string& file, const struct stat& status, const Identity& who,
             unsigned wanted) {
  const auto suffice = [&](unsigned bits) { return (bits & wanted) == wanted; };
  if (who.user == 0) return true;
  if (who.user == status.st_uid) return suffice(status.st_mode >> 6U);
  // Where there is a list, the mode's bits for the group are the most that any entry gives.
  const unsigned most = status.st_mode >> 3U;
  std::vector<AclEntry> entries = access_list_of(file);
  if (entries.empty()) entries.push_back({AclEntry::owning_group, S_IRWXO});
  std::optional<bool> by_group;
  for (const AclEntry& entry : entries) {
    const bool enough = suffice(entry.bits & most);
    if (entry.tag == AclEntry::named_user && entry.id == who.user) return enough;
    if ((entry.tag == AclEntry::owning_group && who.groups.contains(status.st_gid)) ||
        (entry.tag == AclEntry::named_group && who.groups.contains(entry.id))) {
      by_group = by_group.value_or(false) || enough;
    }
  }
  return by_group.value_or(suffice(status.st_mode));
}

Identity identity_from_text(std::string_view text) {
  const std::vector<std::string_view> halves = split(text, ':');
  Identity identity{parse_unsigned(halves.front()).value_or(0)};
  for (const std::string_view group : split(halves.back(), ',')) {
    if (const auto number = parse_unsigned(group)) identity.groups.insert(*number);
  }
  return identity;
}

}  // namespace

std::string Identity::text() const { return fmt::format("{}:{}", user, fmt::join(groups, ",")); }

std::optional<Identity> identity_of_account(const Root& root, std::string_view user) {
  const std::optional<AccountLine> account = find_account(root, "/etc/passwd", user);
  if (!account) return std::nullopt;
  Identity identity{account->number};
  if (const auto own = parse_unsigned(account->last)) identity.groups.insert(*own);
  for (const AccountLine& group : account_lines(root, "/etc/group")) {
    if (std::ranges::count(split(group.last, ','), account->name) > 0) {
      identity.groups.insert(group.number);
    }
  }
  return identity;
}

std::optional<std::uint64_t> number_of_group(const Root& root, std::string_view group) {
  const std::optional<AccountLine> line = find_account(root, "/etc/group", group);
  return line ? line->number : parse_unsigned(group);
}

std::string name_of_system_user(const Root& root, std::uint64_t user) {
  return name_of_system_account(root, "/etc/passwd", user);
}

std::string name_of_system_group(const Root& root, std::uint64_t group) {
  return name_of_system_account(root, "/etc/group", group);
}

Answer find_barrier(const Root& root, const std::string& subject) {
  const std::vector<std::string_view> words = split(subject, ' ');
  const std::size_t start = subject.find('/');
  if (words.size() < 3 || start == std::string::npos) return std::nullopt;
  Identity who = identity_from_text(words[1]);
  const unsigned at_the_end = words[0] == "rw" ? S_IROTH | S_IWOTH : S_IROTH;
  for (std::size_t end = start; end != std::string::npos;) {
    end = subject.find('/', end + 1);
    const std::string path = subject.substr(start, end - start);
    const std::string file = root.at(path);
    const unsigned wanted = end == std::string::npos ? at_the_end : S_IXOTH;
    struct stat status{};
    if (stat(file.c_str(), &status) != 0) return std::nullopt;
    if (lets_in(file, status, who, wanted)) continue;
    who.groups.insert(status.st_gid);
    const bool group_helps = status.st_gid != 0 && lets_in(file, status, who, wanted);
    return path + '\n' + (group_helps ? name_of_system_group(root, status.st_gid) : "");
  }
  return std::nullopt;
}

}  // namespace hostfit::client
