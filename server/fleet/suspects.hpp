#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hostfit/common/host.hpp"
#include "records/records.hpp"

// What failing hosts may have in common, and the condition that would refuse them for it.
namespace hostfit::server {

/// Of two suspects that explain the same failures, the one of the earlier kind is proposed.
enum class SuspectKind : std::uint8_t {
  // A name, or a range of drivers:
  driver_maker,
  driver_range,
  model,
  // A bound from `usual_bounds`:
  c_library,
  system_version,
  cpu_feature,
  gpu_generation,
  gpu_memory,
  gpu_interface,
  gpu_speed,
  main_memory,
  // A name again:
  chip,
  system_name,
  cpu_vendor,
};

/// One of the bounds that builds commonly have. The engine judges them, so each refuses here just
/// the hosts that it would refuse once pasted.
struct UsualBound {
  enum class Interface : std::uint8_t { any, opencl, cuda };

  SuspectKind kind = SuspectKind::c_library;
  std::string tag;
  std::string value;
  std::string words;     ///< Follows "on hosts with".
  bool is_need = false;  ///< It is a tag of `<needs>`, and not of a class.
  Interface interface = Interface::any;
};

/// Of one kind, those that refuse fewer hosts or are likelier come first.
const std::vector<UsualBound>& usual_bounds();

/// All that suspects ask of a host, with the one device and driver that a version ran on.
struct HostProfile {
  std::string resource;
  std::string driver_maker;
  std::optional<Version> driver;
  std::string model;
  std::string chip;  ///< An AMD card's gfx target.
  std::string system_name;
  std::string cpu_vendor;
  std::vector<bool> misses;  ///< For each of `usual_bounds`.

  auto operator<=>(const HostProfile&) const = default;

  /// For the kinds that are a name.
  [[nodiscard]] const std::string& name(SuspectKind kind) const;
};

struct Suspect {
  SuspectKind kind = SuspectKind::driver_range;
  std::optional<std::size_t> bound;  ///< Its place in `usual_bounds`.
  std::string name;                  ///< For a range of drivers the model, or empty for all.
  std::string driver_maker;
  Version first_driver;
  Version last_driver;
  bool is_of_plain_cpu = false;  ///< The model is a CPU's, which the version uses with no driver.

  [[nodiscard]] bool catches(const HostProfile& profile) const;
  [[nodiscard]] bool catches(const Host& host, const DeviceSetup& setup) const;

  /// "c_library", "cpu_feature", "cpu", "system", "card", "driver" or "memory".
  [[nodiscard]] std::string_view trait() const;
  /// Such as "on hosts with a glibc before 2.34".
  [[nodiscard]] std::string words() const;
  [[nodiscard]] bool is_need() const { return bound && usual_bounds()[*bound].is_need; }
  /// Whole lines, for a class or, if it is a need, for version.xml.
  [[nodiscard]] std::string xml() const;
};

/// Empty when the host no longer has that card.
std::optional<HostProfile> profile_of(const Host& host, const DeviceSetup& setup);

}  // namespace hostfit::server
