#include "formats/host_limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <type_traits>
#include <utility>

#include "formats/host_fields.hpp"
#include "hostfit/common/host_io.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit {
namespace {

struct TextRule {
  std::size_t most_bytes;
  bool is_message = false;
};

/// Goes by the keys of host_fields.hpp, so a new field has a limit as soon as it is listed.
constexpr TextRule text_rule_for(std::string_view key) {
  if (key == "features" || key == "extensions") return {max_long_text_bytes};
  if (key == "build_log") return {max_log_bytes, true};
  return {max_text_bytes, key == "error" || key == "detail" || key == "remarks" ||
                              key == "message" || key == "advice"};
}

constexpr std::size_t most_entries_for(std::string_view key) {
  return key == "opencl" ? max_drivers_of_gpu : max_host_devices;
}

/// A log's first lines hold the first error, and its last lines the outcome.
void cut_out_middle(std::string& text, std::size_t most_bytes) {
  constexpr std::string_view gap = " [...] ";
  if (text.size() <= most_bytes) return;
  const std::size_t half = (most_bytes - gap.size()) / 2;
  text = fmt::format("{}{}{}", utf8_prefix(text, half), gap, utf8_suffix(text, half));
}

/// Returns the size that a reader of JSON will find, where a byte that is not UTF-8 is U+FFFD.
std::size_t cut_for_json(std::string& text, std::size_t most_bytes) {
  constexpr std::size_t replacement_bytes = 3;
  std::size_t kept = 0;
  std::size_t written = 0;
  while (kept < text.size()) {
    const std::size_t length = utf8_length(std::string_view(text).substr(kept));
    const std::size_t cost = length == 0 ? replacement_bytes : length;
    if (written + cost > most_bytes) break;
    written += cost;
    kept += std::max<std::size_t>(length, 1);
  }
  text.resize(kept);
  return written;
}

/// Where a text came from, for the message that refuses it.
struct Provenance {
  std::string_view source;
  std::string_view file;

  [[noreturn]] void fail(std::string message, int line = 0) const {
    throw InputError({std::string(file), line, std::move(message)});
  }

  void check(std::string_view key, std::string_view text, std::size_t most_bytes) const {
    if (text.size() <= most_bytes) return;
    fail(fmt::format("a text for \"{}\" has {} bytes, which is more than the limit of {}", key,
                     with_commas(text.size()), with_commas(most_bytes)),
         line_of(text));
  }

  [[nodiscard]] int line_of(std::string_view text) const {
    constexpr std::size_t enough_to_know_it = 128;
    const std::size_t at = source.find(text.substr(0, enough_to_know_it));
    if (at == std::string_view::npos) return 0;
    return 1 + static_cast<int>(std::ranges::count(source.substr(0, at), '\n'));
  }
};

/// Visits every text and list of a host. Without a provenance, it cuts what it would refuse.
class Limiter {
 public:
  explicit Limiter(const Provenance* provenance) : provenance_(provenance) {}

  void limit(Host& host) {
    if (host.remarks.size() > max_host_devices) host.remarks.resize(max_host_devices);
    visit("host", host);
    if (message_bytes_ <= max_all_messages_bytes) return;
    for (std::string* message : messages_) {
      cut_out_middle(*message, max_all_messages_bytes / messages_.size());
    }
  }

 private:
  void visit(std::string_view key, std::string& text) {
    if (text.empty()) return;
    const TextRule rule = text_rule_for(key);
    if (rule.is_message) {
      cut_out_middle(text, rule.most_bytes);
      messages_.push_back(&text);
      message_bytes_ += text.size();
      return;
    }
    const std::size_t room = std::min(rule.most_bytes, max_all_texts_bytes - text_bytes_);
    if (provenance_ == nullptr) {
      text_bytes_ += cut_for_json(text, room);
    } else if (text.size() > room) {
      provenance_->check(key, text, rule.most_bytes);
      provenance_->fail("the host's texts together are larger than the limit of " +
                        to_string(Bytes{max_all_texts_bytes}));
    } else {
      text_bytes_ += text.size();
    }
    make_spaces_plain(text);
  }

  template <class T>
  void visit(std::string_view key, std::vector<T>& list) {
    const std::size_t room = std::min(most_entries_for(key), max_all_entries - entries_);
    if (list.size() > room && provenance_ != nullptr && key != "remarks") {
      provenance_->fail(list.size() > most_entries_for(key)
                            ? fmt::format("a list for \"{}\" has more entries than the limit of {}",
                                          key, most_entries_for(key))
                            : "the host's lists together have more entries than the limit of " +
                                  with_commas(max_all_entries));
    }
    if (list.size() > room) list.resize(room);
    entries_ += list.size();
    for (T& entry : list) visit(key, entry);
  }

  template <class T>
  void visit(std::string_view key, std::optional<T>& value) {
    if (value) visit(key, *value);
  }

  template <class T>
  void visit(std::string_view /*key*/, T& value) {
    if constexpr (Record<T>) {
      visit_fields(value, [this](std::string_view key, auto& field) { this->visit(key, field); });
    } else {
      static_assert(std::is_trivially_copyable_v<T>, "a field that can grow needs a limit");
    }
  }

  const Provenance* provenance_;
  std::size_t text_bytes_ = 0;
  std::size_t entries_ = 0;
  std::size_t message_bytes_ = 0;
  std::vector<std::string*> messages_;
};

bool has_overlong_name(const ReportedResult& result) {
  return std::max({result.name.size(), result.platform.size(), result.plan_class.size()}) >
         max_text_bytes;
}

}  // namespace

void hold_to_limits(Host& host, std::string_view source, std::string_view file) {
  const Provenance provenance{source, file};
  Limiter(&provenance).limit(host);
}

void hold_to_limits(SchedulerRequest& request, std::string_view source, std::string_view file,
                    std::vector<Diagnostic>* notes) {
  const Provenance provenance{source, file};
  Limiter(&provenance).limit(request.host);
  provenance.check("authenticator", request.authenticator, max_text_bytes);
  provenance.check("host_cpid", request.host_cpid, max_text_bytes);
  provenance.check("cross_project_id", request.cross_project_id, max_text_bytes);
  provenance.check("code_sign_key", request.code_sign_key, max_long_text_bytes);
  // There is one entry for the CPU, and at most one for each GPU.
  for (WorkRequest& work : request.work) {
    provenance.check("type", work.resource, max_text_bytes);
    make_spaces_plain(work.resource);
  }

  const std::size_t left_out =
      std::erase_if(request.results, has_overlong_name) +
      std::erase_if(request.unfinished_results,
                    [](const std::string& name) { return name.size() > max_text_bytes; });
  if (left_out > 0 && notes != nullptr) {
    notes->push_back({std::string(file), 0,
                      fmt::format("left out {} with a name past the limit of {} bytes",
                                  counted(left_out, "result"), with_commas(max_text_bytes))});
  }
  for (ReportedResult& result : request.results) {
    cut_out_middle(result.stderr_out, max_job_output_bytes);
  }
}

void cut_to_limits(Host& host) { Limiter(nullptr).limit(host); }

}  // namespace hostfit
