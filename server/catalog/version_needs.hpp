#pragma once

#include <memory>
#include <string>
#include <vector>

#include "catalog/file_cache.hpp"
#include "catalog/project.hpp"
#include "formats/xml/tree.hpp"

// What a version needs: what its files say, as its version.xml amends it.
namespace hostfit::server {

/// Reads `<needs>` or `<does_not_need>`. Throws `InputError`.
void read_need_amendments(const xml::Element& element, AppVersion& version);

/// Sets `AppFile::binary` for each of its files. Throws `InputError`.
void read_binaries(AppVersion& version, FileCache& files);

/// With no need from the files when they were not read.
binaries::Needs needs_of(const AppVersion& version);

/// Gives the version its class, which is null when it names none, together with its `needs`.
void set_rules(AppVersion& version, std::shared_ptr<const PlanClass> plan_class);

}  // namespace hostfit::server
