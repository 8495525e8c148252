#include "hostfit/common/host_io.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "formats/boinc_reader.hpp"
#include "formats/boinc_text/boinc_text.hpp"
#include "formats/boinc_text/log_entries.hpp"
#include "formats/clinfo/clinfo.hpp"
#include "formats/coproc_info.hpp"
#include "formats/host_json.hpp"
#include "formats/host_limits.hpp"
#include "formats/pasted_text.hpp"
#include "model/disclosure.hpp"
#include "model/platforms.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace {

/// Empty and binary files are left to the XML gate, which has words for them.
bool is_other_text(std::string_view start) {
  return !start.empty() && !start.starts_with('<') &&
         start.substr(0, 8).find('\0') == std::string_view::npos;
}

/// What is copied from an issue or a chat often keeps Markdown's fences. Lines keep their numbers.
std::string_view without_fences(std::string_view text) {
  constexpr std::string_view fence = "```";
  const std::string_view inner = trim(text);
  if (!text.starts_with(fence) || !inner.ends_with("\n```")) return text;
  const std::size_t first_line_end = inner.find('\n');
  return inner.substr(first_line_end, inner.size() - fence.size() - first_line_end);
}

/// A pasted file often has a shell's prompt or a sentence around it. Lines keep their numbers.
std::string part_of_paste(std::string_view text, std::size_t start, std::size_t end) {
  const auto lines = static_cast<std::size_t>(std::ranges::count(text.substr(0, start), '\n'));
  return std::string(lines, '\n').append(text.substr(0, end).substr(start));
}

/// A capture holds coproc_info.xml, and must not pass for that file.
std::string json_within(std::string_view text) {
  if (!contains(text, "\"hostfit_capture\"") && !contains(text, "\"opencl_cpu_prop\"")) return {};
  const std::size_t start = contains(text, "\n{") ? text.find("\n{") + 1 : text.find('{');
  if (start == std::string_view::npos) return {};
  const std::size_t last = text.rfind('}');
  return part_of_paste(text, start, last < text.size() && last > start ? last + 1 : text.size());
}

std::string xml_within(std::string_view text) {
  // The outer elements come first.
  for (const std::string root : {"client_state", "scheduler_request", "host_info", "coprocs"}) {
    const std::size_t start = text.find('<' + root + '>');
    const std::string closing = "</" + root + '>';
    if (start == std::string_view::npos) {
      // What is left of an element that lost its start is not the whole host.
      if (contains(text, closing)) break;
      continue;
    }
    const std::size_t end = text.find(closing, start);
    return part_of_paste(text, start, end == std::string_view::npos ? end : end + closing.size());
  }
  return {};
}

Host host_of_coproc_info(std::string_view text, std::string_view file) {
  CoprocInfo info = read_coproc_info(text, file);
  for (const std::string& warning : info.warnings) {
    info.host.remarks.push_back("BOINC's search for GPUs said: " + disclosed_text(warning));
  }
  return std::move(info.host);
}

Host read_any_format(std::string_view text, std::string_view file, std::vector<Diagnostic>* notes,
                     JsonHostReader read_json) {
  const std::string_view start = trim_padding(text);
  if (clinfo::is_output(start)) return clinfo::read_host(text, file, notes);
  if (start.starts_with('{')) return read_json(text, file);
  std::string inner;
  if (!starts_as_xml(start)) {
    if (const std::string json = json_within(text); !json.empty()) return read_json(json, file);
    // boinccmd prints some of the log's lines too. Where both were pasted, the log says more.
    if (!contains(text, boinc_text::start_words)) {
      if (std::optional<Host> host = boinc_text::read_boinccmd(text, file)) return *host;
    }
    if (std::optional<Host> host = boinc_text::read_event_log(text, file, notes)) return *host;
    inner = xml_within(text);
    if (!inner.empty()) text = inner;
  }
  const xml::Document document(text, file);
  // No word of the text is quoted, as a file that was picked by mistake may hold a password.
  if (inner.empty() && is_other_text(start)) {
    document.fail(start,
                  "does not describe a computer; use the first lines of BOINC's event log, one of "
                  "its files client_state.xml, sched_request_*.xml and coproc_info.xml, or the "
                  "whole output of `boinccmd --get_host_info`, `clinfo` or "
                  "`hostfit detect --format json`");
  }
  const xml::Block root = xml::root_of(document);
  if (root.name == "coprocs") return host_of_coproc_info(text, file);
  return boinc::read_message(document, root, notes).host;
}

}  // namespace

Host read_host(std::string_view text, std::string_view file, std::vector<Diagnostic>* notes) {
  return read_host(text, file, notes, read_host_json);
}

Host read_host(std::string_view text, std::string_view file, std::vector<Diagnostic>* notes,
               JsonHostReader read_json) {
  if (text.size() > max_host_bytes) {
    const Bytes limit{max_host_bytes};
    throw InputError({std::string(file), 0, "is larger than the limit of " + to_string(limit)});
  }
  const DecodedText decoded(text, file);
  Host host = read_any_format(without_fences(decoded.view()), file, notes, read_json);
  hold_to_limits(host, decoded.view(), file);
  // The readers of pasted output have inferred all that it shows.
  const bool is_pasted = host.source == Source::clinfo || host.whole_lists;
  if (host.platforms.empty() && !is_pasted) host.platforms = infer_platforms(host);
  return host;
}

Host read_host_file(const std::string& path, std::vector<Diagnostic>* notes) {
  return read_host(read_file(path, max_host_bytes), path == "-" ? "standard input" : path, notes);
}

}  // namespace hostfit
