#include "system/system.hpp"

#include <fmt/core.h>

#include <map>
#include <utility>
#include <vector>

#include "support/text.hpp"
#include "system/boinc_files.hpp"
#include "system/describe.hpp"
#include "system/inspection.hpp"
#include "system/machine.hpp"
#include "system/variables.hpp"

namespace hostfit::client {
namespace {

/// Which projects a volunteer has joined is private, so each name after `start` gives way to a
/// number.
void number_names(std::string& text, std::string_view start, std::string_view noun,
                  std::map<std::string, std::size_t>& numbers) {
  for (std::size_t at = 0; (at = text.find(start, at)) != std::string::npos;) {
    at += start.size();
    const std::size_t length = text.find_first_of("\t\n<", at) - at;
    const std::size_t number =
        numbers.emplace(text.substr(at, length), numbers.size() + 1).first->second;
    text.replace(at, length, fmt::format("{}-{}", noun, number));
  }
}

}  // namespace

System System::live(const std::filesystem::path& root, SystemRecord given) {
  const auto machine = [root](std::string_view verb, const std::string& subject) {
    return ask_machine(root, verb, subject);
  };
  return {machine, std::move(given)};
}

SystemRecord System::record() const {
  const std::scoped_lock lock(mutex_);
  SystemRecord record;
  std::map<std::string, std::size_t> projects;
  std::map<std::string, std::size_t> apps;
  for (const auto& [question, answer] : answers_) {
    if (!answer) continue;
    const std::vector<std::string_view> words = split(question, ' ');
    std::string text = *answer;
    if (words.front() == "environment") text = without_card_ids(words.back(), text);
    if (words.front().starts_with("boinc-")) {
      number_names(text, project_url_start, "project", projects);
      number_names(text, app_name_start, "app", apps);
    }
    record.emplace(anonymous(question), anonymous(text));
  }
  return record;
}

std::string System::anonymous(std::string_view text) const {
  return machine_ ? without_private_names(text) : std::string(text);
}

SystemRecord capture_system(const System& system) {
  describe_system(system);
  inspect_system(system);
  return system.record();
}

}  // namespace hostfit::client
