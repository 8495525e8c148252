#include "hostfit/common/host_io.hpp"

#include "formats/boinc_reader.hpp"
#include "formats/clinfo/clinfo.hpp"
#include "formats/host_json.hpp"
#include "formats/host_limits.hpp"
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

Host read_any_format(std::string_view text, std::string_view file, std::vector<Diagnostic>* notes) {
  const std::string_view start = trim_padding(text);
  if (clinfo::is_output(start)) return clinfo::read_host(text, file, notes);
  if (start.starts_with('{')) return read_host_json(text, file);
  const xml::Document document(text, file);
  if (is_other_text(start)) {
    const std::string_view first_line = trim(start.substr(0, start.find('\n')));
    document.fail(start, "is not XML, JSON or clinfo output: it starts with " +
                             in_quotes(first_line) +
                             "; a host is a BOINC scheduler request, client_state.xml or "
                             "<host_info>, or the whole output of `clinfo` or of "
                             "`hostfit detect --format json`");
  }
  return boinc::read_message(document, xml::root_of(document), notes).host;
}

}  // namespace

Host read_host(std::string_view text, std::string_view file, std::vector<Diagnostic>* notes) {
  if (text.size() > max_host_bytes) {
    const Bytes limit{max_host_bytes};
    throw InputError({std::string(file), 0, "is larger than the limit of " + to_string(limit)});
  }
  const DecodedText decoded(text, file);
  Host host = read_any_format(without_fences(decoded.view()), file, notes);
  hold_to_limits(host, decoded.view(), file);
  if (host.platforms.empty() && host.source != Source::clinfo)
    host.platforms = infer_platforms(host);
  return host;
}

Host read_host_file(const std::string& path, std::vector<Diagnostic>* notes) {
  return read_host(read_file(path, max_host_bytes), path == "-" ? "standard input" : path, notes);
}

}  // namespace hostfit
