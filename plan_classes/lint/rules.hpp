#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "compiling/compile.hpp"

namespace hostfit::engine {

/// What the reviews of one file's classes share.
struct FileReview {
  bool for_boinc = false;  ///< BOINC's own scheduler reads the file too.
  /// Trying a regex on sample texts is slow, and many classes may inherit one.
  std::map<std::pair<const Tag*, const Regex*>, std::optional<LintFinding>> regexes;
  int searches = 0;  ///< For the word that was meant, each of which goes through a long list.
};

/// One class under review, and what has been found in it.
struct Review {
  FileReview& file;
  const Definition& definition;
  const SettingList& settings;
  Target target;
  bool is_parent = false;  ///< Another class extends it, and may complete it.
  std::vector<LintFinding> findings;

  [[nodiscard]] int line_of(TagName tag) const {
    const Setting* const setting = settings.find(tag);
    return setting != nullptr ? setting->line : definition.line;
  }
  /// Whether the tag is there, says something, and has an effect.
  [[nodiscard]] bool acts(TagName tag) const {
    return settings.has(tag) && why_inert(*settings.find(tag), settings, target).empty();
  }
  void add(Severity severity, int line, std::string code, std::string message, std::string fix) {
    findings.push_back({line, severity, std::move(code), {}, std::move(message), std::move(fix)});
  }
  void error(int line, std::string code, std::string message, std::string fix) {
    add(Severity::error, line, std::move(code), std::move(message), std::move(fix));
  }
  void warn(int line, std::string code, std::string message, std::string fix) {
    add(Severity::warning, line, std::move(code), std::move(message), std::move(fix));
  }
};

/// Mistakes that one tag shows by itself: its unit, its spelling, its having no effect.
void review_values(Review& review);
void review_number(const Setting& setting, Review& review);
void review_dotted_driver(const Setting& setting, Review& review);
void review_feature(const Setting& setting, Review& review);
void review_extension(const Setting& setting, Review& review);
void review_regex(const Setting& setting, Review& review);

/// Mistakes that lie between tags, or in the class's name.
void review_class(Review& review);
/// Conditions that no one kind of CPU, system or GPU meets together.
void review_cpu_families(Review& review);
void review_pairings(Review& review);

/// What BOINC's scheduler would ignore or misread. `own` are the settings that the class does not
/// inherit, and `as_boinc` is the class as that scheduler reads it, if it finds it at all.
void review_for_boinc(Review& review, std::span<const Setting> own, const Definition* as_boinc);
/// The same for the file as a whole. `bytes` are those on disk.
std::vector<LintFinding> review_file_for_boinc(std::string_view bytes,
                                               const xml::Document& document,
                                               const ClassFile& as_boinc);

}  // namespace hostfit::engine
