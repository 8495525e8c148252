#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "hostfit/common/device.hpp"

// BOINC's client lists each card once for the maker's own interface and once for OpenCL. The two
// entries of a card have the same device number.
namespace hostfit::boinc {

/// Gives `device` to the card of that number, which is added if no other interface listed it.
/// `type` counts only for `Vendor::other`.
Gpu& add_opencl_entry(std::vector<Gpu>& gpus, Vendor vendor, std::string_view type,
                      std::uint32_t number, OpenclDevice device);

/// For a card from a whole list: it lacks each interface that did not list it.
void rule_out_unlisted_interfaces(Gpu& gpu);

}  // namespace hostfit::boinc
