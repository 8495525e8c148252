#pragma once

#include <functional>
#include <span>
#include <vector>

#include "decide/experience.hpp"
#include "store/store.hpp"

// The fleet's experience lies in the store, so that every server and command judges alike.
namespace hostfit::server {

Experience load_experience(const Store& store);

/// The versions that are halted now and not deprecated, in the project's order.
std::vector<const AppVersion*> halted_versions(const Project& project,
                                               const Experience& experience);

/// Lets those halted versions go on that `is_meant` takes, and returns them.
std::vector<const AppVersion*> resume_versions(
    Store& store, const Project& project, const std::function<bool(const AppVersion&)>& is_meant);

/// False when the store holds the same already.
bool save_speeds(Store& store, std::span<const LearnedSpeed> speeds);

}  // namespace hostfit::server
