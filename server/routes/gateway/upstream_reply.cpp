#include "routes/gateway/upstream_reply.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <utility>

#include "formats/xml/gate.hpp"
#include "routes/gateway/splices.hpp"
#include "support/text.hpp"

namespace hostfit::server::gateway {
namespace {

constexpr std::string_view reply_origin = "BOINC's reply";

/// The elements directly inside one block.
class Members {
 public:
  Members(const xml::Document& document, const xml::Block& block)
      : blocks_(xml::children_of(document, block)) {}

  [[nodiscard]] const std::vector<xml::Block>& all() const { return blocks_; }

  [[nodiscard]] const xml::Block* first(std::string_view name) const {
    const auto found = std::ranges::find(blocks_, name, &xml::Block::name);
    return found == blocks_.end() ? nullptr : &*found;
  }

  [[nodiscard]] std::string text(std::string_view name) const {
    const xml::Block* const block = first(name);
    return block != nullptr ? xml::value_of(block->content) : std::string();
  }

  [[nodiscard]] VersionKey version_of(std::string app) const {
    const std::uint64_t number = parse_unsigned(text("version_num")).value_or(0);
    return {std::move(app), static_cast<std::uint32_t>(number), text("platform"),
            text("plan_class")};
  }

 private:
  std::vector<xml::Block> blocks_;
};

/// As in BOINC, a venue's block replaces all the general preferences.
std::optional<ProjectPreferences> preferences_in(std::string_view all, std::string_view venue) {
  const std::string opening = fmt::format("<venue name=\"{}\">", venue);
  if (const std::size_t start = all.find(opening); start != std::string_view::npos) {
    all.remove_prefix(start + opening.size());
    all = all.substr(0, all.find("</venue"));
  }
  try {
    return read_project_preferences(
        fmt::format("<project_preferences>{}</project_preferences>", all), reply_origin);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

class ReplyReader {
 public:
  explicit ReplyReader(std::string_view text) : text_(text), document_(text, reply_origin) {}

  UpstreamReply read() && {
    const xml::Block root = xml::root_of(document_);
    // Places in a converted text would not be places in the reply.
    if (root.name != "scheduler_reply" || root.content.empty() || document_.was_converted()) {
      document_.fail(root.whole, "it is no <scheduler_reply> in UTF-8");
    }
    const Members members(document_, root);
    for (const xml::Block& block : members.all()) read_member(block);
    reply_.scheduler_version =
        static_cast<int>(parse_integer(members.text("scheduler_version")).value_or(0));
    reply_.user_id = parse_integer(members.text("userid")).value_or(0);
    const xml::Block* const preferences = members.first("project_preferences");
    reply_.preferences = preferences != nullptr
                             ? preferences_in(preferences->content, members.text("host_venue"))
                             : ProjectPreferences();
    reply_.end = end_of(root);
    std::ranges::sort(reply_.acknowledged);
    return std::move(reply_);
  }

 private:
  struct Workunit {
    std::string app;
    double estimated_operations = 0;
  };

  [[nodiscard]] Stretch place_of(std::string_view part) const {
    const auto start = std::to_address(part.begin()) - std::to_address(text_.begin());
    return {static_cast<std::size_t>(start), part.size()};
  }

  [[nodiscard]] Stretch end_of(const xml::Block& block) const {
    return place_of(block.content.substr(block.content.size()));
  }

  void read_member(const xml::Block& block) {
    if (block.name == "hostid") {
      reply_.assigned_host_id = parse_integer(block.content).value_or(0);
    } else if (block.name == "next_rpc_delay") {
      reply_.next_call_seconds = parse_real(block.content);
    } else if (block.name == "result_ack") {
      reply_.acknowledged.push_back(Members(document_, block).text("name"));
    } else if (block.name == "app_version") {
      read_version(block);
    } else if (block.name == "workunit") {
      read_workunit(Members(document_, block));
    } else if (block.name == "result") {
      read_job(Members(document_, block));
    }
  }

  void read_version(const xml::Block& block) {
    const Members members(document_, block);
    const xml::Block* const words = members.first("cmdline");
    reply_.versions.push_back({members.version_of(members.text("app_name")),
                               members.text("cmdline"), parse_real(members.text("avg_ncpus")),
                               words != nullptr ? place_of(words->whole) : end_of(block)});
  }

  void read_workunit(const Members& members) {
    const double estimate = parse_real(members.text("rsc_fpops_est")).value_or(0);
    workunits_[members.text("name")] = {members.text("app_name"),
                                        std::isfinite(estimate) && estimate > 0 ? estimate : 0};
  }

  /// BOINC writes all workunits before any result. One without a version only moves a file.
  void read_job(const Members& members) {
    const auto workunit = workunits_.find(members.text("wu_name"));
    if (workunit == workunits_.end() || members.first("version_num") == nullptr) return;
    reply_.jobs.push_back({members.text("name"), members.version_of(workunit->second.app),
                           workunit->second.estimated_operations});
  }

  std::string_view text_;
  xml::Document document_;
  UpstreamReply reply_;
  std::map<std::string, Workunit> workunits_;
};

}  // namespace

UpstreamReply read_upstream_reply(std::string_view text) { return ReplyReader(text).read(); }

void add_to_reply(std::string& text, const UpstreamReply& reply, const Additions& additions) {
  Splices splices(text);
  const auto replace = [&](Stretch place, std::string with) {
    splices.replace(std::string_view(text).substr(place.start, place.size), std::move(with));
  };
  for (const auto& [place, words] : additions.command_lines) {
    const std::string element = fmt::format("<cmdline>{}</cmdline>", xml::escape(words));
    replace(place, place.size > 0 ? element : "    " + element + '\n');
  }
  if (!additions.elements.empty()) replace(reply.end, additions.elements);
  const double boincs_delay = reply.next_call_seconds.value_or(0);
  if (const auto& delay = additions.next_call;
      delay && (boincs_delay <= 0 || static_cast<double>(delay->count()) < boincs_delay)) {
    // Of two such elements, a client takes the last.
    replace(reply.end, fmt::format("<next_rpc_delay>{}</next_rpc_delay>\n", delay->count()));
  }
  if (!splices.empty()) text = splices.applied();
}

}  // namespace hostfit::server::gateway
