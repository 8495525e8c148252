#include "catalog/boinc_listing.hpp"

#include <algorithm>

#include "catalog/project_files.hpp"

namespace hostfit::server {

const ListedVersion* find_listed(const BoincListing& listing, const AppVersion& version) {
  const auto app = std::ranges::find(listing.apps, version.app, &ListedApp::name);
  if (app == listing.apps.end()) return nullptr;
  const ListedVersion* found = nullptr;
  for (const ListedVersion& row : app->versions) {
    const bool is_same = row.number == version.number && row.platform == version.platform &&
                         row.plan_class == version.plan_class;
    if (is_same && (found == nullptr || found->deprecated)) found = &row;
  }
  return found;
}

void apply_listing(const BoincListing& listing, AppVersion& version) {
  const ListedVersion* const row = find_listed(listing, version);
  if (row == nullptr || row->deprecated) version.deprecated = true;
  if (row == nullptr) return;
  // Admins end a beta test in the database, and leave version.xml as it was.
  version.beta = row->beta;
  if (row->min_client != 0) version.min_client = client_version_of(row->min_client);
  if (row->max_client != 0) version.max_client = client_version_of(row->max_client);
}

}  // namespace hostfit::server
