#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "fleet/exclusions.hpp"
#include "formats/xml/gate.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

constexpr std::size_t sample_hosts = 10;

/// A POSIX extended expression for just this name, which a host chose. Bytes that do not survive
/// a terminal or an editor are matched by a dot.
std::string regex_for(std::string_view name) {
  std::string regex = "^";
  for (const char c : name) {
    if (contains(R"(\.[()*+?{|^$)", {&c, 1})) regex += '\\';
    regex += c >= ' ' && c <= '~' ? c : '.';
  }
  // A name of the greatest length may have been cut.
  return name.size() < max_name_bytes ? regex + '$' : regex;
}

}  // namespace

std::string exclusion_xml(const ProposedExclusion& proposal) {
  std::string xml = fmt::format("<exclude_driver>\n    <from>{}</from>\n    <to>{}</to>\n",
                                to_string(proposal.first_driver), to_string(proposal.last_driver));
  if (!proposal.device.empty()) {
    xml += fmt::format("    <device_name_regex>{}</device_name_regex>\n",
                       xml::escape(regex_for(proposal.device)));
  }
  return xml + "    <reason>the app fails with this driver</reason>\n</exclude_driver>\n";
}

Json exclusion_json(const ProposedExclusion& proposal) {
  Json versions = Json::array();
  for (const VersionKey& key : proposal.versions) {
    versions.push_back({{"app", key.app},
                        {"version", key.number},
                        {"platform", key.platform},
                        {"plan_class", key.plan_class}});
  }
  std::vector<HostId> sample = proposal.hosts;
  sample.resize(std::min(sample.size(), sample_hosts));
  return {{"plan_class", proposal.plan_class},
          {"resource", proposal.resource},
          {"device", proposal.device},
          {"driver", proposal.driver},
          {"first_driver", to_string(proposal.first_driver)},
          {"last_driver", to_string(proposal.last_driver)},
          {"versions", std::move(versions)},
          {"failures", proposal.failures},
          {"failing_hosts", proposal.hosts.size()},
          {"sample_hosts", sample},
          {"accounts", proposal.accounts},
          {"addresses", proposal.addresses},
          {"working_hosts", proposal.working_hosts},
          {"working_elsewhere", proposal.working_elsewhere},
          {"xml", exclusion_xml(proposal)}};
}

}  // namespace hostfit::server
