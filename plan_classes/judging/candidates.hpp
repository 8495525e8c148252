#pragma once

#include <span>

#include "compiling/plan_class.hpp"
#include "model/sources.hpp"

// Listing the devices that a class could run on: each GPU, and each driver of a GPU or the CPU.
namespace hostfit::engine {

inline std::span<const Device> gpus_of(const Facts& facts) {
  return std::span(facts.devices).subspan(facts.cpu_driver_count);
}

/// The first device of the kind that the class names, or null. As a call, it would add a tenth to
/// the cost of a verdict.
[[gnu::always_inline]] inline const Device* first_candidate(const Target& target,
                                                            const Facts& facts) {
  if (!target.is_gpu()) {
    const bool any = target.kind == Target::Kind::opencl_cpu && facts.cpu_driver_count > 0;
    return any ? facts.devices.data() : nullptr;
  }
  for (const Device& device : gpus_of(facts)) {
    if (target.kind == Target::Kind::vendor      ? device.vendor == target.vendor
        : target.kind == Target::Kind::type_name ? device.type_name.view == target.type
                                                 : target.regex->found_in(device.type_name)) {
      return &device;
    }
  }
  return nullptr;
}

/// The candidate after `device`, or null. All candidates are of the first one's kind, so that a
/// class uses one resource on one host.
inline const Device* next_candidate(const Target& target, const Facts& facts,
                                    const Device& device) {
  const Device* const end =
      facts.devices.data() + (target.is_gpu() ? facts.devices.size() : facts.cpu_driver_count);
  for (const Device* next = &device + 1; next != end; ++next) {
    const bool alike = target.kind == Target::Kind::vendor
                           ? next->vendor == device.vendor
                           : next->type_name.view == device.type_name.view;
    if (alike && (target.opencl || next->first_of_gpu)) return next;
  }
  return nullptr;
}

/// What it means for a class that no candidate is listed.
inline Outcome without_candidates(const Target& target, const Facts& facts) {
  const bool listed = would_list(*facts.host, target.kind == Target::Kind::vendor, target.opencl);
  return listed ? Outcome::fail : Outcome::unknown;
}

inline Outcome has_candidate(const Target& target, const Facts& facts) {
  return first_candidate(target, facts) != nullptr ? Outcome::pass
                                                   : without_candidates(target, facts);
}

/// The version of the driver that the class's app would go through.
inline const std::optional<Version>& driver_version_for(const Subject& subject) {
  if (subject.plan_class.target.cal) return subject.device->cal_version;
  return subject.plan_class.target.reads_opencl_driver() ? subject.device->driver_version
                                                         : subject.device->native_driver_version;
}

inline const Figure& memory_of(const Device& device, const Target& target) {
  return device.memory[static_cast<std::size_t>(target.memory)];
}

}  // namespace hostfit::engine
