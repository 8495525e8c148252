#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "lint/rules.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

// Regexes that compile, but miss the texts that clients really send.
namespace hostfit::engine {
namespace {

/// What one tag searches.
struct Field {
  TagName tag;
  std::string_view what;
  bool is_complete;               ///< Nearly every host sends a text like one of the samples.
  std::string_view common_words;  ///< Those that a slip of the hand is likely to be for.
  std::string_view samples;       ///< Separated by ';'.
};

constexpr auto searched_fields = std::to_array<Field>({
    {tags::cpu_vendor_regex, "CPU vendor", true, "GenuineIntel AuthenticAMD Intel AMD Apple",
     "GenuineIntel;AuthenticAMD;ARM;Apple;HygonGenuine;CentaurHauls;Shanghai;GenuineTMx86;"
     "Qualcomm Technologies Inc;Qualcomm;Broadcom;Cavium;Fujitsu;HiSilicon;NVIDIA;Samsung;Ampere;"
     "Marvell;Phytium;Microsoft;Loongson;IBM;Power Macintosh;SiFive;VirtualApple;Geode by NSC"},
    {tags::os_name_regex, "OS name", false, "Windows Linux Darwin Android FreeBSD Ubuntu Debian",
     "Microsoft Windows 11;Microsoft Windows 10;Microsoft Windows 8.1;Microsoft Windows 7;"
     "Microsoft Windows Vista;Microsoft Windows XP;Microsoft Windows Server 2022;Linux;"
     "Linux Ubuntu;Linux Debian;Linux Fedora Linux;Linux Arch Linux;Linux Linuxmint;Linux Gentoo;"
     "Linux CentOS Linux;Linux Alpine Linux;Linux Raspbian;Darwin;Android;FreeBSD;OpenBSD;SunOS"},
    {tags::os_regex, "os_version", false, "Ubuntu Debian Android",
     "Professional x64 Edition, (10.00.19045.00);Core x64 Edition, (10.00.22631.00);"
     "Enterprise x86 Edition, Service Pack 1, (06.01.7601.00);Core ARM64 Edition, (10.00.26100.00);"
     "Ubuntu 24.04.1 LTS [6.8.0-51-generic|libc 2.39];Linux Mint 22 [6.8.0-38-generic|libc 2.39];"
     "Debian GNU/Linux 12 (bookworm) [6.1.0-28-amd64|libc 2.36];Alpine Linux v3.20 [6.6.58-0-lts];"
     "Fedora Linux 41 (Workstation Edition) [6.11.4-301.fc41.x86_64|libc 2.40];"
     "Arch Linux [6.12.8-arch1-1|libc 2.40];CentOS Linux 7 (Core) [3.10.0-1160.el7.x86_64|libc "
     "2.17];"
     "24.1.0;5.10.157-android13-4 (Android 13);14.1-RELEASE-p5"},
    {tags::cpu_model_regex, "CPU model", false, "Intel Xeon Ryzen EPYC Threadripper",
     "Intel(R) Core(TM) i7-10700 CPU @ 2.90GHz [Family 6 Model 165 Stepping 5];"
     "Intel(R) Xeon(R) CPU E5-2680 v2 @ 2.80GHz [Family 6 Model 62 Stepping 4];"
     "Intel(R) Core(TM) i5-2500 CPU;Intel(R) Core(TM) i9-12900K;Intel(R) Core(TM) Ultra 7 155H;"
     "Intel(R) Atom(TM) CPU;Intel(R) Celeron(R) CPU;Intel(R) Pentium(R) CPU;"
     "AMD Ryzen 9 5950X 16-Core Processor [Family 25 Model 33 Stepping 0];AMD EPYC 7451;"
     "AMD Ryzen Threadripper 3990X;AMD Opteron(tm) Processor;AMD Athlon(tm) II;AMD FX(tm)-8350;"
     "Apple M2 Max;ARMv7 Processor rev 4 (v7l);Cortex-A76;Neoverse-N1;Snapdragon(R) X Elite"},
    {tags::device_name_regex, "device name", false, "NVIDIA GeForce Radeon Quadro",
     "NVIDIA GeForce RTX 4070 Ti SUPER;GeForce GTX 1060 6GB;NVIDIA GeForce RTX 3060 Laptop GPU;"
     "Quadro P2000;Tesla V100-PCIE-16GB;AMD Radeon RX 7900 XTX;AMD Radeon(TM) Vega 8 Graphics;"
     "gfx1100;Intel(R) UHD Graphics 630;Intel(R) Iris(R) Xe Graphics;Intel(R) Arc(TM) A770 "
     "Graphics;"
     "Intel(R) Xeon(R) CPU;Intel(R) Core(TM) i7;AMD Ryzen 9;Apple M2 Max;Mali-G710;QUALCOMM "
     "Adreno(TM)"},
    {tags::gpu_type_regex, "coprocessor type", false, "NVIDIA",
     "NVIDIA;ATI;intel_gpu;apple_gpu;Apple M1;Mali-G710;Mali-T860;QUALCOMM Adreno(TM)"},
});

/// The first sample that the test holds for, or empty.
std::string_view sample_where(const Field& field, auto&& holds) {
  const std::vector<std::string_view> samples = split(field.samples, ';');
  const auto found = std::ranges::find_if(samples, holds);
  return found == samples.end() ? std::string_view() : *found;
}

std::string_view sample_matching(const Field& field, const Regex& regex) {
  return sample_where(field, [&](std::string_view sample) { return regex.found_in(Text(sample)); });
}

std::string_view sample_in_other_case(const Field& field, const std::string& pattern) {
  try {
    const Regex lower(to_lower(pattern));
    return sample_where(
        field, [&](std::string_view sample) { return lower.found_in(Text(to_lower(sample))); });
  } catch (const std::invalid_argument&) {
    return {};  // A range such as [Z-a] has no lower case.
  }
}

/// The plain words that the pattern offers as alternatives: "^(Linux|Darwin).*" has two.
std::vector<std::string_view> alternatives_in(std::string_view pattern) {
  std::vector<std::string_view> words = split(pattern, '|');
  for (std::string_view& word : words) {
    word.remove_prefix(std::min(word.size(), word.find_first_not_of("^$().*+ ")));
    word = word.substr(0, word.find_last_not_of("^$().*+ ") + 1);
  }
  return words;
}

LintFinding misses(Severity severity, std::string message, std::string fix) {
  return {0, severity, "regex-misses", {}, std::move(message), std::move(fix)};
}

/// Admins expect <os_regex> to see the system's name, as BOINC's web pages show both together.
std::optional<LintFinding> system_named_in_os_regex(const Setting& setting) {
  const std::string fix =
      "let the version's platform choose the system; hostfit also has <os_name_regex>";
  for (const std::string_view name :
       {"Windows", "Microsoft", "Darwin", "macOS", "Mac OS", "OS X", "FreeBSD"}) {
    if (!contains_any_case(setting.text, name)) continue;
    return misses(Severity::warning,
                  fmt::format("<os_regex> searches only os_version, which never says {}", name),
                  fix);
  }
  const auto is_linux = [](std::string_view word) {
    return equals_any_case(word, "Linux") || equals_any_case(word, "[Ll]inux");
  };
  if (std::ranges::none_of(alternatives_in(setting.text), is_linux) ||
      setting.regex->found_in(Text("Ubuntu"))) {
    return std::nullopt;
  }
  return misses(Severity::warning,
                "<os_regex> searches only os_version, which does not say Linux on Ubuntu and many "
                "other Linux hosts",
                fix);
}

/// Words that people use for what clients call otherwise.
std::optional<LintFinding> other_name_for(const Setting& setting) {
  struct Row {
    TagName tag;
    std::string_view written;
    std::string_view sent;
  };
  constexpr auto rows = std::to_array<Row>({
      {tags::os_name_regex, "mac", "Darwin"},
      {tags::os_name_regex, "OS X", "Darwin"},
      {tags::os_name_regex, "OSX", "Darwin"},
      {tags::gpu_type_regex, "AMD", "ATI"},
      {tags::gpu_type_regex, "Radeon", "ATI"},
      {tags::gpu_type_regex, "CUDA", "NVIDIA"},
      {tags::gpu_type_regex, "GeForce", "NVIDIA"},
  });
  for (const Row& row : rows) {
    if (setting.tag->name != row.tag || !contains_any_case(setting.text, row.written)) continue;
    return misses(Severity::warning,
                  fmt::format("<{}> holds {}, but clients send {}", row.tag.text,
                              in_quotes(setting.text), row.sent),
                  fmt::format("write {}", row.sent));
  }
  return std::nullopt;
}

/// A word of another field, such as Xeon for the vendor or GenuineIntel for the model.
std::optional<LintFinding> meant_for_other_field(const Setting& setting, const Field& field,
                                                 const std::string& message) {
  const bool is_vendor = field.tag.text == tags::cpu_vendor_regex;
  if (!is_vendor && field.tag.text != tags::cpu_model_regex) return std::nullopt;
  const Field& other = *std::ranges::find(
      searched_fields, (is_vendor ? tags::cpu_model_regex : tags::cpu_vendor_regex).text,
      [](const Field& each) { return each.tag.text; });
  const std::string_view sample = sample_matching(other, *setting.regex);
  const bool is_sure = is_vendor ? !sample.empty() && !contains_any_case(setting.text, "Intel") &&
                                       !contains(setting.text, "AMD")
                                 : sample == "GenuineIntel" || sample == "AuthenticAMD";
  if (!is_sure) return std::nullopt;
  return misses(Severity::error, message,
                fmt::format("that is a {}: use <{}>", other.what, other.tag.text));
}

/// Clients add the distribution to "Linux", and the release to "Microsoft Windows".
std::optional<LintFinding> ends_before_os_name_does(const Setting& setting, const Field& field) {
  for (const std::string_view system : {"Linux", "Microsoft Windows"}) {
    const auto is_longer = [&](std::string_view sample) {
      return sample.starts_with(system) && sample != system;
    };
    const auto is_found = [&](std::string_view sample) {
      return is_longer(sample) && !sample.ends_with(system) &&
             setting.regex->found_in(Text(sample));
    };
    if (!setting.regex->found_in(Text(system)) || !sample_where(field, is_found).empty()) continue;
    return misses(Severity::warning,
                  fmt::format("<os_name_regex> holds {}, which misses {} and the like",
                              in_quotes(setting.text), in_quotes(sample_where(field, is_longer))),
                  "remove the $");
  }
  return std::nullopt;
}

std::optional<LintFinding> doubt_about(const Setting& setting, const Field& field) {
  if (field.tag.text == tags::os_regex) {
    if (auto finding = system_named_in_os_regex(setting)) return finding;
  }
  if (field.tag.text == tags::os_name_regex) {
    if (auto finding = ends_before_os_name_does(setting, field)) return finding;
  }
  if (!sample_matching(field, *setting.regex).empty()) return std::nullopt;
  const Severity severity = field.is_complete ? Severity::error : Severity::warning;
  const std::string message =
      fmt::format("<{}> holds {}, which matches no {} that clients are known to send",
                  field.tag.text, in_quotes(setting.text), field.what);
  if (const auto sample = sample_in_other_case(field, setting.text); !sample.empty()) {
    return misses(severity, message,
                  fmt::format("letter case counts, and they send {}", in_quotes(sample)));
  }
  const auto holds_it_as_typed = [&](std::string_view sample) {
    return contains(sample, setting.text);
  };
  if (!sample_where(field, holds_it_as_typed).empty() || contains(setting.text, "(R)") ||
      contains(setting.text, "(TM)")) {
    return misses(severity, message, "put \\ before each bracket that is meant as it stands");
  }
  if (auto finding = other_name_for(setting)) return finding;
  if (auto finding = meant_for_other_field(setting, field, message)) return finding;
  const bool anchors_windows =
      field.tag.text == tags::os_name_regex && setting.text.starts_with("^Windows");
  if (anchors_windows)
    return misses(Severity::warning, message, "they send \"Microsoft Windows 11\" and the like");

  const std::string_view meant = nearest_word(setting.text, split_words(field.common_words));
  if (!meant.empty()) return misses(severity, message, fmt::format("did you mean {}?", meant));
  if (!field.is_complete) return std::nullopt;
  return misses(Severity::warning, message, "most send GenuineIntel, AuthenticAMD, ARM or Apple");
}

}  // namespace

void review_regex(const Setting& setting, Review& review) {
  if (contains(setting.text, "\\d")) {
    review.warn(setting.line, "bad-regex", "\\d is a plain d in a POSIX regex", "write [0-9]");
  }
  if (contains(setting.text, "\xC2\xA0")) {
    review.warn(
        setting.line, "regex-misses",
        fmt::format("<{}> holds a no-break space, which no host's text has", setting.tag->name),
        "write a plain space");
  }
  const auto* const field = std::ranges::find(searched_fields, setting.tag->name,
                                              [](const Field& each) { return each.tag.text; });
  if (field == searched_fields.end()) return;
  const auto [entry, is_new] = review.file.regexes.try_emplace({setting.tag, setting.regex.get()});
  if (is_new) entry->second = doubt_about(setting, *field);
  if (!entry->second) return;
  review.findings.push_back(*entry->second);
  review.findings.back().line = setting.line;
}

}  // namespace hostfit::engine
