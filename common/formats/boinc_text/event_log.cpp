#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

#include "formats/boinc_text/boinc_text.hpp"
#include "formats/boinc_text/descriptions.hpp"
#include "formats/boinc_text/log_entries.hpp"
#include "formats/numbered_cards.hpp"
#include "model/platforms.hpp"
#include "support/text.hpp"

namespace hostfit::boinc_text {
namespace {

/// An entry, split at the words by which it is known.
struct Message {
  std::string_view before;
  std::string_view value;
  const LogEntry& entry;
};

/// Lines that the client prints together. They are all there if the paste has no gap between a
/// line that comes before them and one that comes after.
class Passage {
 public:
  void open() {
    if (!has_lines_) is_intact_ = true;
  }
  void add_line() { has_lines_ = true; }
  void lose_lines() { is_intact_ = false; }
  void close() {
    if (has_lines_ && !is_whole_.has_value()) is_whole_ = is_intact_;
  }
  [[nodiscard]] bool is_whole() const { return is_whole_ == true; }

 private:
  bool is_intact_ = false;
  bool has_lines_ = false;
  std::optional<bool> is_whole_;
};

struct StartUp {
  Host host{.source = Source::event_log};
  std::string build;
  std::vector<std::string> added_platforms;
  std::vector<std::string> disallowed_distros;
  Passage devices;
  Passage virtualisation;
  bool has_all_features = false;
  bool found_no_gpus = false;
  bool has_old_card_lines = false;  ///< In the words of a client that knew only some makers.
  bool is_past_limits_in_use = false;

  /// A client whose first line is missing is taken to be a recent one.
  [[nodiscard]] bool is_at_least(const Version& version) const {
    return host.client.version.value_or(version) >= version;
  }
};

std::string_view first_word(std::string_view text) { return text.substr(0, text.find(' ')); }

std::string_view last_word(std::string_view text) {
  text = trim(text);
  return text.substr(text.find_last_of(" \t|]") + 1);
}

void precede_devices(const Message& /*message*/, StartUp& log) { log.devices.open(); }
void follow_devices(const Message& /*message*/, StartUp& log) { log.devices.close(); }

void follow_machine(const Message& /*message*/, StartUp& log) {
  log.devices.close();
  log.virtualisation.close();
}

void read_start(const Message& message, StartUp& log) {
  const std::vector<std::string_view> words = split_words(message.value);
  if (words.size() < 2 && message.entry.is_cut) return;
  log.host.client.version = Version::parse(first_word(message.value));
  if (words.size() < 3 || words[1] != "for") return;
  if (!message.entry.is_cut || std::ranges::count(well_known_platforms(), words[2]) > 0) {
    log.build = words[2];
  }
}

void read_service_mode(const Message& message, StartUp& log) {
  log.devices.open();
  if (!contains(message.value, "GPU computing disabled")) return;
  log.host.remarks.emplace_back("BOINC runs as a Windows service, and so cannot use any GPU");
}

/// "8 GenuineIntel MODEL", or "6.00 MB cache". Some ARM machines have an empty vendor.
void read_processor(const Message& message, StartUp& log) {
  log.devices.close();
  Cpu& cpu = log.host.cpu;
  if (message.value.ends_with("B cache")) {
    cpu.cache = leading_size(message.value);
    return;
  }
  const std::size_t space = message.value.find(' ');
  const std::optional<std::uint32_t> count = leading_count(message.value);
  if (!count || space == std::string_view::npos) return;
  cpu.count = count;
  const std::string_view rest = message.value.substr(space + 1);
  const std::string_view vendor = rest.starts_with('[') ? "" : first_word(rest);
  if (!message.entry.is_cut || vendor.size() < rest.size()) cpu.vendor = vendor;
  if (!message.entry.is_cut) cpu.model = trim(rest.substr(vendor.size()));
}

void read_features(const Message& message, StartUp& log) {
  // The client shortens every message to 1,023 bytes, and version 6 keeps 255 of the list.
  const std::size_t size = message.value.size();
  const bool is_cut = message.entry.is_cut || (size >= 1000 && size <= 1003) ||
                      (size >= 253 && size <= 255 && !log.is_at_least(Version::of(7)));
  const std::size_t end = is_cut ? message.value.rfind(' ') + 1 : size;
  log.host.cpu.features = trim(message.value.substr(0, end));
  log.has_all_features = !is_cut && !message.entry.is_rejoined && size > 0;
}

/// "NAME: VERSION", or on a Mac "Mac OS X 13.4 (Darwin 22.5.0)". WSL's distros have neither form.
void read_system(const Message& message, StartUp& log) {
  constexpr std::string_view darwin = "(Darwin ";
  std::string_view name = message.value.substr(0, message.value.find(": "));
  std::string_view version = message.value.substr(std::min(name.size() + 1, message.value.size()));
  if (const std::size_t at = message.value.find(darwin); at != std::string_view::npos) {
    name = boinc_word_for(Os::macos);
    version = message.value.substr(at + darwin.size());
    version = version.substr(0, version.find(')'));
  }
  if (version.empty() || last_word(message.before) == "-") return;
  if (!message.entry.is_stamped && os_named(name) == Os::unknown) return;
  log.host.os_name = name;
  if (!message.entry.is_cut) log.host.os_version = trim(version);
}

template <std::optional<Bytes> Host::* first, std::optional<Bytes> Host::* second>
void read_two_sizes(const Message& message, StartUp& log) {
  const std::vector<std::string_view> pieces = split(message.value, ',');
  if (!contains(message.value, "B ") || !leading_size(message.value)) return;
  log.host.*first = leading_size(message.value);
  if (pieces.size() > 1) log.host.*second = leading_size(pieces[1]);
}

/// Clients up to 7.0 list their GPUs after this line, and later ones before the processor.
void read_time_zone(const Message& /*message*/, StartUp& log) {
  log.devices.close();
  log.devices.open();
  log.virtualisation.open();
  log.virtualisation.add_line();
}

void note_device_line(StartUp& log) {
  log.devices.add_line();
  log.virtualisation.close();
}

template <Vendor vendor>
void read_native_card(const Message& message, StartUp& log) {
  std::optional<CardLine> line = split_card_line(message.value);
  if (!line && message.entry.is_cut) log.devices.lose_lines();
  if (!line || (!has_figures(*line) && !message.entry.is_cut)) return;
  note_device_line(log);
  line->vendor = vendor;
  add_native_line(log.host, *line);
}

void read_opencl_card(const Message& message, StartUp& log) {
  const std::optional<CardLine> line = split_card_line(message.value);
  if (!line && message.entry.is_cut) log.devices.lose_lines();
  if (!line || line->type.empty() || (!has_figures(*line) && !message.entry.is_cut)) return;
  note_device_line(log);
  add_opencl_line(log.host, *line);
}

/// Clients 6.4 and 6.6 give their cards no number.
void read_unnumbered_card(const Message& message, StartUp& log) {
  const std::size_t colon = message.value.find(": ");
  if (colon == std::string_view::npos) return;
  const CardLine line{.vendor = Vendor::nvidia,
                      .number = static_cast<std::uint32_t>(log.host.gpus.size()),
                      .unused = contains(message.value.substr(0, colon), "not used"),
                      .description = message.value.substr(colon + 1)};
  if (!has_figures(line)) return;
  log.has_old_card_lines = true;
  add_native_line(log.host, line);
}

/// "GeForce 9800 GT (2)", from clients 6.2 and 6.4, which know only CUDA.
void read_counted_cards(const Message& message, StartUp& log) {
  const std::size_t bracket = message.value.rfind(" (");
  if (bracket == std::string_view::npos || !message.value.ends_with(')')) return;
  const std::string_view inside = message.value.substr(bracket + 2);
  const std::optional<std::uint32_t> count = leading_count(inside.substr(0, inside.size() - 1));
  if (!count) return;
  log.has_old_card_lines = true;
  log.host.gpus.push_back({.vendor = Vendor::nvidia,
                           .name = std::string(message.value.substr(0, bracket)),
                           .count = *count,
                           .cuda = CudaFacts{.usable = true}});
}

void read_cpu_driver(const Message& message, StartUp& log) {
  if (!add_cpu_driver_line(log.host, message.value)) log.devices.lose_lines();
}

void read_no_gpus(const Message& /*message*/, StartUp& log) {
  log.found_no_gpus = true;
  note_device_line(log);
  log.devices.close();
}

void read_virtualbox(const Message& message, StartUp& log) {
  log.host.virtualbox_version = message.value;
}

/// "24.0.7 (podman)" where the label is Docker's for either engine, or else just the version.
template <ContainerEngine engine>
void read_container_engine(const Message& message, StartUp& log) {
  log.host.docker_version = first_word(message.value);
  log.host.container_engine =
      contains_any_case(message.value, "podman") ? ContainerEngine::podman : engine;
}

void read_distro(const Message& message, StartUp& log) {
  log.host.wsl.push_back({.name = std::string(last_word(message.before))});
}

void read_unnamed_distro(const Message& /*message*/, StartUp& log) { log.host.wsl.emplace_back(); }

template <std::string WslDistro::* version>
void read_version_in_distro(const Message& message, StartUp& log) {
  if (!log.host.wsl.empty()) log.host.wsl.back().*version = first_word(message.value);
}

void read_own_distro(const Message& message, StartUp& log) {
  if (!log.host.wsl.empty()) log.host.wsl.back().version = leading_count(message.value);
}

void read_gpu_in_distro(const Message& message, StartUp& log) {
  if (log.host.wsl.empty()) return;
  const std::string_view name = message.value.substr(0, message.value.find(','));
  const std::string_view interfaces = message.value.substr(name.size());
  log.host.wsl.back().gpus.push_back(
      {std::string(name), contains(interfaces, "CUDA"), contains(interfaces, "OpenCL")});
}

void read_setting(const Message& message, StartUp& log) {
  follow_machine(message, log);
  const std::string_view setting = message.value;
  BoincClient& client = log.host.client;
  if (setting.starts_with("alternate platform: "))
    log.added_platforms.emplace_back(last_word(setting));
  if (setting.starts_with("disallowed WSL distro: ")) {
    log.disallowed_distros.emplace_back(last_word(setting));
  }
  // The line names its project only by a title, so nothing shows whether it is the one that asks.
  constexpr std::string_view exclusion = "excluded GPU.";
  constexpr std::size_t most_remarks = 16;
  if (setting.starts_with(exclusion) && log.host.remarks.size() < most_remarks) {
    log.host.remarks.push_back("<exclude_gpu> in cc_config.xml keeps a project off a GPU. " +
                               std::string(trim(setting.substr(exclusion.size()))));
  }
  if (!setting.starts_with("don't use ")) return;
  if (setting.ends_with("Docker")) client.dont_use_docker = true;
  if (setting.ends_with("Windows Subsystem for Linux")) client.dont_use_wsl = true;
  if (setting.ends_with("coprocessors")) {
    log.host.remarks.emplace_back("<no_gpus> in cc_config.xml keeps BOINC from looking for GPUs");
  }
}

/// The client prints its preferences again whenever they change.
void start_preferences(const Message& message, StartUp& log) {
  follow_machine(message, log);
  log.host.preferences = {};
  log.is_past_limits_in_use = false;
}

void start_idle_limits(const Message& /*message*/, StartUp& log) {
  log.is_past_limits_in_use = true;
}

void read_cpu_limit(const Message& message, StartUp& log) {
  const std::optional<std::uint32_t> used = leading_count(message.value);
  const std::optional<std::uint32_t> all = log.host.cpu.count;
  if (!used || !all || *used >= *all || log.is_past_limits_in_use) return;
  // Rounded up, so that the same count follows from it.
  log.host.preferences.max_ncpus_pct = std::ceil(1e4 * *used / *all) / 100;
}

/// " when active: 1912.43MB", " when idle: 3442.37MB", or ": 7.8 GB" under a heading.
void read_memory_limit(const Message& message, StartUp& log) {
  const std::optional<Bytes> size = leading_size(message.value.substr(message.value.find(':') + 1));
  if (!size || !log.host.memory) return;
  Preferences& limits = log.host.preferences;
  const bool is_idle = log.is_past_limits_in_use || contains(message.value, "idle");
  (is_idle ? limits.ram_max_used_idle_pct : limits.ram_max_used_busy_pct) =
      std::round(100 * (*size / *log.host.memory));
}

void read_whetstone(const Message& message, StartUp& log) {
  if (const auto mips = leading_count(last_word(message.before)))
    log.host.cpu.fpops = Flops{1e6 * *mips};
}

void read_dhrystone(const Message& message, StartUp& log) {
  if (const auto mips = leading_count(last_word(message.before))) log.host.cpu.iops = 1e6 * *mips;
}

enum class IfCut : std::uint8_t { read, skip };

struct MessageKind {
  std::string_view words;
  void (*read)(const Message&, StartUp&);
  IfCut if_cut = IfCut::read;
  bool may_follow_text = false;  ///< Its words stand inside the message, and not at its start.
};

constexpr auto message_kinds = std::to_array<MessageKind>({
    {start_words, read_start},
    {"log flags:", precede_devices},
    {"Libraries:", precede_devices},
    {"cURL libraries:", precede_devices},
    {"Data directory:", precede_devices},
    {"Running as a daemon", read_service_mode},
    {"CUDA: NVIDIA GPU ", read_native_card<Vendor::nvidia>},
    {"NVIDIA GPU ", read_native_card<Vendor::nvidia>},
    {"CAL: ATI GPU ", read_native_card<Vendor::amd>},
    {"ATI GPU ", read_native_card<Vendor::amd>},
    {"OpenCL: ", read_opencl_card},
    {"OpenCL CPU: ", read_cpu_driver},
    {"CUDA device", read_unnumbered_card},
    {"Coprocessor: ", read_counted_cards},
    {"No usable GPUs found", read_no_gpus},
    {"Host name:", follow_devices},
    {"Computer name:", follow_devices},
    {"Processor: ", read_processor},
    {"Processor features:", read_features},
    {"OS: ", read_system},
    {"Memory: ", read_two_sizes<&Host::memory, &Host::swap>},
    {"Disk: ", read_two_sizes<&Host::disk_total, &Host::disk_free>},
    {"Local time is UTC", read_time_zone},
    {"WSL detected:", read_unnamed_distro},
    {"(WSL ", read_distro, IfCut::read, true},
    {"libc version: ", read_version_in_distro<&WslDistro::libc_version>, IfCut::skip},
    {"Docker version ", read_version_in_distro<&WslDistro::docker_version>, IfCut::skip},
    {"Podman version ", read_version_in_distro<&WslDistro::docker_version>, IfCut::skip},
    {"podman version ", read_version_in_distro<&WslDistro::docker_version>, IfCut::skip},
    {"BOINC WSL distro version ", read_own_distro, IfCut::skip},
    {"Usable GPU: ", read_gpu_in_distro, IfCut::skip},
    {"VirtualBox version: ", read_virtualbox, IfCut::skip},
    {"Docker: version ", read_container_engine<ContainerEngine::docker>, IfCut::skip},
    {"Podman: version ", read_container_engine<ContainerEngine::podman>, IfCut::skip},
    {"podman: version ", read_container_engine<ContainerEngine::podman>, IfCut::skip},
    {"Config: ", read_setting, IfCut::skip},
    {"URL http", follow_machine},
    {"General prefs:", follow_machine},
    {"No general preferences", follow_machine},
    {"Reading preferences", follow_machine},
    {"Setting up project", follow_machine},
    {"Preferences:", start_preferences},
    {"Computing preferences:", start_preferences},
    {"When computer is not in use", start_idle_limits},
    {"max CPUs used: ", read_cpu_limit, IfCut::skip},
    {"max memory usage", read_memory_limit},
    {"floating point MIPS (Whetstone)", read_whetstone, IfCut::read, true},
    {"integer MIPS (Dhrystone)", read_dhrystone, IfCut::read, true},
});

struct Match {
  const MessageKind* kind = nullptr;
  std::size_t at = std::string_view::npos;
};

/// Times and project names are written in too many ways to read, so the message is taken to start
/// at the first known words. A line without a time must start with them.
Match find_kind(const LogEntry& entry) {
  const std::string_view head = std::string_view(entry.text).substr(0, 256);
  Match first;
  for (const MessageKind& kind : message_kinds) {
    const std::size_t at = head.find(kind.words);
    if (at >= first.at || (at > 0 && !contains(" \t|]", head.substr(at - 1, 1)))) continue;
    const std::string_view before = trim(head.substr(0, at));
    if (entry.is_stamped || kind.may_follow_text || before.empty() || before == "-") {
      first = {&kind, at};
    }
  }
  return first;
}

bool is_known_entry(const LogEntry& entry) { return find_kind(entry).kind != nullptr; }

void read_entry(const LogEntry& entry, StartUp& log) {
  const auto [kind, at] = find_kind(entry);
  if (kind != nullptr && (!entry.is_cut || kind->if_cut == IfCut::read)) {
    const std::string_view text = entry.text;
    kind->read({text.substr(0, at), trim(text.substr(at + kind->words.size())), entry}, log);
  } else if (entry.is_cut) {
    log.devices.lose_lines();
    log.virtualisation.lose_lines();
  }
}

WholeLists whole_lists_of(const StartUp& log) {
  const bool has_devices = log.devices.is_whole() && !log.has_old_card_lines;
  return {.cpu_features = log.has_all_features,
          .gpus = log.found_no_gpus || (has_devices && log.is_at_least(Version::of(6, 10))),
          .other_devices = has_devices && log.is_at_least(Version::of(7, 2)),
          .virtualisation = log.virtualisation.is_whole() && log.is_at_least(Version::of(6, 12))};
}

Host finish_start_up(StartUp log) {
  Host& host = log.host;
  host.whole_lists = whole_lists_of(log);
  // Clients before 7.0 do not look for OpenCL.
  if (log.devices.is_whole() && log.is_at_least(Version::of(7))) {
    std::ranges::for_each(host.gpus, boinc::rule_out_unlisted_interfaces);
  }
  draw_conclusions(host, log.build);
  for (std::string& platform : log.added_platforms) {
    if (host.platforms.empty() || std::ranges::count(host.platforms, platform) > 0) continue;
    host.platforms.push_back(std::move(platform));
  }
  for (WslDistro& distro : host.wsl) {
    distro.disallowed = std::ranges::count(log.disallowed_distros, distro.name) > 0;
  }
  return std::move(host);
}

/// A sentence may also start with "Processor: " or "Memory: ", so those count only after a time.
bool is_event_log(const StartUp& log, bool has_stamps) {
  const Host& host = log.host;
  return host.client.version || !host.gpus.empty() || log.found_no_gpus ||
         !host.opencl_cpu_prop.empty() || !host.cpu.features.empty() ||
         contains(host.cpu.model, "[Family") ||
         (has_stamps && (host.cpu.count || host.memory || !host.os_name.empty()));
}

}  // namespace

std::optional<Host> read_event_log(std::string_view text, std::string_view file,
                                   std::vector<Diagnostic>* notes) {
  const std::vector<LogEntry> entries = entries_since_start(text, is_known_entry);
  StartUp log;
  for (const LogEntry& entry : entries) read_entry(entry, log);
  if (!is_event_log(log, std::ranges::any_of(entries, &LogEntry::is_stamped))) {
    if (!contains(text, " [---] ") && !contains(text, " |  | ")) return std::nullopt;
    throw InputError({std::string(file), 0,
                      "is a part of BOINC's event log that does not describe the computer; restart "
                      "BOINC, and use the lines from \"Starting BOINC client version\" on"});
  }
  Host host = finish_start_up(std::move(log));
  const bool is_partial = !host.whole_lists->gpus || !host.memory || host.os_name.empty();
  if (is_partial && notes != nullptr) {
    notes->push_back(
        {std::string(file), 0,
         "the log holds only a part of BOINC's start-up lines, so some facts are unknown"});
  }
  // Each says why BOINC keeps work from a GPU, which no verdict would show.
  for (const std::string& remark : host.remarks) {
    if (notes != nullptr) notes->push_back({std::string(file), 0, printable(remark)});
  }
  return host;
}

}  // namespace hostfit::boinc_text
