#pragma once

#include <optional>

#include "table/tag.hpp"

// Which drivers exist for devices other than NVIDIA's. Less is known of them, so only a step that
// is likely to exist is advised.
namespace hostfit::engine {

/// macOS and Android come with their drivers, and take no others.
bool takes_drivers(const Facts& facts);
/// Whether the subject's device can go from the installed version of a driver to the wanted one.
bool is_in_reach(const Version& wanted, const std::optional<Version>& installed,
                 const Subject& subject);
/// Whether the condition takes a driver that AMD or Intel made after they dropped the GPU.
bool has_outlived_its_drivers(const Setting& condition, const Subject& subject);

}  // namespace hostfit::engine
