// The part of `System` that a replay needs. What reaches the real machine is in system.cpp.
#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "support/text.hpp"
#include "system/describe.hpp"
#include "system/system.hpp"

namespace hostfit::client {

System::System(Machine machine, SystemRecord given)
    : machine_(std::move(machine)),
      answers_(std::make_move_iterator(given.begin()), std::make_move_iterator(given.end())) {}

System System::replay(SystemRecord record) { return {nullptr, std::move(record)}; }

std::optional<std::string> System::ask(std::string_view verb, std::string_view subject) const {
  std::string question = subject.empty() ? std::string(verb) : fmt::format("{} {}", verb, subject);
  std::unique_lock lock(mutex_);
  if (const auto known = answers_.find(question); known != answers_.end()) return known->second;
  if (!machine_) return std::nullopt;
  // A slow answer must not hold up another thread's question.
  lock.unlock();
  std::optional<std::string> answer = machine_(verb, std::string(subject));
  lock.lock();
  return answers_.emplace(std::move(question), std::move(answer)).first->second;
}

std::optional<std::string> System::read(std::string_view path) const { return ask("read", path); }

std::string System::read_value(std::string_view path) const {
  return std::string(trim(read(path).value_or("")));
}

std::vector<std::string> System::list(std::string_view folder) const {
  const std::string lines = ask("list", folder).value_or("");
  std::vector<std::string> names;
  for (const std::string_view name : split(lines, '\n')) {
    if (!name.empty()) names.emplace_back(name);
  }
  std::ranges::sort(names);
  return names;
}

bool System::exists(std::string_view path) const { return ask("exists", path).has_value(); }

std::optional<std::string> System::environment(std::string_view variable) const {
  return ask("environment", variable);
}

Host describe_system(const System& system) {
  return system.os() == Os::windows ? describe_windows(system) : describe_linux(system);
}

}  // namespace hostfit::client
