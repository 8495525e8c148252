#include "fleet/findings.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "decide/answer.hpp"
#include "decide/bars.hpp"
#include "fleet/counters.hpp"
#include "fleet/hardware.hpp"
#include "fleet/walk.hpp"

namespace hostfit::server {
namespace {

/// The host once the finding is mended for that resource.
Host as_mended(Host host, FindingCode code, std::string_view resource) {
  const bool is_about_use =
      code == FindingCode::boinc_ignores_gpu || code == FindingCode::boinc_skips_lesser_gpu ||
      code == FindingCode::boinc_excludes_gpu || code == FindingCode::boinc_misses_device ||
      code == FindingCode::boinc_needs_restart;
  const auto mend = [](OpenclDevice& device) {
    device.verified = true;
    device.available = true;
    device.hidden = false;
  };
  if (resource == cpu_resource) std::ranges::for_each(host.opencl_cpu_prop, mend);
  for (Gpu& gpu : host.gpus) {
    if (resource_name(gpu) != resource) continue;
    if (is_about_use) gpu.unused = false;
    std::ranges::for_each(gpu.opencl, mend);
  }
  return host;
}

/// The peak speed of the resource, less that of the cards which are unused or fail.
Flops capacity_at_work(Host host, std::string_view resource) {
  std::erase_if(host.gpus, [](const Gpu& gpu) {
    return gpu.unused || (!gpu.opencl.empty() && std::ranges::none_of(gpu.opencl, is_usable));
  });
  return capacity(host, resource);
}

bool has_choice_for(const Answer& answer, std::string_view resource) {
  return std::ranges::any_of(
      answer.rulings, [&](const Ruling& each) { return each.resource == resource && each.choice; });
}

/// The largest share of the resource's speed that any app does not get now, and would get then.
double share_gained(const Answer& before, const Answer& after, std::string_view resource) {
  double share = 0;
  for (const Ruling& mended : after.rulings) {
    if (mended.resource != resource || !mended.choice) continue;
    const auto now = std::ranges::find_if(before.rulings, [&](const Ruling& ruling) {
      return ruling.app == mended.app && ruling.resource == resource && ruling.choice;
    });
    const Flops had =
        now == before.rulings.end() ? Flops{} : now->choice->verdict.usage.projected_flops;
    share = std::max(share, 1 - (had / mended.choice->verdict.usage.projected_flops));
  }
  return share;
}

/// Whether an idle kind of GPU, which no OpenCL driver describes, has versions waiting for it.
bool has_versions_in_waiting(const Question& question, const Answer& answer,
                             std::string_view resource) {
  const auto is_described = [&](const Gpu& gpu) {
    return resource_name(gpu) == resource && !gpu.opencl.empty();
  };
  if (resource == cpu_resource || std::ranges::any_of(question.host().gpus, is_described) ||
      has_choice_for(answer, resource)) {
    return false;
  }
  return std::ranges::any_of(question.project().apps, [&](const App& app) {
    return std::ranges::any_of(app.versions, [&](const AppVersion& version) {
      return resource_of(question, version) == resource &&
             judge_bars({question, app, version}, /*on_platform=*/false) == Outcome::pass;
    });
  });
}

class FindingTally {
 public:
  explicit FindingTally(const Project& project) : project_(&project) {}

  void add(const Member& member) {
    const Host& host = member.host;
    for (const KnownResource& kind : known_resources) {
      if (kind.name == cpu_resource || !has_resource(host, kind.name)) continue;
      if (has_working_driver(host, kind.name)) working_[kind.name].add(capacity(host, kind.name));
    }
    if (!host.surveyed) return;
    ++surveyed_;
    // Only the known resources, so that a host cannot make this take long.
    std::map<FindingCode, std::set<std::string_view>> costs;
    for (const HostFinding& finding : host.findings) {
      const std::optional<FindingCode> code = finding_code_named(finding.code);
      if (!code) continue;
      std::set<std::string_view>& resources = costs[*code];
      for (const std::string& name : finding.resources) {
        if (const KnownResource* kind = find_resource(name)) resources.insert(kind->name);
      }
    }
    if (costs.empty()) return;
    ++troubled_;
    const Question question(*project_, host, member.circumstances);
    const Answer answer = decide(question);
    for (const auto& [code, resources] : costs) {
      add_finding(code, member, question, answer, resources);
    }
  }

  void merge(const FindingTally& other) {
    surveyed_ += other.surveyed_;
    troubled_ += other.troubled_;
    for (const auto& [resource, sum] : other.working_) working_[resource].merge(sum);
    for (const auto& [code, theirs] : other.groups_) {
      Group& group = groups_[code];
      group.hosts += theirs.hosts;
      group.gain.merge(theirs.gain);
      group.estimated += theirs.estimated;
      group.samples.merge(theirs.samples);
      for (const auto& [resource, count] : theirs.unseen) group.unseen[resource] += count;
    }
  }

  [[nodiscard]] bool has_counted(std::optional<FindingCode> code, bool must_gain) const {
    return std::ranges::any_of(groups_, [&](const auto& entry) {
      return (!code || entry.first == *code) && (!must_gain || entry.second.gain.hosts > 0);
    });
  }

  [[nodiscard]] FleetFindings result(const Store& store, const Extent& extent) const {
    const Scale scale(extent);
    FleetFindings all{extent, scale(surveyed_), scale(troubled_)};
    for (const auto& [code, group] : groups_) {
      Sum gain = group.gain;
      for (const auto& [resource, count] : group.unseen) {
        const auto known = working_.find(resource);
        if (known == working_.end()) continue;
        gain.megaflops += count * (known->second.megaflops / known->second.hosts);
      }
      all.findings.push_back({code, scale(group.hosts), scale(gain), scale(group.estimated),
                              group.samples.describe(store, cpu_resource)});
    }
    std::ranges::stable_sort(all.findings, std::greater{}, &CommonFinding::hosts);
    return all;
  }

 private:
  struct Group {
    std::uint64_t hosts = 0;
    Sum gain;
    std::uint64_t estimated = 0;
    std::map<std::string_view, std::uint64_t> unseen;  ///< GPUs of unknown speed, by resource.
    FirstHosts samples;
  };

  void add_finding(FindingCode code, const Member& member, const Question& question,
                   const Answer& answer, const std::set<std::string_view>& resources) {
    Group& group = groups_[code];
    ++group.hosts;
    group.samples.add(member.id);
    Flops gained;
    bool is_estimate = false;
    for (const std::string_view resource : resources) {
      if (has_versions_in_waiting(question, answer, resource)) {
        is_estimate = true;
        gained = gained + capacity(member.host, resource);
        if (!has_resource(member.host, resource)) ++group.unseen[resource];
        continue;
      }
      const Host mended = as_mended(member.host, code, resource);
      const Question then(*project_, mended, member.circumstances);
      const Answer after = decide(then);
      if (!has_choice_for(after, resource)) continue;
      const Flops had =
          capacity_at_work(member.host, resource) * (1 - share_gained(answer, after, resource));
      gained = gained + Flops{capacity_at_work(mended, resource).value - had.value};
    }
    if (is_estimate || gained > Flops{}) group.gain.add(gained);
    if (is_estimate) ++group.estimated;
  }

  const Project* project_;
  std::uint64_t surveyed_ = 0;
  std::uint64_t troubled_ = 0;
  std::map<std::string_view, Sum> working_;
  std::map<FindingCode, Group> groups_;
};

}  // namespace

FleetFindings count_findings(const Store& store, const Project& project, const Sweep& sweep) {
  FindingTally tally(project);
  const Extent extent = tally_fleet(store, sweep, tally);
  return tally.result(store, extent);
}

HostTest has_finding(const Project& project, std::optional<FindingCode> code, bool must_gain) {
  return [&project, code, must_gain](const Member& member) {
    FindingTally tally(project);
    tally.add(member);
    return tally.has_counted(code, must_gain);
  };
}

}  // namespace hostfit::server
