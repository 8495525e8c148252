#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hostfit/plan_classes/engine.hpp"

// A class split in two for steering. hostfit judges the host, and says so with a mark among its CPU
// features. BOINC's scheduler gets a class that asks for that mark, works out the usage, and judges
// what no request tells: the job, the account and its preferences.
namespace hostfit {

/// The word that tells BOINC that a host passes the class. It depends on the name alone, is in
/// lower case, and never holds a word that BOINC looks for, such as "svm". Stable between releases.
std::string mark_of(std::string_view class_name);

/// `text` with a space in place of each mark, whatever its letter case.
std::string without_marks(std::string_view text);

/// Whether `text` is a class file that `export_file` wrote, even after somebody has edited it.
bool is_exported(std::string_view text);

/// Throws `InputError` when it is.
void require_rules(std::string_view text, std::string_view file);

struct ExportLimit {
  std::string problem;  ///< Follows "the class NAME ".
  std::string remedy;
};

struct ExportedClass {
  std::string element;  ///< The `<plan_class>`; empty when the class cannot be exported.
  std::vector<ExportLimit> limits;  ///< Why it cannot, or else where BOINC's usage will differ.
};

ExportedClass export_class(const PlanClass& plan_class);

/// The class file that holds these `ExportedClass::element`s.
std::string export_file(std::string_view elements);

/// The class without the conditions that its export leaves to BOINC.
std::shared_ptr<const PlanClass> hostfit_part_of(std::shared_ptr<const PlanClass> plan_class);

/// What `command_line` gives the app beyond the words that the exported class makes BOINC give it.
std::string words_beyond_boinc(const PlanClass& plan_class, const Verdict& verdict);

/// Whether the class chooses an OpenCL CPU driver, and has no `<cmdline>` that names it to the app.
bool keeps_cpu_driver_to_itself(const PlanClass& plan_class);

}  // namespace hostfit
