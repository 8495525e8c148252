#include "decide/bars.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace hostfit::server {
namespace {

constexpr Outcome pass_if(bool passes) { return passes ? Outcome::pass : Outcome::fail; }

const Host& host_of(const Candidate& candidate) { return candidate.query.facts.host(); }

std::optional<bool> preference(const Query& query, std::string_view name) {
  const ProjectPreferences& preferences = query.context.project_preferences;
  const auto found = preferences.find(name);
  if (found == preferences.end()) return std::nullopt;
  return found->second.empty() || parse_integer(found->second).value_or(0) != 0;
}

/// The preference that turns the version's resource off, if one does.
std::optional<std::string_view> barring_preference(const Candidate& candidate) {
  const Query& query = candidate.query;
  if (query.context.project_preferences.empty()) return std::nullopt;
  static constexpr auto switches = std::to_array<std::array<std::string_view, 2>>({
      {"cpu", "no_cpu"},
      {"nvidia", "no_cuda"},
      {"amd", "no_ati"},
      {"intel_gpu", "no_intel_gpu"},
      {"apple_gpu", "no_apple_gpu"},
  });
  const std::string_view used = resource_of(query, candidate.version);
  for (const auto& [resource, name] : switches) {
    const std::optional<bool> off = resource == used ? preference(query, name) : std::nullopt;
    if (off) return *off ? std::optional(name) : std::nullopt;
  }
  if (used != "cpu" && preference(query, "no_gpus").value_or(false)) return "no_gpus";
  return std::nullopt;
}

/// Whether the two texts are known to name different operating systems.
bool name_other_systems(std::string_view os_name, std::string_view platform) {
  // Android comes before Linux, which its platforms name too.
  static constexpr auto systems =
      std::to_array<std::string_view>({"windows", "android", "linux", "darwin", "freebsd"});
  const auto system_in = [](std::string_view text) {
    return std::ranges::find_if(systems,
                                [&](auto system) { return contains_any_case(text, system); });
  };
  const auto* const own = system_in(os_name);
  const auto* const wanted = system_in(platform);
  return own != systems.end() && wanted != systems.end() && own != wanted;
}

Outcome judge_platform(const Candidate& candidate) {
  const Host& host = host_of(candidate);
  if (platform_rank(host, candidate.version.platform)) return Outcome::pass;
  const bool never_says = host.source == Source::clinfo || host.source == Source::statistics_export;
  if (!host.platforms.empty() || !never_says) return Outcome::fail;
  return name_other_systems(host.os_name, candidate.version.platform) ? Outcome::fail
                                                                      : Outcome::unknown;
}

/// A bound on the BOINC client says nothing about our own client.
Outcome judge_client(const Candidate& candidate, auto&& is_within) {
  const Host& host = host_of(candidate);
  if (host.client.version) return pass_if(is_within(*host.client.version));
  if (host.source == Source::scheduler_request) return pass_if(is_within(Version{}));
  return host.source == Source::hostfit ? Outcome::pass : Outcome::unknown;
}

std::string client_text(const Candidate& candidate) {
  const std::optional<Version>& version = host_of(candidate).client.version;
  return version ? "the BOINC client is " + to_string(*version)
                 : "the BOINC client's version is unknown";
}

// The platform comes first because it turns most versions away.
constexpr auto table = std::to_array<Bar>({
    {.tag = platform_tag,
     .judge = judge_platform,
     .message =
         [](const Candidate& c) {
           const std::vector<std::string>& own = host_of(c).platforms;
           if (own.empty())
             return fmt::format("it is for {}; the host's platform is unknown", c.version.platform);
           return fmt::format("it is for {}; the host runs {}", c.version.platform,
                              fmt::join(own, ", "));
         }},
    {.tag = "faulty_version",
     .judge = [](const Candidate& c) { return pass_if(c.version.fault.empty()); },
     .message = [](const Candidate& c) { return "the project must mend it: " + c.version.fault; }},
    {.tag = "deprecated",
     .judge = [](const Candidate& c) { return pass_if(!c.version.deprecated); },
     .message = [](const Candidate&) { return std::string("it is deprecated"); }},
    {.tag = "min_version",
     .judge = [](const Candidate& c) { return pass_if(c.version.number >= c.app.min_version); },
     .message =
         [](const Candidate& c) {
           return "the app needs at least version " + version_text(c.app.min_version);
         }},
    {.tag = "job_memory",
     .judge = [](const Candidate& c) { return pass_if(job_fits(c.query, c.version.platform)); },
     .message =
         [](const Candidate& c) {
           return fmt::format("a job needs {}, more than a 32-bit program can use",
                              to_string(*c.query.job_memory));
         }},
    {.tag = "beta",
     .judge =
         [](const Candidate& c) {
           return pass_if((!c.version.beta && !c.app.beta) ||
                          preference(c.query, "allow_beta_work").value_or(false));
         },
     .message =
         [](const Candidate&) {
           return std::string("it is a beta version, and the account has not asked for those");
         },
     .way_out =
         [](const Candidate&) {
           return std::string("with test applications (allow_beta_work) turned on");
         }},
    {.tag = "project_preferences",
     .judge = [](const Candidate& c) { return pass_if(!barring_preference(c)); },
     .message =
         [](const Candidate& c) {
           return fmt::format("the account's preference {} rules it out", *barring_preference(c));
         },
     .way_out =
         [](const Candidate& c) {
           return fmt::format("with the preference {} turned off", *barring_preference(c));
         }},
    {.tag = "min_core_version",
     .judge =
         [](const Candidate& c) {
           if (!c.version.min_client) return Outcome::pass;
           return judge_client(c, [&](Version have) { return have >= *c.version.min_client; });
         },
     .message =
         [](const Candidate& c) {
           return fmt::format("{}; this version needs at least {}", client_text(c),
                              to_string(*c.version.min_client));
         },
     .way_out =
         [](const Candidate& c) {
           return fmt::format("with BOINC {} or later", to_string(*c.version.min_client));
         }},
    {.tag = "max_core_version",
     .judge =
         [](const Candidate& c) {
           if (!c.version.max_client) return Outcome::pass;
           return judge_client(c, [&](Version have) { return have <= *c.version.max_client; });
         },
     .message =
         [](const Candidate& c) {
           return fmt::format("{}; this version needs at most {}", client_text(c),
                              to_string(*c.version.max_client));
         }},
});

}  // namespace

std::span<const Bar> bars() { return table; }

Outcome judge_bars(const Candidate& candidate, bool on_platform) {
  Outcome all = Outcome::pass;
  // Unrolled, the table's calls become a few inline tests.
#pragma GCC unroll 16
  for (const Bar& bar : table) {
    if (on_platform && bar.judge == judge_platform) continue;
    const Outcome outcome = bar.judge(candidate);
    if (outcome == Outcome::fail) return outcome;
    if (outcome == Outcome::unknown) all = outcome;
  }
  return all;
}

std::optional<std::size_t> platform_rank(const Host& host, std::string_view platform) {
  const auto found = std::ranges::find(host.platforms, platform);
  if (found == host.platforms.end()) return std::nullopt;
  return found - host.platforms.begin();
}

std::string_view resource_of(const Query& query, const AppVersion& version) {
  return version.rules ? resource_of(*version.rules, query.facts) : "cpu";
}

bool job_fits(const Query& query, std::string_view platform) {
  if (!query.job_memory || contains(platform, "64")) return true;
  const std::vector<std::string>& own = query.facts.host().platforms;
  const std::string_view system = own.empty() ? platform : own.front();
  if (contains(system, "linux")) return *query.job_memory <= 3 * gibibyte;
  const bool has_whole_space = contains(system, "darwin") || contains(system, "solaris");
  return *query.job_memory <= (has_whole_space ? 4 : 2) * gibibyte;
}

bool client_can_run(const Candidate& candidate, const Usage& usage) {
  return host_of(candidate).client.knows_plan_classes ||
         (usage.resource == "cpu" && usage.avg_ncpus == 1);
}

}  // namespace hostfit::server
