#include "formats/boinc_text/descriptions.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "formats/numbered_cards.hpp"
#include "hardware/nvidia.hpp"
#include "model/platforms.hpp"
#include "model/resources.hpp"
#include "support/text.hpp"

namespace hostfit::boinc_text {
namespace {

struct PrintedUnit {
  std::string_view name;
  double factor;
};

constexpr auto size_units = std::to_array<PrintedUnit>(
    {{"bytes", 1}, {"KB", 0x1p10}, {"MB", 0x1p20}, {"GB", 0x1p30}, {"TB", 0x1p40}});
constexpr auto peak_units =
    std::to_array<PrintedUnit>({{"MFLOPS peak", 1e6}, {"GFLOPS peak", 1e9}, {"TFLOPS peak", 1e12}});

/// BOINC prints 0 for a figure that it does not know.
std::optional<double> leading_amount(std::string_view text, std::span<const PrintedUnit> units) {
  const std::size_t end = std::min(text.find_first_not_of("-.0123456789"), text.size());
  const double number = parse_real(text.substr(0, end)).value_or(0);
  const auto unit = std::ranges::find_if(units, [&](const PrintedUnit& each) {
    return trim(text.substr(end)).starts_with(each.name);
  });
  if (number == 0 || unit == units.end() || std::abs(number) > 1e30) return std::nullopt;
  return std::round(number * unit->factor);
}

/// The pieces of a description. Each is empty when the description lacks it.
struct Pieces {
  std::string_view name;
  std::string_view platform_vendor;
  std::string_view driver;
  std::string_view device_version;
  std::string_view cuda;
  std::string_view capability;
  std::string_view cal;
  std::optional<Bytes> memory;
  std::optional<Bytes> available;
  std::optional<Flops> peak;
};

struct PieceLabel {
  std::string_view words;
  std::string_view Pieces::* value;
};

constexpr auto piece_labels = std::to_array<PieceLabel>({
    {"OpenCL driver vendor:", &Pieces::platform_vendor},
    {"driver version", &Pieces::driver},
    {"device version", &Pieces::device_version},
    {"CUDA version", &Pieces::cuda},
    {"compute capability", &Pieces::capability},
    {"CAL version", &Pieces::cal},
});

/// Where the bracket opens that follows the name, which may have brackets of its own.
std::size_t start_of_details(std::string_view description) {
  std::size_t first = std::string_view::npos;
  for (const PieceLabel& label : piece_labels) {
    first = std::min(first, description.find("(" + std::string(label.words)));
  }
  return first;
}

/// What stands in the bracket that `text` opens. If that never closes, its last piece is left out.
std::string_view whole_details(std::string_view text) {
  // A driver's version may have been shortened inside a bracket of its own.
  constexpr std::string_view last_words = "FLOPS peak";
  if (const std::size_t at = text.find(last_words); at != std::string_view::npos) {
    return text.substr(1, at + last_words.size() - 1);
  }
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(') ++depth;
    if (text[at] == ')' && --depth == 0) return text.substr(1, at - 1);
  }
  const std::size_t comma = text.rfind(", ");
  return comma == std::string_view::npos ? std::string_view() : text.substr(1, comma - 1);
}

Pieces pieces_of(std::string_view description) {
  const std::size_t start = start_of_details(description);
  if (start == std::string_view::npos) return {};
  Pieces pieces{.name = trim(description.substr(0, start))};
  std::string_view* open_text = nullptr;
  for (const std::string_view raw : split(whole_details(description.substr(start)), ',')) {
    const std::string_view piece = trim(raw);
    const auto* const label = std::ranges::find_if(
        piece_labels, [&](const PieceLabel& each) { return piece.starts_with(each.words); });
    if (label != piece_labels.end()) {
      open_text = &(pieces.*label->value);
      *open_text = trim(piece.substr(label->words.size()));
    } else if (piece.ends_with("FLOPS peak")) {
      if (const auto peak = leading_amount(piece, peak_units)) pieces.peak = Flops{*peak};
    } else if (piece.ends_with("B available")) {
      pieces.available = leading_size(piece);
    } else if (piece.ends_with("MB") || piece.ends_with("GB")) {
      pieces.memory = leading_size(piece);
      open_text = nullptr;
    } else if (open_text != nullptr && !open_text->empty()) {
      // The comma belongs to the text, as in "3608.0 (PAL,LC)".
      *open_text = {open_text->begin(), raw.end()};
    }
  }
  return pieces;
}

/// Version 6 prints BOINC's own numbers, such as 19562 and 3000, where later ones print 195.62 and
/// 3.0. On a Mac the driver's version has three parts, and is that of another product.
CudaFacts cuda_facts_of(const Pieces& pieces) {
  const auto number = [](std::string_view text, auto pack) -> std::optional<std::uint32_t> {
    const std::optional<Version> version = Version::parse(text);
    if (!version || version->length > 2 || *version == Version{}) return std::nullopt;
    return version->length == 1 ? version->parts[0] : pack(*version);
  };
  CudaFacts cuda{.usable = pieces.cuda != "unknown" || pieces.driver != "unknown",
                 .driver_number = number(pieces.driver, nvidia::driver_number),
                 .memory = pieces.memory};
  // Early releases of 6.6 call the compute capability the CUDA version.
  const bool is_misnamed = pieces.capability.empty() && pieces.memory;
  if (!is_misnamed) cuda.cuda_version = number(pieces.cuda, nvidia::cuda_number);
  const auto capability = Version::parse(is_misnamed ? pieces.cuda : pieces.capability);
  if (capability > Version{}) cuda.compute_capability = capability;
  return cuda;
}

Vendor vendor_of_kind(std::string_view kind) {
  if (kind.ends_with(" GPU")) kind.remove_suffix(4);
  if (kind == "NVIDIA") return Vendor::nvidia;
  if (kind == "AMD/ATI" || kind == "AMD" || kind == "ATI") return Vendor::amd;
  if (kind == "Intel" || kind == "intel_gpu") return Vendor::intel;
  return kind == "Apple" ? Vendor::apple : Vendor::other;
}

/// Clients before 8 may stop at 4 GiB, and only the card's OpenCL line can tell whether they did.
void forget_capped_memory(Gpu& gpu) {
  if (!gpu.cuda || gpu.cuda->memory != 4 * gibibyte) return;
  if (gpu.have_opencl == false || (!gpu.opencl.empty() && gpu.opencl[0].global_memory)) return;
  gpu.cuda->memory.reset();
  gpu.available_memory.reset();
}

/// A client reports the standard names, however its packager named the build.
std::vector<std::string> platforms_of_build(const Host& host, std::string_view build) {
  const PlatformTraits traits = traits_of_platform(build);
  const std::span<const std::string_view> known = well_known_platforms();
  if (build.ends_with("musl")) {
    const auto same = std::ranges::find_if(known, [&](std::string_view name) {
      return name.ends_with("musl") && traits_of_platform(name) == traits;
    });
    return {std::string(same != known.end() ? *same : build)};
  }
  Host like{.source = Source::host_info,
            .os_name = std::string(boinc_word_for(traits.os)),
            .os_version = std::string(build)};
  if (traits.cpu == CpuFamily::x86) like.cpu.features = traits.bits == 64 ? "sse lm" : "sse";
  // The 32-bit client for Windows asks for 64-bit programs too, where the system runs them.
  if (traits.os == Os::windows && traits.cpu == CpuFamily::x86) like.os_version += host.os_version;
  std::vector<std::string> usual = infer_platforms(like);
  const bool is_special =
      std::ranges::count(known, build) > 0 && std::ranges::count(usual, build) == 0;
  if (usual.empty() || is_special) return {std::string(build)};
  return usual;
}

std::vector<std::string> platforms_of_machine(const Host& host) {
  std::vector<std::string> platforms = infer_platforms(host);
  if (platforms.empty() || host.whole_lists->cpu_features) return platforms;
  // "ARM" alone leaves open whether the system has 32 bits or 64.
  const PlatformTraits traits = traits_of_platform(platforms.front());
  const bool is_open = traits.cpu == CpuFamily::arm && traits.bits == 32 &&
                       !contains(host.cpu.model, "ARMv7") && !contains(host.cpu.model, "ARMv6");
  return is_open ? std::vector<std::string>() : platforms;
}

}  // namespace

std::optional<Bytes> leading_size(std::string_view text) {
  const std::optional<double> bytes = leading_amount(trim(text), size_units);
  return bytes ? std::optional(Bytes{*bytes}) : std::nullopt;
}

std::optional<std::uint32_t> leading_count(std::string_view text) {
  text = trim(text);
  const std::uint64_t count = parse_unsigned(text.substr(0, text.find(' '))).value_or(0);
  if (count == 0 || count > UINT32_MAX) return std::nullopt;
  return static_cast<std::uint32_t>(count);
}

std::optional<CardLine> split_card_line(std::string_view text) {
  constexpr std::string_view not_used = "(not used)";
  const std::size_t colon = text.find(": ");
  if (colon == std::string_view::npos) return std::nullopt;
  CardLine line{.description = trim(text.substr(colon + 1))};
  std::string_view head = text.substr(0, colon);
  for (const std::string_view mark : {not_used, std::string_view("(ignored by config)")}) {
    if (!head.ends_with(mark)) continue;
    head = trim(head.substr(0, head.size() - mark.size()));
    line.unused = true;
  }
  if (line.description.starts_with(not_used)) {
    line.description.remove_prefix(not_used.size());
    line.unused = true;
  }
  const std::size_t last_word = head.rfind(' ') + 1;
  const std::optional<std::uint64_t> number = parse_unsigned(head.substr(last_word));
  if (!number || *number > UINT32_MAX) return std::nullopt;
  line.number = static_cast<std::uint32_t>(*number);
  line.type = trim(head.substr(0, last_word));
  line.vendor = vendor_of_kind(line.type);
  return line;
}

bool has_figures(const CardLine& line) {
  return start_of_details(line.description) != std::string_view::npos;
}

void add_native_line(Host& host, const CardLine& line) {
  const Pieces pieces = pieces_of(line.description);
  Gpu gpu{.vendor = line.vendor,
          .name = std::string(pieces.name),
          .peak_flops = pieces.peak,
          .available_memory = pieces.available,
          .boinc_numbers = {line.number},
          .unused = line.unused};
  if (line.vendor == Vendor::nvidia) gpu.cuda = cuda_facts_of(pieces);
  if (line.vendor == Vendor::amd) {
    gpu.cal = CalFacts{.version = std::string(pieces.cal), .memory = pieces.memory};
    // boinccmd prints this line for every AMD card, with an empty version where there is no CAL.
    if (!pieces.cal.empty() || pieces.memory) gpu.cal->usable = !pieces.cal.empty();
  }
  host.gpus.push_back(std::move(gpu));
}

void add_opencl_line(Host& host, const CardLine& line) {
  const Pieces pieces = pieces_of(line.description);
  OpenclDevice device{.name = std::string(pieces.name),
                      .global_memory = pieces.memory,
                      .device_version = std::string(pieces.device_version),
                      .driver_version = std::string(pieces.driver)};
  // A driver that does not sign the device's version is taken for the maker's own.
  if (!device.device_version.empty()) device.vendor = title_of_vendor(line.vendor);
  Gpu& gpu =
      boinc::add_opencl_entry(host.gpus, line.vendor, line.type, line.number, std::move(device));
  if (!gpu.cuda && !gpu.cal) gpu.unused = line.unused;
  if (!gpu.peak_flops) gpu.peak_flops = pieces.peak;
  if (!gpu.available_memory) gpu.available_memory = pieces.available;
}

bool add_cpu_driver_line(Host& host, std::string_view description) {
  const Pieces pieces = pieces_of(description);
  if (pieces.platform_vendor.empty()) return false;
  host.opencl_cpu_prop.push_back({.name = std::string(pieces.name),
                                  .platform_vendor = std::string(pieces.platform_vendor),
                                  .device_version = std::string(pieces.device_version),
                                  .driver_version = std::string(pieces.driver)});
  return true;
}

void draw_conclusions(Host& host, std::string_view build) {
  host.platforms = build.empty() ? platforms_of_machine(host) : platforms_of_build(host, build);
  const bool is_mac =
      os_named(host.os_name) == Os::macos || traits_of_platform(build).os == Os::macos;
  for (Gpu& gpu : host.gpus) {
    forget_capped_memory(gpu);
    // Apple supplies every OpenCL driver of a Mac.
    if (is_mac && !gpu.opencl.empty()) gpu.opencl.front().platform_vendor = "Apple";
  }
}

}  // namespace hostfit::boinc_text
