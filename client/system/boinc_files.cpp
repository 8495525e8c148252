#include "system/boinc_files.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "formats/xml/gate.hpp"
#include "model/enum_names.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"
#include "system/boinc.hpp"
#include "system/rows.hpp"

namespace hostfit::client {
namespace {

constexpr std::size_t max_settings_bytes = std::size_t{1} << 20U;
/// A client with thousands of jobs keeps a state of some tens of megabytes.
constexpr std::size_t max_state_bytes = std::size_t{256} << 20U;

/// Goes through a file tag by tag. BOINC's client does the same, so it obeys much that is not
/// well-formed, and the doctor must see what it obeys.
class TagWalk {
 public:
  explicit TagWalk(std::string_view text) : scanner_(text), counted_(text.begin()) {}

  bool next() {
    const std::optional<xml::Tag> tag = scanner_.next();
    if (tag) tag_ = *tag;
    return tag.has_value();
  }
  [[nodiscard]] std::string_view name() const { return tag_.name; }
  [[nodiscard]] bool closes() const { return tag_.kind == xml::Tag::Kind::close; }
  [[nodiscard]] bool is_empty() const { return tag_.kind == xml::Tag::Kind::empty; }

  /// Nothing unless the next tag closes this one.
  [[nodiscard]] std::optional<std::string> value() const {
    xml::Scanner ahead = scanner_;
    const std::optional<xml::Tag> end = ahead.next();
    if (is_empty() || !end || end->kind != xml::Tag::Kind::close || end->name != name()) return {};
    return xml::value_of({scanner_.rest().begin(), end->whole.begin()});
  }

  /// Nothing for a value that BOINC's client refuses, such as "true".
  [[nodiscard]] std::optional<std::int64_t> number() const {
    const std::optional<std::string> text = value();
    if (!text) return std::nullopt;
    char* end = nullptr;
    const std::int64_t read = std::strtoll(text->c_str(), &end, 0);
    return *end == '\0' ? std::optional(read) : std::nullopt;
  }
  [[nodiscard]] std::optional<std::int64_t> flag() const { return is_empty() ? 1 : number(); }

  std::string line() {
    lines_ += std::count(counted_, tag_.whole.begin(), '\n');
    counted_ = tag_.whole.begin();
    return std::to_string(lines_);
  }

 private:
  xml::Scanner scanner_;
  xml::Tag tag_{};
  std::string_view::iterator counted_;
  std::ptrdiff_t lines_ = 1;
};

constexpr auto gpu_flags =
    std::to_array<std::string_view>({"no_gpus", "no_opencl", "use_all_gpus"});

std::vector<std::string_view> gpu_options() {
  std::vector<std::string_view> names(gpu_flags.begin(), gpu_flags.end());
  for (const GpuTag& tag : ignore_tags) names.push_back(tag.name);
  names.insert(names.end(), {"exclude_gpu", "exclusive_gpu_app"});
  return names;
}

class ConfigReader {
 public:
  explicit ConfigReader(std::string_view text) : walk_(text) {}

  /// Reads on from the tag after `<cc_config>`.
  std::string read() {
    walk_.next();
    add_row(answer_, "cc_config");
    while (walk_.next()) {
      if (walk_.name() == "cc_config" && walk_.closes() && !in_options_) {
        while (walk_.next()) note_lost_option(ConfigFaultKind::past_end);
        return answer_ + lists_;
      }
      if (walk_.name() == "options" && (walk_.closes() || !in_options_)) {
        in_options_ = !walk_.closes() && !walk_.is_empty();
        if (in_options_) start_options();
      } else if (!walk_.closes() && !read_element()) {
        return answer_ + lists_;
      }
    }
    add_row(
        answer_, "fault",
        {name_of(ConfigFaultKind::no_end), walk_.line(), in_options_ ? "options" : "cc_config"});
    return answer_ + lists_;
  }

 private:
  void add_fault(ConfigFaultKind kind, std::string_view meant = {}) {
    add_row(answer_, "fault", {name_of(kind), walk_.line(), walk_.name(), meant});
  }

  [[nodiscard]] bool is_at_option() const { return std::ranges::count(known_, walk_.name()) > 0; }

  void note_lost_option(ConfigFaultKind kind, std::string_view outer = {}) {
    if (is_at_option() && !walk_.closes()) add_fault(kind, outer);
  }

  void start_options() {
    add_row(answer_, "options");
    if (!lists_.empty()) add_fault(ConfigFaultKind::second_options);
    lists_.clear();
  }

  /// False if the element never ends, so that BOINC reads nothing after it.
  bool read_element() {
    const std::string_view name = walk_.name();
    const std::string line = walk_.line();
    const std::size_t before = answer_.size();
    const bool is_exclusion = name == "exclude_gpu" && in_options_;
    if (!is_exclusion) read_start_tag();
    if (is_exclusion ? read_exclusion() : pass_over_content()) return true;
    answer_.resize(before);
    add_row(answer_, "fault", {name_of(ConfigFaultKind::unclosed), line, name});
    return false;
  }

  void read_start_tag() {
    const std::string_view name = walk_.name();
    if (!is_at_option()) {
      // BOINC's own <exclusive_app> is as near as a slip.
      const std::string_view meant = nearest_word(to_lower(name), known_);
      if (!meant.empty() && name != "exclusive_app" && name != "ncpus") {
        add_fault(ConfigFaultKind::misspelt, meant);
      }
    } else if (!in_options_) {
      add_fault(ConfigFaultKind::misplaced);
    } else if (name == "exclusive_gpu_app") {
      add_row(lists_, name);
    } else {
      read_number();
    }
  }

  /// BOINC seeks the end of each element inside this one in turn, and heeds no other end tag.
  bool pass_over_content() {
    if (walk_.is_empty()) return true;
    std::vector<std::string_view> open{walk_.name()};
    while (!open.empty() && walk_.next()) {
      note_lost_option(ConfigFaultKind::enclosed, open.front());
      if (!walk_.closes() && !walk_.is_empty()) open.push_back(walk_.name());
      if (walk_.closes() && walk_.name() == open.back()) open.pop_back();
    }
    return open.empty();
  }

  void read_number() {
    const bool is_flag = std::ranges::count(gpu_flags, walk_.name()) > 0;
    const std::optional<std::int64_t> number = is_flag ? walk_.flag() : walk_.number();
    if (!number) return add_fault(ConfigFaultKind::bad_value);
    add_row(is_flag ? answer_ : lists_, walk_.name(), {std::to_string(*number), walk_.line()});
  }

  bool read_exclusion() {
    const std::string line = walk_.line();
    std::string url;
    std::string type;
    std::string number;
    std::string app;
    for (bool ended = walk_.is_empty(); !ended;) {
      if (!walk_.next()) return false;
      ended = walk_.closes() && walk_.name() == "exclude_gpu";
      if (walk_.closes()) continue;
      note_lost_option(ConfigFaultKind::enclosed, "exclude_gpu");
      const std::string value = walk_.value().value_or("");
      if (walk_.name() == "url") url = value.empty() ? value : canonical_project_url(value);
      if (walk_.name() == "type") type = value;
      if (walk_.name() == "device_num") number = std::to_string(walk_.number().value_or(-1));
      if (walk_.name() == "app" && !value.empty()) app = std::string(app_name_start) + value;
    }
    if (url.empty()) {
      add_row(answer_, "fault", {name_of(ConfigFaultKind::no_url), line, "exclude_gpu"});
    } else {
      add_row(answer_, "exclude_gpu", {line, type, number, app, url});
    }
    return true;
  }

  TagWalk walk_;
  std::vector<std::string_view> known_ = gpu_options();
  bool in_options_ = false;
  std::string answer_;
  std::string lists_;  ///< The rows that a further `<options>` would take back.
};

bool has_end_tag_in_comment(std::string_view text) {
  for (std::size_t at = text.find("<!--"); at != std::string_view::npos; at = text.find("<!--")) {
    const std::string_view comment = text.substr(0, text.find("-->", at)).substr(at);
    if (contains(comment, "</options>") || contains(comment, "</cc_config>")) return true;
    text.remove_prefix(at + comment.size());
  }
  return false;
}

std::string digest_of_config(std::string_view text) {
  std::string answer;
  if (trim(text).empty()) return answer;
  TagWalk first(text);
  if (without_bom(text) != text || text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    add_row(answer, "fault", {name_of(ConfigFaultKind::byte_order_mark), "1"});
  } else if (!trim(text).starts_with('<') || !first.next() || first.name() != "cc_config") {
    add_row(answer, "fault", {name_of(ConfigFaultKind::no_start), "1"});
  } else {
    answer = ConfigReader(text).read();
    if (has_end_tag_in_comment(text)) add_row(answer, "commented_end");
  }
  return answer;
}

constexpr auto coprocessor_tags = std::to_array<GpuTag>({
    {"coproc_cuda", Vendor::nvidia},
    {"coproc_ati", Vendor::amd},
    {"coproc_intel_gpu", Vendor::intel},
});

/// A project's facts follow its row "master_url".
std::string digest_of_state(std::string_view text) {
  std::string answer;
  std::optional<Vendor> vendor;
  bool in_project = false;
  for (TagWalk walk(text); walk.next();) {
    const std::string_view name = walk.name();
    const auto coprocessor = std::ranges::find(coprocessor_tags, name, &GpuTag::name);
    if (coprocessor != coprocessor_tags.end()) {
      vendor = walk.closes() ? std::nullopt : std::optional(coprocessor->vendor);
    }
    if (name == "project") in_project = !walk.closes();
    if (walk.closes()) continue;
    if (name == "count" && vendor) {
      add_row(answer, "gpus", {name_of(*vendor), walk.value().value_or("")});
    } else if (name == "user_run_request" || name == "user_gpu_request" ||
               (in_project && name.starts_with("no_rsc_"))) {
      add_row(answer, name, {walk.value().value_or("")});
    } else if (in_project && name == "master_url") {
      add_row(answer, name, {canonical_project_url(walk.value().value_or(""))});
    } else if (in_project && contains_word("suspended_via_gui dont_request_more_work", name)) {
      add_row(answer, name);
    }
  }
  return answer;
}

std::string digest_of_preferences(std::string_view text) {
  std::string answer;
  // Which of several venues holds is the project's to say.
  if (contains(text, "<venue")) return answer;
  for (TagWalk walk(text); walk.next();) {
    if (walk.name() != "run_gpu_if_user_active" || walk.closes()) continue;
    add_row(answer, walk.name(), {std::to_string(walk.flag().value_or(0))});
  }
  return answer;
}

std::string whole_text(std::string_view text) { return std::string(text); }

std::optional<std::string> digest_of_file(const std::filesystem::path& file,
                                          std::string (*digest)(std::string_view),
                                          std::size_t max_bytes = max_settings_bytes) {
  std::error_code error;
  const std::filesystem::file_type type = std::filesystem::status(file, error).type();
  if (type == std::filesystem::file_type::not_found) return std::nullopt;
  if (type != std::filesystem::file_type::regular) return std::string(unreadable_answer);
  try {
    return digest(read_file(file, max_bytes));
  } catch (const InputError&) {
    return std::string(unreadable_answer);
  }
}

std::optional<std::string> folder_of_own_job() {
  std::error_code error;
  const std::filesystem::path slots = std::filesystem::current_path(error).parent_path();
  if (slots.filename() != "slots") return std::nullopt;
  return slots.parent_path().string();
}

}  // namespace

std::string canonical_project_url(std::string_view url) {
  const std::size_t scheme = url.find("://");
  const std::string lower = to_lower(url.substr(scheme == std::string_view::npos ? 0 : scheme + 3));
  std::string canonical(project_url_start);
  for (const std::string_view part :
       split(std::string_view(lower).substr(lower.starts_with("www.") ? 4 : 0), '/')) {
    if (!part.empty()) canonical.append(part).append("/");
  }
  return canonical;
}

std::optional<std::string> ask_boinc_folder(const std::filesystem::path& root,
                                            std::string_view verb, const std::string& folder) {
  if (verb == "boinc-job") return folder_of_own_job();
  const std::filesystem::path place = root == "/" ? folder : root.string() + folder;
  if (verb == "boinc-config") return digest_of_file(place / "cc_config.xml", digest_of_config);
  if (verb == "boinc-coprocs") return digest_of_file(place / "coproc_info.xml", whole_text);
  if (verb == "boinc-state") {
    return digest_of_file(place / "client_state.xml", digest_of_state, max_state_bytes);
  }
  if (verb != "boinc-prefs") return std::nullopt;
  std::string answer;
  for (const char* name : {"global_prefs.xml", "global_prefs_override.xml"}) {
    answer += digest_of_file(place / name, digest_of_preferences).value_or("");
  }
  return answer;
}

}  // namespace hostfit::client
