#pragma once

#include <memory>

#include "catalog/project.hpp"
#include "store/store.hpp"

// A server leaves word in the store of how it loads its project, so that the commands which read
// that store judge hosts as it does, and so that the next gateway can go on where it left off.
namespace hostfit::server {

/// Keeps `sent_by_boinc` and `database`. It writes only when they have changed.
void save_served_loading(Store& store, const Loading& loading);

/// The defaults, when no gateway and no reader of BOINC's database has served from this store.
Loading served_loading(const Store& store);

/// It writes only when they have changed.
void save_served_rules(Store& store, const RuleFiles& rules);

/// Null when no gateway has served from this store.
std::shared_ptr<const RuleFiles> served_rules(const Store& store);

}  // namespace hostfit::server
