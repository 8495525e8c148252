#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "catalog/project.hpp"
#include "harness/files.hpp"

namespace hostfit::test {

/// A project folder that a test fills.
class ProjectFolder : public TempDir {
 public:
  /// Adds a version such as "app/1.00/PLATFORM__CLASS", with one program and these tags.
  void add(std::string version, const std::string& tags = {}) const {
    const std::string folder = "apps/" + version + '/';
    std::ranges::replace(version, '/', '_');
    write(folder + version, "program " + version);
    if (!tags.empty()) write(folder + "version.xml", "<version>\n" + tags + "</version>\n");
  }

  void define(const std::string& classes) const {
    write("plan_class_spec.xml", "<plan_classes>" + classes + "</plan_classes>");
  }

  [[nodiscard]] server::Project load(Dialect dialect = Dialect::corrected,
                                     server::Loading loading = {}) const {
    return server::load_project(path(), dialect, loading);
  }
};

}  // namespace hostfit::test
