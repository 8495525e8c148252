#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "engine/exporting.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace {

constexpr std::string_view mark_prefix = "hostfit_";
constexpr std::string_view export_notice = "Written by hostfit-server export-classes.";

}  // namespace

std::string mark_of(std::string_view class_name) {
  // FNV-1a. The name itself could be long, differ from another only in case, or hold "svm".
  std::uint32_t hash = 2166136261U;
  for (const char byte : class_name) hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619U;
  return fmt::format("{}{:08x}", mark_prefix, hash);
}

std::string without_marks(std::string_view text) {
  const std::string lower = to_lower(text);
  std::string clean;
  for (std::size_t from = 0; from < text.size();) {
    const std::size_t start = std::min(lower.find(mark_prefix, from), text.size());
    clean += text.substr(from, start - from);
    if (start < text.size()) clean += ' ';
    from = lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_", start);
  }
  return clean;
}

bool is_exported(std::string_view text) {
  return contains(text, export_notice) ||
         contains(text, fmt::format("<cpu_feature>{}", mark_prefix));
}

void require_rules(std::string_view text, std::string_view file) {
  if (!is_exported(text)) return;
  throw InputError({std::string(file), 0,
                    "was written by `hostfit-server export-classes` for BOINC's scheduler, and "
                    "holds no rules; keep the project's rules in hostfit_classes.xml"});
}

std::string export_file(std::string_view elements) {
  return fmt::format(
      "<plan_classes>\n"
      "    <!-- {}\n"
      "         Do not edit it: the rules are in hostfit_classes.xml. Each class here admits\n"
      "         only the hosts that a steering hostfit gateway has marked for it. -->\n"
      "{}</plan_classes>\n",
      export_notice, elements);
}

}  // namespace hostfit
