#include "store/import/export_record.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/boinc_values.hpp"
#include "formats/host_limits.hpp"
#include "protocol/crypto.hpp"
#include "store/import/export_summary.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

/// What tells a record from all others, those of other projects included.
struct Marks {
  std::optional<std::int64_t> id;
  std::string_view create_time;
  std::string_view host_cpid;
  std::string_view user;
  /// `expavg_time` is no stand-in: it tells of credit, which a host that is refused work never
  /// gets.
  std::optional<std::int64_t> last_call;
};

std::string_view without_cdata(std::string_view content) {
  constexpr std::string_view start = "<![CDATA[";
  constexpr std::string_view end = "]]>";
  content = trim(content);
  if (!content.starts_with(start) || !content.ends_with(end)) return content;
  return content.substr(start.size(), content.size() - start.size() - end.size());
}

void read_misc_element(const boinc::Leaf& leaf, Host& host) {
  const std::string_view json = without_cdata(leaf.block.content);
  try {
    read_json_summary(json == trim(leaf.block.content) ? leaf.text() : json, host);
  } catch (const InputError& error) {
    leaf.document.fail(leaf.block.whole, "<misc> " + error.diagnostic().message);
  }
}

/// Some servers write the version alone, and others its whole group.
void read_version_element(std::string_view group, const std::string& text, Host& host) {
  read_bracketed_summary(text.starts_with('[') ? text : fmt::format("[{}|{}]", group, text), host);
}

void read_element(const boinc::Leaf& leaf, Host& host, Marks& marks) {
  const std::string_view name = leaf.name();
  const auto read_if = [&](std::string_view tag, auto& fact) {
    if (name == tag) boinc::read(leaf, fact);
  };
  read_if("p_vendor", host.cpu.vendor);
  read_if("p_model", host.cpu.model);
  read_if("ncpus", host.cpu.count);
  read_if("p_fpops", host.cpu.fpops);
  read_if("p_iops", host.cpu.iops);
  read_if("m_cache", host.cpu.cache);
  read_if("m_nbytes", host.memory);
  read_if("m_swap", host.swap);
  read_if("d_total", host.disk_total);
  read_if("d_free", host.disk_free);
  read_if("os_name", host.os_name);
  read_if("os_version", host.os_version);

  if (name == "coprocs") read_bracketed_summary(leaf.text(), host);
  if (name == "boinc_version") read_version_element("BOINC", leaf.text(), host);
  if (name == "vbox_version") read_version_element("vbox", leaf.text(), host);
  if (name == "misc") read_misc_element(leaf, host);

  if (name == "id") marks.id = leaf.integer();
  if (name == "rpc_time") marks.last_call = parse_integer(trim(leaf.block.content));
  if (name == "create_time") marks.create_time = trim(leaf.block.content);
  if (name == "host_cpid") marks.host_cpid = trim(leaf.block.content);
  if (name == "userid") marks.user = trim(leaf.block.content);
}

/// Ids repeat from project to project, so something else that lasts goes with them.
std::string identity_of(const Marks& marks, const Host& host, std::string_view text) {
  if (!marks.id) return "export/" + sha256_hex(text);
  const std::string_view mark = marks.create_time.empty() ? marks.host_cpid : marks.create_time;
  if (!mark.empty()) return fmt::format("export/{:010}/{}", *marks.id, mark);
  const std::string owner_and_cpu = fmt::format("{}/{}", marks.user, host.cpu.model);
  return fmt::format("export/{:010}/{:.16}", *marks.id, sha256_hex(owner_and_cpu));
}

}  // namespace

ImportedHost read_export_record(std::string_view text) {
  const xml::Document document(text, {});
  const xml::Block root = xml::root_of(document);
  Host host{.source = Source::statistics_export};
  Marks marks;
  for (const xml::Block& block : xml::children_of(document, root)) {
    if (!block.closed) document.fail(block.whole, fmt::format("<{}> is never closed", block.name));
    read_element({document, block}, host, marks);
  }
  hold_to_limits(host, text);
  if (!marks.id && host == Host{.source = Source::statistics_export}) {
    document.fail(root.whole, "<host> has no <id> and describes no machine");
  }
  ImportedHost imported{.identity = identity_of(marks, host, text),
                        .host = std::move(host),
                        .boinc_id = std::max<BoincHostId>(marks.id.value_or(0), 0)};
  if (marks.last_call > 0) imported.last_heard = UnixTime(std::chrono::seconds(*marks.last_call));
  return imported;
}

}  // namespace hostfit::server
