#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "catalog/project.hpp"
#include "records/records.hpp"

// What was run, and on what: the two things to which every outcome is tied.
namespace hostfit::server {

/// What a trial is of: one of the project's versions, or one that the volunteer installed.
struct Build {
  std::string_view app;
  std::uint32_t number = 0;
  std::string_view platform;
  std::string_view plan_class;
  std::string_view content_id;  ///< Empty when unknown.
};

Build build_of(const AppVersion& version);
Build build_of(const OwnAppVersion& own);
VersionKey key_of(const Build& build);
std::string label_of(const VersionKey& key);

/// Whether a record with this key and content is about `build`. Unknown content matches any.
inline bool is_build(const VersionKey& key, std::string_view content_id, const Build& build) {
  return key.number == build.number && key.plan_class == build.plan_class && key.app == build.app &&
         key.platform == build.platform &&
         (content_id.empty() || build.content_id.empty() || content_id == build.content_id);
}

/// The version of the project that a record is about; null when it is gone or has other files.
const AppVersion* find_version(const Project& project, const VersionKey& key,
                               std::string_view content_id);

/// A device's model and the maker of its driver, which hosts must share to be alike.
struct HardwareKind {
  std::string_view model;
  std::string_view driver;  ///< Empty for plain CPU code.
};

/// The device that a passing verdict picked. The views lead into the host.
HardwareKind kind_of(const Host& host, const Verdict& verdict);
/// The same, with its resource and its driver's version, as the store keeps it.
DeviceSetup setup_of(const Host& host, const Verdict& verdict);

}  // namespace hostfit::server
