#include "system/linux/systemd_unit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "support/text.hpp"

namespace hostfit::client {
namespace {

/// A file in an earlier folder hides its namesakes in later ones.
constexpr auto unit_folders = std::to_array<std::string_view>({
    "/etc/systemd/system.control",
    "/run/systemd/system.control",
    "/etc/systemd/system",
    "/run/systemd/system",
    "/usr/local/lib/systemd/system",
    "/usr/lib/systemd/system",
    "/lib/systemd/system",
});

/// By their names, which is the order in which they apply.
std::map<std::string, std::string> drop_in_files(const Root& root, std::string_view unit) {
  std::map<std::string, std::string> files;
  for (const std::string_view owner : {unit, std::string_view("service")}) {
    for (const std::string_view folder : unit_folders) {
      for (std::string& path : root.matches(fmt::format("{}/{}.d/*.conf", folder, owner))) {
        std::string name = std::filesystem::path(path).filename().string();
        files.emplace(std::move(name), std::move(path));
      }
    }
  }
  return files;
}

/// Without comments, and with each line that ends in a backslash joined to the next.
std::vector<std::string> logical_lines(std::string_view text) {
  std::vector<std::string> lines(1);
  for (const std::string_view raw : split(without_bom(text), '\n')) {
    const std::string_view line = trim(raw);
    if (line.starts_with('#') || line.starts_with(';')) continue;
    lines.back() += line;
    if (line.ends_with('\\')) {
      lines.back().back() = ' ';
    } else {
      lines.emplace_back();
    }
  }
  return lines;
}

void add_unquoted_words(std::string_view value, std::vector<std::string>& words) {
  std::string word;
  char quote = '\0';
  for (std::size_t at = 0; at < value.size(); ++at) {
    const char c = value[at];
    if ((c == '\\' && at + 1 < value.size()) || value.substr(at).starts_with("%%")) {
      word += value[++at];
    } else if (quote == '\0' ? c == '"' || c == '\'' : c == quote) {
      quote = quote == '\0' ? c : '\0';
    } else if (quote != '\0' || !is_space(c)) {
      word += c;
    } else if (!word.empty()) {
      words.push_back(std::exchange(word, {}));
    }
  }
  if (!word.empty()) words.push_back(std::move(word));
}

}  // namespace

std::optional<SystemdUnit> SystemdUnit::load(const Root& root, std::string_view name) {
  for (const std::string_view folder : unit_folders) {
    const Answer text = root.read(fmt::format("{}/{}", folder, name));
    if (!text) continue;
    if (text->empty()) break;
    SystemdUnit unit;
    unit.name_ = name;
    unit.apply(*text);
    for (const auto& [file, path] : drop_in_files(root, name)) {
      unit.apply(root.read(path).value_or(""));
    }
    return unit;
  }
  return std::nullopt;
}

void SystemdUnit::apply(std::string_view text) {
  bool in_service = false;
  for (const std::string_view line : logical_lines(text)) {
    if (line.starts_with('[')) in_service = line == "[Service]";
    const std::size_t equals = line.find('=');
    if (!in_service || equals == std::string_view::npos) continue;
    std::vector<std::string>& list = settings_[std::string(trim(line.substr(0, equals)))];
    const std::string_view value = trim(line.substr(equals + 1));
    if (value.empty()) {
      list.clear();
    } else {
      list.emplace_back(value);
    }
  }
}

std::vector<std::string> SystemdUnit::values(std::string_view key) const {
  const auto found = settings_.find(key);
  return found != settings_.end() ? found->second : std::vector<std::string>();
}

std::string SystemdUnit::last(std::string_view key) const {
  const std::vector<std::string> all = values(key);
  return all.empty() ? "" : all.back();
}

std::vector<std::string> SystemdUnit::words(std::string_view key) const {
  std::vector<std::string> found;
  for (const std::string& value : values(key)) add_unquoted_words(value, found);
  return found;
}

}  // namespace hostfit::client
