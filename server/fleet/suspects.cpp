#include "fleet/suspects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include "engine/build_needs.hpp"
#include "formats/xml/gate.hpp"
#include "hardware/amd.hpp"
#include "hardware/arm.hpp"
#include "hardware/believed.hpp"
#include "hardware/plain_words.hpp"
#include "model/enum_names.hpp"
#include "model/resources.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

std::string tag_line(std::string_view tag, std::string_view value) {
  return value.empty() ? fmt::format("<{}/>\n", tag) : fmt::format("<{0}>{1}</{0}>\n", tag, value);
}

/// The usual bounds, each with a class that holds nothing else.
class BoundTable {
 public:
  BoundTable() {
    add_systems();
    add_cpu_features();
    add_nvidia_bounds();
    add_device_bounds();
    add_memory_bounds();
  }

  [[nodiscard]] const std::vector<UsualBound>& bounds() const { return bounds_; }

  /// For a host that has been cut down to one device.
  [[nodiscard]] bool is_missed(std::size_t bound, const HostFacts& facts) const {
    Context context;
    context.isolates_driver = true;
    const Judges& judges = judges_[bound];
    const PlanClass& rules = facts.host().gpus.empty() ? *judges.on_cpu : *judges.on_gpu;
    return evaluate(rules, facts, context).outcome == Outcome::fail;
  }

 private:
  using Interface = UsualBound::Interface;

  struct Judges {
    std::shared_ptr<const PlanClass> on_cpu;
    std::shared_ptr<const PlanClass> on_gpu;
  };

  static constexpr std::string_view any_gpu = "<gpu_type_regex>.</gpu_type_regex>";
  static constexpr std::string_view nvidia_gpu = "<gpu_type>nvidia</gpu_type>";

  static std::shared_ptr<const PlanClass> class_of(std::string_view target, std::string_view tags) {
    const std::string text = fmt::format(
        "<plan_classes><plan_class><name>x</name>{}{}</plan_class></plan_classes>", target, tags);
    return ClassSet::read(text, "a usual bound", Dialect::corrected).find("x");
  }

  /// `judged` is the value as `Need` has it, where version.xml writes it differently.
  void add_need(SuspectKind kind, NeedKind need_kind, std::string_view value, std::string words,
                std::string_view judged = {}) {
    const bool is_cuda = need_kind == NeedKind::cuda_version;
    const Need need{need_kind, std::string(judged.empty() ? value : judged), true};
    const auto rules = with_needs(is_cuda ? class_of(nvidia_gpu, "") : nullptr, {&need, 1}, "");
    judges_.push_back({rules, rules});
    bounds_.push_back({kind, std::string(traits_of(need_kind).name), std::string(value),
                       std::move(words), true, is_cuda ? Interface::cuda : Interface::any});
  }

  void add_tag(UsualBound bound, std::string_view target) {
    const bool is_opencl = bound.interface == Interface::opencl;
    const std::string tags = (is_opencl ? "<opencl/>" : "") + tag_line(bound.tag, bound.value);
    judges_.push_back({class_of(is_opencl ? "" : target, tags), class_of(target, tags)});
    bounds_.push_back(std::move(bound));
  }

  void add_systems() {
    for (int minor = 12; minor <= 60; ++minor) {
      const std::string glibc = fmt::format("2.{}", minor);
      add_need(SuspectKind::c_library, NeedKind::glibc, glibc, "a glibc before " + glibc);
    }
    constexpr SuspectKind kind = SuspectKind::system_version;
    for (const auto& [release, kernel] : {std::pair("7", "6.1"), std::pair("8", "6.2"),
                                          std::pair("10", "10"), std::pair("11", "10.0.22000")}) {
      add_need(kind, NeedKind::windows, release, fmt::format("a Windows before {}", release),
               kernel);
    }
    for (const auto release : split_words("10.9 10.11 10.13 10.14 10.15 11 12 13 14 15 26")) {
      add_need(kind, NeedKind::macos, release, fmt::format("a macOS before {}", release));
    }
    for (const int kernel : {30000, 40000, 41500, 50000, 51000, 60000}) {
      add_tag({kind, "min_os_version", std::to_string(kernel),
               fmt::format("a kernel before {}.{}", kernel / 10000, kernel / 100 % 100)},
              "");
    }
  }

  void add_cpu_features() {
    for (const std::string_view feature : split_words(
             "avx2 avx avx512f sse4_2 sse4_1 ssse3 pni fma bmi2 bmi1 popcnt f16c movbe aes "
             "pclmulqdq adx sha_ni avx512bw avx512vl avx512vbmi avx512_vnni sse4a fma4 sse2 "
             "neon vfpv4 atomics asimddp sve")) {
      add_need(SuspectKind::cpu_feature, NeedKind::cpu_feature, feature,
               "a CPU that lacks " + plain_words::feature(feature));
    }
  }

  void add_nvidia_bounds() {
    constexpr SuspectKind kind = SuspectKind::gpu_generation;
    std::vector<int> capabilities{200, 300, 305, 500, 502,  600, 700,
                                  705, 800, 809, 900, 1000, 1200};
    for (const int least : capabilities) {
      add_tag({kind, "min_nvidia_compcap", std::to_string(least),
               fmt::format("a card of compute capability below {}.{}", least / 100, least % 100)},
              nvidia_gpu);
    }
    std::ranges::reverse(capabilities);
    for (const int first : capabilities) {
      const int most = first % 100 == 0 ? first - 91 : first - 1;
      add_tag({kind, "max_nvidia_compcap", std::to_string(most),
               fmt::format("a card of compute capability {}.{} or more", first / 100, first % 100)},
              nvidia_gpu);
    }
    for (const auto cuda : split_words("9.0 10.0 11.0 11.2 11.5 11.8 12.0 12.2 12.4 12.8 13.0")) {
      add_need(SuspectKind::gpu_interface, NeedKind::cuda_version, cuda,
               fmt::format("a driver for a CUDA before {}", cuda));
    }
  }

  void add_device_bounds() {
    // Cards report a little less than they are sold with.
    for (const int gibibytes : {1, 2, 3, 4, 6, 8, 10, 12, 16, 24}) {
      add_tag({SuspectKind::gpu_memory, "min_gpu_ram_mb", std::to_string(gibibytes * 900),
               fmt::format("a card of less than {} GiB", gibibytes)},
              any_gpu);
    }
    for (const double peak : {1e11, 2e11, 5e11, 1e12, 2e12, 5e12}) {
      add_tag({SuspectKind::gpu_speed, "min_gpu_peak_flops", fmt::format("{:.0e}", peak),
               "a card of less than " + to_string(Flops{peak})},
              any_gpu);
    }
    constexpr SuspectKind kind = SuspectKind::gpu_interface;
    add_tag({kind, "double_precision_fp", "", "no double precision", false, Interface::opencl},
            any_gpu);
    for (const int least : {101, 102, 200, 300}) {
      add_tag({kind, "min_opencl_version", std::to_string(least),
               fmt::format("an OpenCL before {}.{}", least / 100, least % 100), false,
               Interface::opencl},
              any_gpu);
    }
  }

  void add_memory_bounds() {
    for (const int halves : {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256}) {
      add_tag({SuspectKind::main_memory, "min_usable_ram_mb", std::to_string(halves * 512),
               fmt::format("less than {} GiB of usable main memory", halves / 2.0)},
              "");
    }
  }

  std::vector<UsualBound> bounds_;
  std::vector<Judges> judges_;
};

const BoundTable& bound_table() {
  static const BoundTable table;
  return table;
}

const Gpu* card_of_setup(const Host& host, const DeviceSetup& setup) {
  const auto found = std::ranges::find_if(host.gpus, [&](const Gpu& gpu) {
    return resource_name(gpu) == setup.resource &&
           (gpu.name.empty() || gpu.name.starts_with(setup.device));
  });
  return found == host.gpus.end() ? nullptr : &*found;
}

/// Without the other cards and drivers, which could pass a bound in place of the setup's.
Host cut_down_to(Host host, const Gpu* card, const DeviceSetup& setup) {
  const auto is_of_another_maker = [&](const OpenclDevice& device) {
    return to_string(driver_of(device)) != setup.driver;
  };
  host.gpus.clear();
  if (card != nullptr) std::erase_if(host.gpus.emplace_back(*card).opencl, is_of_another_maker);
  std::erase_if(host.opencl_cpu_prop, is_of_another_maker);
  return host;
}

/// All but `misses`.
HostProfile names_of_setup(const Host& host, const Gpu* card, const DeviceSetup& setup) {
  const OpenclDevice driver{.driver_version = setup.driver_version};
  const std::optional<GfxTarget> chip = card != nullptr ? gfx_target_of(*card) : std::nullopt;
  const bool is_plain_cpu = setup.driver.empty();
  return {.resource = setup.resource,
          .driver_maker = setup.driver,
          .driver = believed_driver_version(nullptr, &driver),
          .model = is_plain_cpu ? with_arm_core_named(setup.device).value_or(setup.device)
                                : setup.device,
          .chip = chip ? to_string(*chip) : std::string(),
          .system_name = host.os_name,
          .cpu_vendor = host.cpu.vendor};
}

/// A POSIX extended expression for just this name, which a host chose. Bytes that do not survive
/// a terminal or an editor are matched by a dot.
std::string regex_for(std::string_view name) {
  constexpr std::size_t longest_regex = 250;
  std::string regex = "^";
  for (const char c : name) {
    if (regex.size() >= longest_regex) return xml::escape(regex);
    if (contains(R"(\.[()*+?{|^$)", {&c, 1})) regex += '\\';
    regex += c >= ' ' && c <= '~' ? c : '.';
  }
  return xml::escape(regex + '$');
}

std::string none_of_lines(std::string_view tag, std::string_view value) {
  return "<none_of>\n    " + tag_line(tag, value) + "</none_of>\n";
}

}  // namespace

const std::vector<UsualBound>& usual_bounds() { return bound_table().bounds(); }

const std::string& HostProfile::name(SuspectKind kind) const {
  switch (kind) {
    case SuspectKind::driver_maker:
      return driver_maker;
    case SuspectKind::chip:
      return chip;
    case SuspectKind::system_name:
      return system_name;
    case SuspectKind::cpu_vendor:
      return cpu_vendor;
    default:
      return model;
  }
}

std::optional<HostProfile> profile_of(const Host& host, const DeviceSetup& setup) {
  const Gpu* const card = card_of_setup(host, setup);
  if (card == nullptr && setup.resource != cpu_resource) return std::nullopt;
  HostProfile profile = names_of_setup(host, card, setup);
  const Host alone = cut_down_to(host, card, setup);
  const HostFacts facts(alone, Dialect::corrected);
  profile.misses.resize(usual_bounds().size());
  for (std::size_t at = 0; at < profile.misses.size(); ++at) {
    profile.misses[at] = bound_table().is_missed(at, facts);
  }
  return profile;
}

bool Suspect::catches(const HostProfile& profile) const {
  if (bound) return profile.misses[*bound];
  if (kind != SuspectKind::driver_range) return profile.name(kind) == name;
  if (!profile.driver || (!name.empty() && profile.model != name)) return false;
  // As in `<exclude_driver>`, which names no maker, and whose end takes in all that starts with it.
  Version start = *profile.driver;
  std::ranges::fill(std::span(start.parts).subspan(last_driver.length), 0);
  return *profile.driver >= first_driver && start <= last_driver;
}

bool Suspect::catches(const Host& host, const DeviceSetup& setup) const {
  const Gpu* const card = card_of_setup(host, setup);
  if (!bound) return catches(names_of_setup(host, card, setup));
  if (card == nullptr && setup.resource != cpu_resource) return false;
  const Host alone = cut_down_to(host, card, setup);
  return bound_table().is_missed(*bound, HostFacts(alone, Dialect::corrected));
}

std::string_view Suspect::trait() const {
  constexpr auto traits =
      name_list("driver", "driver", "card", "c_library", "system", "cpu_feature", "card", "card",
                "driver", "card", "memory", "card", "system", "cpu");
  return is_of_plain_cpu ? "cpu" : traits.at(static_cast<std::size_t>(kind));
}

std::string Suspect::words() const {
  if (bound) return "on hosts with " + usual_bounds()[*bound].words;
  if (kind == SuspectKind::driver_maker) return fmt::format("with {} drivers", name);
  if (kind == SuspectKind::cpu_vendor) return "on CPUs by " + name;
  if (kind != SuspectKind::driver_range) return "on " + name;
  std::string range = to_string(first_driver);
  if (last_driver != first_driver) range += " to " + to_string(last_driver);
  return fmt::format("with {} driver {} on {}", driver_maker, range,
                     name.empty() ? "every model tried" : name);
}

std::string Suspect::xml() const {
  if (bound) {
    const std::string line = tag_line(usual_bounds()[*bound].tag, usual_bounds()[*bound].value);
    return is_need() ? "<needs>\n    " + line + "</needs>\n" : line;
  }
  switch (kind) {
    case SuspectKind::driver_maker:
      return tag_line("exclude_opencl_driver", xml::escape(name));
    case SuspectKind::model:
      return none_of_lines(is_of_plain_cpu ? "cpu_model_regex" : "device_name_regex",
                           regex_for(name));
    case SuspectKind::chip:
      return none_of_lines("gfx_target", name);
    case SuspectKind::system_name:
      return none_of_lines("os_name_regex", regex_for(name));
    case SuspectKind::cpu_vendor:
      return none_of_lines("cpu_vendor_regex", regex_for(name));
    default:
      return fmt::format(
          "<exclude_driver>\n    <from>{}</from>\n    <to>{}</to>\n{}"
          "    <reason>the app fails with this driver</reason>\n</exclude_driver>\n",
          to_string(first_driver), to_string(last_driver),
          name.empty() ? "" : "    " + tag_line("device_name_regex", regex_for(name)));
  }
}

}  // namespace hostfit::server
