#include "hostfit/plan_classes/lint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <tuple>

#include "compiling/inheritance.hpp"
#include "engine/exporting.hpp"
#include "lint/rules.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace engine {
namespace {

std::vector<LintFinding> lint_file(std::string_view text, bool for_boinc) {
  const xml::Document document(text, {});
  ClassFile file = read_class_file(document);
  std::vector<std::size_t> own_counts;
  own_counts.reserve(file.definitions.size());
  for (const Definition& definition : file.definitions)
    own_counts.push_back(definition.settings.size());
  resolve_inheritance(file);
  std::vector<LintFinding> findings = std::move(file.errors);

  const ClassFile boinc_file = for_boinc ? read_class_file_as_boinc(document) : ClassFile();
  std::map<std::string_view, const Definition*> in_boinc;
  for (const Definition& each : boinc_file.definitions) in_boinc.emplace(each.name, &each);
  if (for_boinc) {
    std::ranges::move(review_file_for_boinc(text, document, boinc_file),
                      std::back_inserter(findings));
  }

  FileReview shared{.for_boinc = for_boinc};
  std::map<std::string_view, int> first_lines;
  std::set<std::string> parents;
  for (const Definition& definition : file.definitions) {
    parents.insert(SettingList(definition.settings).text(tags::extends));
  }
  for (std::size_t at = 0; at < file.definitions.size(); ++at) {
    Definition& definition = file.definitions[at];
    compile(definition, {}, Dialect::corrected);
    const SettingList settings(definition.settings);
    Review review{shared,
                  definition,
                  settings,
                  target_of(settings, Dialect::corrected),
                  parents.contains(definition.name),
                  definition.errors};
    const auto [first, is_new] = first_lines.emplace(definition.name, review.line_of(tags::name));
    if (!is_new && !definition.name.empty()) {
      review.error(review.line_of(tags::name), "duplicate-name",
                   fmt::format("duplicate name: the class at line {} has it too, and only that one "
                               "counts",
                               first->second),
                   "rename or remove one of them");
    }
    review_values(review);
    review_class(review);
    if (for_boinc && is_new && !definition.name.empty()) {
      review_for_boinc(review, std::span(definition.settings).last(own_counts[at]),
                       in_boinc[definition.name]);
    }
    for (LintFinding& finding : review.findings) {
      finding.plan_class = definition.name;
      if (finding.line == 0) finding.line = definition.line;
      findings.push_back(std::move(finding));
    }
  }
  return findings;
}

}  // namespace
}  // namespace engine

std::vector<LintFinding> lint_classes(std::string_view text, Dialect dialect) {
  if (text.size() > max_class_file_bytes) {
    return {engine::error_at(
        0, "limit", "is larger than the limit of " + to_string(Bytes{max_class_file_bytes}))};
  }
  std::vector<LintFinding> findings;
  try {
    if (dialect == Dialect::corrected) require_rules(text, {});
    findings = engine::lint_file(text, dialect == Dialect::boinc_exact);
  } catch (const InputError& error) {
    return {engine::error_at(error.diagnostic().line, "bad-file", error.diagnostic().message)};
  }
  // A mistake that several classes inherit is one mistake.
  std::set<std::tuple<int, std::string>> seen;
  std::erase_if(findings, [&](const LintFinding& each) {
    return !seen.emplace(each.line, each.message).second;
  });
  std::ranges::stable_sort(findings, {}, &LintFinding::line);
  return findings;
}

std::string_view to_string(Severity severity) {
  if (severity == Severity::note) return "note";
  return severity == Severity::error ? "error" : "warning";
}

}  // namespace hostfit
