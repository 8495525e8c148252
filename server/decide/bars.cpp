#include "decide/bars.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "decide/preferences.hpp"
#include "decide/rollout.hpp"
#include "decide/unlike_cards.hpp"
#include "engine/internals.hpp"
#include "model/platforms.hpp"
#include "model/resources.hpp"
#include "model/sources.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

constexpr Outcome pass_if(bool passes) { return passes ? Outcome::pass : Outcome::fail; }

const Host& host_of(const Candidate& candidate) { return candidate.question.host(); }

std::optional<std::string_view> barring_preference(const Candidate& candidate) {
  const Question& question = candidate.question;
  if (question.context().project_preferences.empty()) return std::nullopt;
  return preference_against(question, candidate.own != nullptr
                                          ? resource_of_boinc_type(candidate.own->coprocessor)
                                          : resource_of(question, candidate.version));
}

/// Only a BOINC project keeps preferences for an account. Our own server has none to set.
std::string how_to_take_beta(const Candidate& candidate) {
  const Question& question = candidate.question;
  if (question.project().dialect == Dialect::boinc_exact ||
      !question.context().project_preferences.empty()) {
    return "with test applications (allow_beta_work) turned on";
  }
  return "with `hostfit report --beta`";
}

/// Whether a job of the size asked about fits in a process on `platform`.
bool job_fits(const Question& question, std::string_view platform) {
  const std::optional<Bytes>& memory = question.circumstances().job_memory;
  if (!memory || traits_of_platform(platform).bits == 64) return true;
  const std::vector<std::string>& own = question.host().platforms;
  const Os system = traits_of_platform(own.empty() ? platform : own.front()).os;
  if (system == Os::gnu_linux || system == Os::android) return *memory <= 3 * gibibyte;
  const bool has_whole_space = system == Os::macos || system == Os::solaris;
  return *memory <= (has_whole_space ? 4 : 2) * gibibyte;
}

Outcome judge_disk(const Candidate& candidate) {
  const Question& question = candidate.question;
  const AppVersion& version = candidate.version;
  const std::optional<Bytes> room = question.disk_room();
  return pass_if(!room || static_cast<double>(version.download_bytes) <= room->value ||
                 question.history().holds_files_of(build_of(version)));
}

/// A bound on the BOINC client says nothing about our own client.
Outcome judge_client(const Candidate& candidate, auto&& is_within) {
  const Host& host = host_of(candidate);
  if (host.client.version) return pass_if(is_within(*host.client.version));
  const SourceTraits& source = traits_of(host.source);
  if (source.names_client) return pass_if(is_within(Version{}));
  return source.is_own_client ? Outcome::pass : Outcome::unknown;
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
     .message =
         [](const Candidate& c) {
           // Only a view of the project as BOINC's scheduler has it gives such a version a
           // successor.
           return std::string(c.version.successor
                                  ? "BOINC's scheduler uses only the highest version of a class"
                                  : "it is deprecated");
         }},
    {.tag = "min_version",
     .judge = [](const Candidate& c) { return pass_if(c.version.number >= c.app.min_version); },
     .message =
         [](const Candidate& c) {
           return "the app needs at least version " + version_text(c.app.min_version);
         }},
    {.tag = "job_memory",
     .judge = [](const Candidate& c) { return pass_if(job_fits(c.question, c.version.platform)); },
     .message =
         [](const Candidate& c) {
           return fmt::format("a job needs {}, more than a 32-bit program can use",
                              to_string(*c.question.circumstances().job_memory));
         }},
    {.tag = beta_tag,
     .judge =
         [](const Candidate& c) {
           return pass_if((!c.version.beta && !c.app.beta) || takes_beta(c.question));
         },
     .message =
         [](const Candidate&) {
           return std::string("it is a beta version, and this host has not asked for those");
         },
     .way_out = how_to_take_beta,
     // Nobody is to be nagged into running beta versions.
     .urges_volunteer = false},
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
           const Version& least = *c.version.min_client;
           return fmt::format(
               "with {}BOINC {} or later",
               can_have_client(c.question.facts(), least) ? "" : "a newer operating system and ",
               to_string(least));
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
    {.tag = "unlike_cards",
     .judge =
         [](const Candidate& c) {
           return host_of(c).surveyed ? judge_unlike_cards(c) : Outcome::pass;
         },
     .message = unlike_cards_message,
     .way_out = unlike_cards_way_out},
    {.tag = "disk_space",
     .judge = judge_disk,
     .message =
         [](const Candidate& c) {
           return fmt::format("it needs more disk space ({}) than is free and allowed ({})",
                              to_string(Bytes{static_cast<double>(c.version.download_bytes)}),
                              to_string(*c.question.disk_room()));
         },
     .way_out =
         [](const Candidate& c) {
           return std::string(traits_of(host_of(c).source).is_own_client
                                  ? "free some disk space, and"
                                  : "free some disk space or allow BOINC more in its computing "
                                    "preferences, and");
         }},
    {.tag = "rollout_percent",
     .judge =
         [](const Candidate& c) {
           return pass_if(!c.version.rollout_percent ||
                          c.question.project().dialect == Dialect::boinc_exact ||
                          is_in_rollout(c.question.circumstances().host_id, c.version));
         },
     .message =
         [](const Candidate& c) {
           return fmt::format(
               "it is being rolled out to {}% of hosts, and this one is not among them",
               *c.version.rollout_percent);
         },
     .way_out =
         [](const Candidate&) { return std::string("once the project widens its rollout,"); },
     .urges_volunteer = false},
    {.tag = "halted",
     .judge =
         [](const Candidate& c) {
           return pass_if(c.question.experience().halts().empty() || !is_stopped_by_halt(c));
         },
     .message =
         [](const Candidate& c) {
           return "its rollout was halted: " +
                  c.question.experience().last_halt_of(c.version)->reason;
         }},
});

}  // namespace

Outcome judge_platform(const Candidate& candidate) {
  const Host& host = host_of(candidate);
  if (candidate.own != nullptr || platform_rank(host, candidate.version.platform))
    return Outcome::pass;
  if (!host.platforms.empty() || traits_of(host.source).describes_machine) return Outcome::fail;
  const Os own = os_named(host.os_name);
  const Os wanted = traits_of_platform(candidate.version.platform).os;
  const bool may_match = own == wanted || own == Os::unknown || wanted == Os::unknown;
  return may_match ? Outcome::unknown : Outcome::fail;
}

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

const Bar* first_bar_against(const Candidate& candidate) {
  const auto* const found = std::ranges::find_if(
      table, [&](const Bar& bar) { return bar.judge(candidate) != Outcome::pass; });
  return found == table.end() ? nullptr : found;
}

WayOut way_past(const Bar& bar, const Candidate& candidate) {
  if (bar.way_out == nullptr) return {};
  return {fmt::format("{} this host gets {}", bar.way_out(candidate), label_of(candidate.version)),
          bar.urges_volunteer};
}

std::optional<std::size_t> platform_rank(const Host& host, std::string_view platform) {
  const auto found = std::ranges::find(host.platforms, platform);
  if (found == host.platforms.end()) return std::nullopt;
  return found - host.platforms.begin();
}

std::string_view resource_of(const Question& question, const AppVersion& version) {
  return version.rules ? resource_of(*version.rules, question.facts()) : cpu_resource;
}

bool client_can_run(const Candidate& candidate, const Usage& usage) {
  return host_of(candidate).client.knows_plan_classes ||
         (usage.resource == cpu_resource && usage.avg_ncpus == 1);
}

}  // namespace hostfit::server
