#include <fmt/core.h>

#include <algorithm>

#include "formats/clinfo/listing.hpp"
#include "formats/clinfo/pasted_line.hpp"
#include "formats/host_limits.hpp"
#include "formats/pasted_text.hpp"
#include "hostfit/common/host_io.hpp"
#include "support/text.hpp"

namespace hostfit::clinfo {
namespace {

constexpr std::string_view platform_name = "CL_PLATFORM_NAME";
constexpr std::string_view extensions = "CL_DEVICE_EXTENSIONS";

/// A device takes some 250 lines, so this holds as many as a host may have.
constexpr int max_lines = 100'000;
/// How much chatter from drivers, or prose, may come before the output.
constexpr int max_leading_lines = 2'000;

/// All layouts describe every platform first. Then each platform's name comes again, as a heading
/// over its devices.
class Scanner {
 public:
  explicit Scanner(std::string_view file) : file_(file) {}

  void read(std::string_view text, bool line_is_whole) {
    if (++line_ > max_lines) fail(fmt::format("has more than {} lines", max_lines));
    if (text.empty()) return;
    const std::optional<LabelledLine> line = split_label(text);
    if (!line && wrapped_ != nullptr && text.starts_with("cl")) {
      check_length(wrapped_->text.append(" ").append(text));
      return;
    }
    wrapped_ = nullptr;
    if (!line || (line->value.empty() && !line_is_whole)) return;
    listing_.last_line = line_;
    check_length(line->value);
    // Half a number is worse than none. AMD's layout ends with the extensions, cut or not.
    const bool may_be_half = line->label.role == Role::device_fact && !line_is_whole;
    if (!may_be_half || line->label.query == extensions) take(*line);
  }

  Listing finish() {
    if (ends_with_heading()) listing_.platforms.pop_back();
    return std::move(listing_);
  }

 private:
  enum class Part { devices, offline_devices, summary };

  [[noreturn]] void fail(std::string message) const {
    throw InputError({std::string(file_), line_, std::move(message)});
  }

  void check_length(std::string_view value) const {
    if (value.size() <= max_long_text_bytes) return;
    fail(fmt::format("a value is longer than the limit of {} bytes", max_long_text_bytes));
  }

  void take(const LabelledLine& line) {
    const Role role = line.label.role;
    if (role == Role::platform_count) {
      start_listing(line);
    } else if (role == Role::loader_vendor) {
      listing_.loader_vendor = line.value;
    } else if (role == Role::summary || part_ == Part::summary) {
      part_ = Part::summary;
    } else if (role == Role::platform_fact) {
      add_platform_fact(line);
    } else if (role == Role::offline_devices || part_ == Part::offline_devices) {
      part_ = Part::offline_devices;
    } else if (role == Role::device_count) {
      open_device_section();
      listing_.platforms[*section_].device_count = count_in(line);
    } else if (role != Role::ignored) {
      add_device_fact(line);
    }
  }

  [[nodiscard]] std::size_t count_in(const LabelledLine& line) const {
    if (line.value.empty() || line.value.starts_with('<')) return 0;
    const std::optional<std::uint64_t> count = parse_unsigned(line.value);
    if (!count) {
      fail(fmt::format("\"{}\" must be a number, not {}", line.label.words, in_quotes(line.value)));
    }
    return static_cast<std::size_t>(std::min<std::uint64_t>(*count, SIZE_MAX));
  }

  void start_listing(const LabelledLine& line) {
    if (!listing_.platforms.empty()) fail("a second clinfo output starts here; keep only one");
    listing_.platform_count = count_in(line);
    part_ = Part::devices;
  }

  void add_platform() {
    if (listing_.platforms.size() > max_host_devices) {
      fail(fmt::format("has more than {} platforms", max_host_devices));
    }
    listing_.platforms.emplace_back();
  }

  void add_platform_fact(const LabelledLine& line) {
    std::vector<Platform>& platforms = listing_.platforms;
    const bool comes_first = line.label.query == platform_name && !line.has_colon;
    if (platforms.empty() || comes_first || platforms.back().device_count ||
        platforms.back().answers.contains(line.label.query)) {
      add_platform();
    }
    platforms.back().answers.emplace(line.label.query, Printed{std::string(line.value), line_});
    section_.reset();
    part_ = Part::devices;
  }

  [[nodiscard]] bool ends_with_heading() const {
    if (listing_.platforms.empty()) return false;
    const Platform& last = listing_.platforms.back();
    return !last.device_count && last.answers.size() == 1 && last.answers.contains(platform_name);
  }

  /// Finds the platform that the last heading names. A paste may have lost its first lines, and
  /// with them that platform's name, or all of it.
  void open_device_section() {
    std::vector<Platform>& platforms = listing_.platforms;
    Printout heading;
    if (ends_with_heading()) {
      heading = std::move(platforms.back().answers);
      platforms.pop_back();
    }
    const std::string_view name = text_of(heading, platform_name);
    const auto found = std::ranges::find_if(platforms, [&](const Platform& platform) {
      const std::string_view own = text_of(platform.answers, platform_name);
      return !platform.device_count && (own == name || own.empty() || name.empty());
    });
    section_ = found - platforms.begin();
    if (found == platforms.end()) add_platform();
    platforms[*section_].answers.merge(heading);
    platforms[*section_].device_count = 0;
  }

  void add_device_fact(const LabelledLine& line) {
    if (line.label.role == Role::device_start) {
      if (++devices_ > max_host_devices) {
        fail(fmt::format("has more than {} devices", max_host_devices));
      }
      if (!section_) open_device_section();
      listing_.platforms[*section_].devices.emplace_back();
    }
    if (!section_ || listing_.platforms[*section_].devices.empty()) return;
    Printout& device = listing_.platforms[*section_].devices.back();
    if (line.label.role == Role::flag) {
      const auto flags = device.find(flags_query_);
      if (flags != device.end() && equals_any_case(line.value, "Yes")) {
        flags->second.text.append(" ").append(line.label.query);
      }
      return;
    }
    if (line.label.role == Role::flags_start) flags_query_ = line.label.query;
    const auto added = device.emplace(line.label.query, Printed{std::string(line.value), line_});
    if (line.label.query == extensions) wrapped_ = &added.first->second;
  }

  std::string_view file_;
  Listing listing_;
  int line_ = 0;
  std::size_t devices_ = 0;
  Part part_ = Part::devices;
  std::optional<std::size_t> section_;  ///< The platform whose devices are being read.
  std::string_view flags_query_;
  Printed* wrapped_ = nullptr;  ///< The list of extensions, while the next line may continue it.
};

}  // namespace

bool is_text_listing(std::string_view text) {
  for (int line = 0; line < max_leading_lines && !text.empty(); ++line) {
    const std::string plain = undecorated(take_line(text));
    const std::optional<LabelledLine> labelled = split_label(plain);
    if (!labelled) continue;
    const Role role = labelled->label.role;
    if (role == Role::platform_count || role == Role::platform_fact || role == Role::device_start) {
      return true;
    }
  }
  return false;
}

Listing read_text_listing(std::string_view text, std::string_view file) {
  Scanner scanner(file);
  const bool last_line_is_whole = text.ends_with('\n') || text.ends_with('\r');
  while (!text.empty()) {
    const std::string line = undecorated(take_line(text));
    scanner.read(line, last_line_is_whole || !text.empty());
  }
  return scanner.finish();
}

}  // namespace hostfit::clinfo
