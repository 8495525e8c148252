#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "facts/cpu_features.hpp"
#include "facts/text.hpp"
#include "hostfit/plan_classes/engine.hpp"
#include "model/platforms.hpp"
#include "model/resources.hpp"

// What conditions read. One of the two places where the dialects differ is how these are derived.
namespace hostfit::engine {

enum class Presence : std::uint8_t {
  absent,  ///< The host could have said, and did not: it meets a maximum, but no minimum.
  known,
  impossible,  ///< What the host said is not believed. It counts as absent.
  barred,      ///< It meets no bound.
  waived,      ///< It meets every bound.
  unknown,     ///< This kind of source never says.
  at_least,    ///< It comes from a list that is cut short, and may be greater.
};

/// A number, in the unit of the tags that bound it.
struct Figure {
  double value = 0;
  Presence presence = Presence::absent;
  float margin = 0;  ///< How far the source may have rounded it.

  static constexpr Figure of(double number) { return {number, Presence::known}; }
  static constexpr Figure without_value(Presence presence) { return {0, presence}; }
  [[nodiscard]] constexpr bool known() const { return presence == Presence::known; }
};

/// Something that a host has or lacks, with the words for its state, such as "not installed".
struct Trait {
  Outcome outcome = Outcome::fail;
  const char* state = "missing";

  static constexpr Trait has(const char* state) { return {Outcome::pass, state}; }
  static constexpr Trait lacks(const char* state) { return {Outcome::fail, state}; }
  static constexpr Trait unknown() { return {Outcome::unknown, "unknown"}; }
};

/// Which figure stands for a card's memory. BOINC's choice depends on the class.
enum class MemoryView : std::uint8_t { by_vendor, by_opencl, by_type_name };

/// One way to run on one device: a GPU through one of its drivers, or the CPU through one.
struct Device {
  const Gpu* gpu = nullptr;
  const OpenclDevice* opencl = nullptr;
  bool first_of_gpu = true;  ///< Stands for the card in classes that do not ask for OpenCL.
  Vendor vendor = Vendor::other;
  Driver driver = Driver::other;
  std::string_view resource = cpu_resource;
  Text type_name;  ///< BOINC's, such as "NVIDIA".
  Text name;

  std::array<Figure, 3> memory;  ///< In MiB, for each `MemoryView`.
  Figure free_memory;
  Figure peak_flops;
  Flops stock_peak_flops;  ///< BOINC's built-in classes believe any figure.
  Figure measured_flops;
  /// A CPU driver's measured speed as a share of the fastest one's.
  double relative_speed = 1;

  Figure compute_units;  ///< As the maker counts them, whichever driver reported.
  Figure gfx_target;     ///< An AMD card's `GfxTarget::number`.

  Figure driver_number;
  std::optional<Version> driver_version;  ///< Of the driver that an OpenCL class would use.
  /// For a class that does not use OpenCL: of NVIDIA's own driver, or else of the best OpenCL one.
  std::optional<Version> native_driver_version;
  std::optional<Version> cal_version;  ///< For a class that uses CAL.
  Figure cuda_version;
  Figure compute_capability;
  Figure cal_number;
  Figure cal_target;
  Figure metal_level;
  Figure opencl_version;
  Figure opencl_revision;

  Trait has_opencl;
  Trait works;  ///< Whether nothing speaks against its OpenCL driver.
  Trait double_precision;
  Trait cuda;
  Trait cal;
  Trait cal_version_reads;
};

struct Facts {
  const Host* host = nullptr;
  /// What it means that a fact is missing: `absent`, or `unknown` for a partial source.
  Presence missing = Presence::absent;
  /// The same for the facts that only hostfit's client reports.
  Presence missing_own = Presence::absent;

  Figure cpus;  ///< Before the project's preferences. Its value is at least 1, even when unknown.
  Figure physical_cores;
  Flops cpu_speed;
  Figure memory;  ///< What jobs may use, in MiB. It too always has a value.
  Text cpu_vendor;
  Text cpu_model;
  std::optional<std::string>
      renamed_cpu;  ///< Holds `cpu_model`, where that is not the host's text.
  CpuFeatures features;
  bool features_known = true;  ///< Whether the CPU lacks a feature that is not listed.
  Figure x86_64_level;

  Os os = Os::unknown;
  Text os_name;  ///< Empty where the source did not say.
  Text os_version;
  Figure os_number;
  Figure android_version;
  Figure libc;
  Figure client_version;
  std::string_view first_platform;

  Trait virtualbox;
  Figure virtualbox_version;
  Trait vm_acceleration;
  Trait wsl;
  Figure wsl_libc;
  Trait docker;
  Trait docker_through_boinc_distro;
  Figure boinc_distro_version;
  std::vector<const WslGpu*> wsl_gpus;

  std::vector<Device> devices;  ///< The CPU's drivers, then the GPUs.
  std::size_t cpu_driver_count = 0;

  // To derive the facts again from a changed host.
  Dialect dialect = Dialect::corrected;
  std::uint32_t max_ncpus = 0;

  /// `missing` as a figure or a trait.
  [[nodiscard]] Figure no_figure() const { return Figure::without_value(missing); }
  [[nodiscard]] Trait no_trait(const char* state) const {
    return missing == Presence::unknown ? Trait::unknown() : Trait::lacks(state);
  }
  /// The same for VirtualBox, WSL and Docker, of which a paste may hold the whole list.
  [[nodiscard]] Trait no_virtualisation(const char* state) const;
  template <class Number>
  [[nodiscard]] Figure figure(const std::optional<Number>& number) const {
    return number ? Figure::of(*number) : no_figure();
  }
  [[nodiscard]] bool exact() const { return dialect == Dialect::boinc_exact; }
  /// The text as far as BOINC keeps it, in its dialect.
  [[nodiscard]] Text text(std::string_view whole) const {
    return Text(exact() ? whole.substr(0, 255) : whole);
  }
};

/// A kernel's third number above 99 is kept in the fraction of the OS number, divided by this.
inline constexpr double long_patch_scale = 1e5;

/// BOINC's number for a version: its first `parts` parts as digits in base 100.
constexpr double in_base_100(const Version& version, std::size_t parts) {
  double number = 0;
  for (std::size_t part = 0; part < parts; ++part) number = 100 * number + version.parts[part];
  return number;
}

/// The version at the start of `text`, if it has at least `parts` parts.
inline std::optional<Version> version_at(std::string_view text, std::size_t parts) {
  const std::optional<Version> version = Version::from_prefix(text);
  return version && version->length >= parts ? version : std::nullopt;
}

std::uint32_t usable_cpus(const Facts& facts, const Context& context);

// The steps of deriving, in order.
void derive_system(Facts& facts);
void derive_virtualisation(Facts& facts);
void derive_devices(Facts& facts);

}  // namespace hostfit::engine
