#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>

#include "formats/boinc_text/boinc_text.hpp"
#include "formats/boinc_text/descriptions.hpp"
#include "formats/pasted_text.hpp"
#include "support/text.hpp"

namespace hostfit::boinc_text {
namespace {

/// The output has some 25 lines. The rest is room for what stands around it.
constexpr int max_boinccmd_lines = 2'000;
constexpr std::string_view cpu_count_label = "#CPUS";

/// boinccmd prints six decimals, so a number with fewer on the last line was cut off.
bool looks_finished(std::string_view value) {
  return value.size() > 7 && value[value.size() - 7] == '.';
}

class BoinccmdReader {
 public:
  explicit BoinccmdReader(std::string_view file) : place_{.file = std::string(file)} {}

  void read(std::string_view line, bool may_be_cut) {
    ++place_.line;
    const std::string_view label = line.substr(0, line.find(':'));
    const std::string_view value = trim(line.substr(std::min(label.size() + 1, line.size())));
    read_card(label, value);
    if (may_be_cut && !looks_finished(value)) return;
    read_text(label, value);
    read_figure(label, value);
  }

  Host finish() {
    // No line ends the list of GPUs, and older releases print none at all.
    host_.whole_lists = WholeLists{};
    draw_conclusions(host_, {});
    return std::move(host_);
  }

 private:
  [[noreturn]] void fail(std::string message) const {
    throw InputError({place_.file, place_.line, std::move(message)});
  }

  void read_text(std::string_view label, std::string_view value) {
    if (label == "CPU vendor") host_.cpu.vendor = value;
    if (label == "CPU model") host_.cpu.model = value;
    if (label == "OS name") host_.os_name = value;
    if (label == "OS version") host_.os_version = value;
  }

  void read_figure(std::string_view label, std::string_view value) {
    // BOINC prints 0 or -1 for a figure that it does not know.
    const auto take = [&]<class Figure>(std::string_view wanted, std::optional<Figure>& figure) {
      if (label != wanted) return;
      const std::optional<double> number = parse_real(value);
      if (!number) fail(fmt::format("\"{}\" must be followed by a number", label));
      if (*number > 0 && std::isfinite(*number)) figure = Figure{*number};
    };
    take("CPU FP OPS", host_.cpu.fpops);
    take("CPU int OPS", host_.cpu.iops);
    take("mem size", host_.memory);
    take("cache size", host_.cpu.cache);
    take("swap size", host_.swap);
    take("disk size", host_.disk_total);
    take("disk free", host_.disk_free);
    if (label != cpu_count_label) return;
    if (std::exchange(has_counted_cpus_, true))
      fail("a second computer starts here; give only one");
    if (!parse_unsigned(value))
      fail(fmt::format("\"{}\" must be followed by a whole number", label));
    host_.cpu.count = leading_count(value);
  }

  /// Each maker has a heading with its best card, then a count, then that card's OpenCL line.
  void read_card(std::string_view label, std::string_view value) {
    constexpr auto headings = std::to_array<std::pair<std::string_view, Vendor>>({
        {"NVIDIA GPU", Vendor::nvidia},
        {"AMD GPU", Vendor::amd},
        {"Intel GPU", Vendor::intel},
        {"Apple GPU", Vendor::apple},
    });
    for (const auto& [heading, vendor] : headings) {
      if (label == heading) add_native_line(host_, {.vendor = vendor, .description = value});
    }
    if (host_.gpus.empty()) return;
    if (label == "Count") host_.gpus.back().count = leading_count(value).value_or(1);
    std::optional<CardLine> line = label == "OpenCL" ? split_card_line(value) : std::nullopt;
    if (!line || line->vendor != host_.gpus.back().vendor) return;
    line->number = 0;
    add_opencl_line(host_, *line);
  }

  Diagnostic place_;
  Host host_{.source = Source::boinccmd};
  bool has_counted_cpus_ = false;
};

}  // namespace

std::optional<Host> read_boinccmd(std::string_view text, std::string_view file) {
  if (!contains(text, "#CPUS:") && !(contains(text, "CPU FP OPS:") && contains(text, "OS name:"))) {
    return std::nullopt;
  }
  BoinccmdReader reader(file);
  const bool is_ended = ends_its_line(text);
  for (int line = 0; line < max_boinccmd_lines && !text.empty(); ++line) {
    const std::string plain = without_markup(take_line(text));
    reader.read(plain, text.empty() && !is_ended);
  }
  Host host = reader.finish();
  // The output does not say which numbers BOINC gives the cards.
  for (Gpu& gpu : host.gpus) gpu.boinc_numbers.clear();
  if (!host.cpu.count && host.os_name.empty()) return std::nullopt;
  return host;
}

}  // namespace hostfit::boinc_text
