#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <string_view>

namespace hostfit {

/// `read(name)`, remembered for the names that this thread met last. Searching a name for dozens of
/// signs would dominate the cost of judging a host, and a fleet has few distinct names.
template <auto read>
auto remembered(std::string_view name) {
  // An entry has no destructor, since MinGW is unreliable with those of thread-local objects.
  struct Entry {
    std::array<char, 112> name;
    std::size_t length;
    decltype(read({})) answer;
  };
  thread_local std::array<Entry, 128> entries{};
  Entry& entry = entries[std::hash<std::string_view>{}(name) % entries.size()];
  if (name.empty() || name.size() > entry.name.size()) return read(name);
  if (std::string_view(entry.name.data(), entry.length) != name) {
    entry.answer = read(name);
    entry.length = name.copy(entry.name.data(), name.size());
  }
  return entry.answer;
}

}  // namespace hostfit
