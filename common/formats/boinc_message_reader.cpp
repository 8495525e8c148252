#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "formats/boinc_reader.hpp"
#include "formats/boinc_values.hpp"
#include "formats/host_limits.hpp"
#include "hostfit/common/host_io.hpp"
#include "model/resources.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit {
namespace boinc {
namespace {

using Blocks = std::vector<xml::Block>;

const xml::Block* find_block(const Blocks& blocks, std::string_view name) {
  const auto found = std::ranges::find(blocks, name, &xml::Block::name);
  return found == blocks.end() ? nullptr : &*found;
}

void read_result_part(const Leaf& leaf, ReportedResult& result) {
  const std::string_view name = leaf.name();
  if (is_tag(name, "name")) result.name = leaf.text();
  if (is_tag(name, "state")) result.state = static_cast<int>(leaf.integer());
  if (is_tag(name, "exit_status")) result.exit_status = static_cast<int>(leaf.integer());
  if (is_tag(name, "final_elapsed_time")) result.elapsed_seconds = leaf.real();
  if (is_tag(name, "platform")) result.platform = leaf.text();
  if (is_tag(name, "version_num")) result.version = count_in(leaf);
  if (is_tag(name, "plan_class")) result.plan_class = leaf.text();
  if (is_tag(name, "stderr_out")) result.stderr_out = xml::decode_text(leaf.block.content);
}

/// The usual `<working_global_preferences>` holds one wrapper, which takes no scan to remove.
xml::Block unwrapped(xml::Block working) {
  constexpr std::string_view opening = "<global_preferences>";
  constexpr std::string_view closing = "</global_preferences>";
  std::string_view content = trim(working.content);
  if (!content.starts_with(opening) || !content.ends_with(closing)) return working;
  content = content.substr(opening.size(), content.size() - opening.size() - closing.size());
  if (!trim(content).empty()) working.content = content;
  return working;
}

/// Reads the blocks that stand beside `<host_info>`.
class MessageReader {
 public:
  MessageReader(const xml::Document& document, Source source, std::vector<Diagnostic>* notes)
      : document_(document), notes_(notes) {
    host().source = source;
    // Only a request says whether the client knows plan classes.
    host().client.knows_plan_classes = source != Source::scheduler_request;
  }

  SchedulerRequest read(const Blocks& blocks) {
    for (const xml::Block& block : blocks) {
      if (!block.closed) note(document_.at(block.whole, unclosed(block)));
      read_host_part(block);
      if (host().source == Source::scheduler_request) read_request_part(block);
    }
    if (cpu_work_.seconds != 0 || cpu_work_.instances != 0) {
      request_.work.insert(request_.work.begin(), cpu_work_);
    }
    tolerate([&] { read_preferences(blocks); });
    if (const xml::Block* own = find_block(blocks, "app_versions"); own && is_anonymous(host())) {
      read_own_versions(*own);
    }
    apply_extra_facts(extra_facts_, host());
    return std::move(request_);
  }

 private:
  Host& host() { return request_.host; }

  static std::string unclosed(const xml::Block& block) {
    return fmt::format("<{0}> is not closed by </{0}>", block.name);
  }

  void note(Diagnostic diagnostic) const {
    constexpr std::size_t max_notes = 100;
    if (notes_ != nullptr && notes_->size() < max_notes) notes_->push_back(std::move(diagnostic));
  }

  /// Refusing a request over a part that the host cannot mend would shut it out for good.
  void tolerate(auto&& step) const {
    try {
      step();
    } catch (const InputError& error) {
      note(error.diagnostic());
    }
  }

  void check_limit(std::size_t count, const xml::Block& block) const {
    if (count < max_host_devices) return;
    document_.fail(block.whole, fmt::format("there are more <{}> entries than the limit of {}",
                                            block.name, max_host_devices));
  }

  void note_surplus(const xml::Block& block, std::size_t limit) const {
    note(document_.at(block.whole, fmt::format("<{}> entries past the limit of {} are left out",
                                               block.name, with_commas(limit))));
  }

  [[nodiscard]] std::string name_inside(const xml::Block& block) const {
    // State files put the name right inside; requests wrap it in <name>.
    const Blocks children = xml::children_of(document_, block);
    const xml::Block* const name = find_block(children, "name");
    return xml::value_of(name != nullptr ? name->content : block.content);
  }

  void add_platform(const xml::Block& block, bool primary) {
    std::vector<std::string>& platforms = host().platforms;
    check_limit(platforms.size(), block);
    std::string name = name_inside(block);
    if (!name.empty())
      platforms.insert(primary ? platforms.begin() : platforms.end(), std::move(name));
  }

  void read_host_part(const xml::Block& block) {
    if (is_tag(block.name, "host_info")) {
      extra_facts_ = read_host_info(document_, block, request_);
    } else if (is_tag(block.name, "coprocs")) {
      if (host().gpus.empty()) read_coprocs(document_, block, request_);
    } else if (is_tag(block.name, "platform_name") || is_tag(block.name, "alt_platform")) {
      add_platform(block, is_tag(block.name, "platform_name"));
    } else {
      read_tag(Leaf{document_, block}, host().client);
    }
  }

  void read_request_part(const xml::Block& block) {
    const Leaf leaf{document_, block};
    const std::string_view name = block.name;
    if (is_tag(name, "authenticator")) request_.authenticator = leaf.text();
    if (is_tag(name, "hostid")) request_.host_id = leaf.integer();
    if (is_tag(name, "rpc_seqno")) request_.rpc_seqno = leaf.integer();
    if (is_tag(name, "cross_project_id")) request_.cross_project_id = leaf.text();
    if (is_tag(name, "code_sign_key")) request_.code_sign_key = leaf.text();
    if (is_tag(name, "dont_send_work")) request_.dont_send_work = leaf.flag();
    if (is_tag(name, "work_req_seconds")) request_.work_req_seconds = leaf.real();
    if (is_tag(name, "cpu_req_secs")) cpu_work_.seconds = leaf.real();
    if (is_tag(name, "cpu_req_instances")) cpu_work_.instances = leaf.real();
    if (is_tag(name, "result")) read_result(block);
    if (is_tag(name, "other_results")) tolerate([&] { read_unfinished(block); });
    if (is_tag(name, "disk_usage")) tolerate([&] { read_disk_usage(block); });
    if (is_tag(name, "time_stats")) tolerate([&] { read_time_stats(block); });
  }

  void read_result(const xml::Block& block) {
    if (++results_seen_ > max_results) {
      if (results_seen_ == max_results + 1) note_surplus(block, max_results);
      return;
    }
    // The result is kept whatever is wrong with it, since only an acknowledgement ends it.
    ReportedResult& result = request_.results.emplace_back();
    tolerate([&] {
      for (const xml::Block& child : xml::children_of(document_, block)) {
        read_result_part({document_, child}, result);
      }
    });
    if (result.name.empty()) request_.results.pop_back();
  }

  void read_unfinished(const xml::Block& block) {
    for (const xml::Block& other : xml::children_of(document_, block)) {
      if (request_.unfinished_results.size() == max_unfinished_results) {
        note_surplus(other, max_unfinished_results);
        return;
      }
      request_.unfinished_results.push_back(name_inside(other));
    }
  }

  void read_disk_usage(const xml::Block& block) {
    const Blocks children = xml::children_of(document_, block);
    if (const xml::Block* used = find_block(children, "d_boinc_used_total")) {
      boinc::read(Leaf{document_, *used}, request_.disk.used);
    }
  }

  void read_time_stats(const xml::Block& block) {
    const Blocks children = xml::children_of(document_, block);
    if (const xml::Block* start = find_block(children, "client_start_time")) {
      request_.client_start_time = Leaf{document_, *start}.real();
    }
  }

  void read_preference(const Leaf& leaf) {
    read_tag(leaf, host().preferences);
    if (is_tag(leaf.name(), "disk_max_used_gb")) boinc::read(leaf, request_.disk.max_used_gb);
    if (is_tag(leaf.name(), "disk_max_used_pct")) boinc::read(leaf, request_.disk.max_used_pct);
    if (is_tag(leaf.name(), "disk_min_free_gb")) boinc::read(leaf, request_.disk.min_free_gb);
  }

  [[nodiscard]] Blocks preference_blocks(const Blocks& blocks) const {
    const xml::Block* const working = find_block(blocks, "working_global_preferences");
    const Blocks inside =
        working != nullptr ? xml::children_of(document_, unwrapped(*working)) : Blocks{};
    const xml::Block* const wrapper =
        find_block(inside.empty() ? blocks : inside, "global_preferences");
    return wrapper != nullptr ? xml::children_of(document_, *wrapper) : inside;
  }

  void read_preferences(const Blocks& blocks) {
    for (const xml::Block& block : preference_blocks(blocks)) {
      if (!block.closed) note(document_.at(block.whole, unclosed(block)));
      // What follows a venue that is never closed belongs to that venue.
      if (!block.closed && is_tag(block.name, "venue")) return;
      tolerate([&] { read_preference({document_, block}); });
    }
  }

  void read_own_versions(const xml::Block& block) {
    const xml::Tree tree(document_, block);
    for (const xml::Element entry : tree.root()) {
      if (entry.name() != "app_version") continue;
      check_limit(host().client.own_versions.size(), block);
      OwnAppVersion& own = host().client.own_versions.emplace_back();
      for (const xml::Element child : entry) read_tag(child, own);
      if (const std::optional<xml::Element> coproc = entry.child("coproc")) {
        if (const auto type = coproc->child("type")) own.coprocessor = type->text();
        if (const auto count = coproc->child("count")) boinc::read(*count, own.coprocessor_count);
      }
    }
  }

  const xml::Document& document_;
  std::vector<Diagnostic>* notes_;
  SchedulerRequest request_;
  WorkRequest cpu_work_{.resource = std::string(cpu_resource)};
  std::vector<ExtraFact> extra_facts_;
  std::size_t results_seen_ = 0;
};

/// The blocks among which `<host_info>` stands, looking `levels` deep.
std::optional<Blocks> find_host_level(const xml::Document& document, const xml::Block& parent,
                                      int levels) {
  Blocks children = xml::children_of(document, parent);
  if (find_block(children, "host_info") != nullptr) return children;
  for (const xml::Block& child : children) {
    if (levels == 1 || !contains(child.content, "<host_info")) continue;
    if (auto found = find_host_level(document, child, levels - 1)) return found;
  }
  return std::nullopt;
}

}  // namespace

SchedulerRequest read_message(const xml::Document& document, const xml::Block& root,
                              std::vector<Diagnostic>* notes) {
  if (root.name == "host_info") {
    xml::children_of(document, root);  // Enforces the limit on depth.
    return MessageReader(document, Source::host_info, notes).read({root});
  }
  const bool is_request = root.name == "scheduler_request";
  const std::optional<Blocks> blocks = find_host_level(document, root, is_request ? 1 : 3);
  if (!blocks) {
    document.fail(root.whole, fmt::format("the root <{}> holds no <host_info>", root.name));
  }
  const Source source = is_request ? Source::scheduler_request : Source::host_info;
  return MessageReader(document, source, notes).read(*blocks);
}

}  // namespace boinc

SchedulerRequest read_scheduler_request(std::string_view text, std::string_view file,
                                        std::vector<Diagnostic>* notes) {
  const xml::Document document(text, file);
  const xml::Block root = xml::root_of(document);
  if (root.name != "scheduler_request") {
    document.fail(root.whole, fmt::format("the root is <{}>, not <scheduler_request>", root.name));
  }
  SchedulerRequest request = boinc::read_message(document, root, notes);
  hold_to_limits(request, document.text(), file, notes);
  return request;
}

}  // namespace hostfit
