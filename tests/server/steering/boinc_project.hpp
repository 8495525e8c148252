#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "catalog/boinc_listing.hpp"
#include "server/fleet/test_fleet.hpp"
#include "steering/class_export.hpp"
#include "steering/installation.hpp"

namespace hostfit::test {

/// Has all that x86-64 level 3 asks for.
inline Host modern_pc() {
  return pc(
      "fpu cmov cx8 fxsr mmx sse sse2 pni ssse3 sse4_1 sse4_2 popcnt cx16 lahf_lm avx avx2 bmi1 "
      "bmi2 f16c fma abm movbe xsave lm");
}

/// A class that refuses `pc()` by a tag that BOINC ignores.
inline const std::string level_3_class = plan_class("v3", "<min_x86_64_level>3</min_x86_64_level>");

/// The folder of a project whose jobs BOINC's scheduler sends.
class BoincProject : public ProjectFolder {
 public:
  void release(const std::string& app_and_number, const std::string& plan_class,
               const std::string& tags = {}, const std::string& platform = linux64) const {
    add(app_and_number + '/' + platform + (plan_class.empty() ? "" : "__" + plan_class), tags);
  }

  /// What BOINC's database has from now on.
  void list(std::vector<server::ListedApp> apps) {
    database_ = std::make_shared<const server::BoincListing>(server::BoincListing{std::move(apps)});
  }

  [[nodiscard]] server::Project read() const {
    return load(Dialect::corrected, {.sent_by_boinc = true, .database = database_});
  }

  void steer() const {
    const server::Project project = read();
    server::install_export(project, server::export_classes(project).text);
  }

  void edit_rules(const std::string& classes) const {
    write(server::hostfit_class_file, "<plan_classes>" + classes + "</plan_classes>");
  }

 private:
  std::shared_ptr<const server::BoincListing> database_;
};

}  // namespace hostfit::test
