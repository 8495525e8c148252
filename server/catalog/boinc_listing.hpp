#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "catalog/project.hpp"

// What BOINC's database says of a project's apps. It overrules project.xml and the folders.
namespace hostfit::server {

struct ListedVersion {
  std::uint32_t number = 0;
  std::string platform;
  std::string plan_class;
  bool deprecated = false;  ///< Itself, or its platform.
  bool beta = false;
  /// As the table has them: 71603, the older 716, or 0 for no bound.
  std::uint32_t min_client = 0;
  std::uint32_t max_client = 0;

  bool operator==(const ListedVersion&) const = default;
};

struct ListedApp {
  std::string name;
  std::string friendly_name;
  bool deprecated = false;
  bool beta = false;
  std::uint32_t min_version = 0;
  bool homogeneous_app_version = false;
  std::vector<ListedVersion> versions;  ///< Deprecated ones too.

  bool operator==(const ListedApp&) const = default;
};

struct BoincListing {
  std::vector<ListedApp> apps;

  bool operator==(const BoincListing&) const = default;
};

/// Null when the database lacks the version. Of several rows for it, a live one is preferred.
const ListedVersion* find_listed(const BoincListing& listing, const AppVersion& version);

/// A version that the database lacks or has deprecated becomes deprecated.
void apply_listing(const BoincListing& listing, AppVersion& version);

}  // namespace hostfit::server
