#include <algorithm>

#include "table/checks.hpp"
#include "table/host_summary.hpp"
#include "table/remedies.hpp"

// Conditions on the CPU, the operating system, the account and the job.
namespace hostfit::engine {
namespace {

Figure cpus(const Subject& subject) {
  return {static_cast<double>(usable_cpus(subject.facts, subject.context)),
          subject.facts.cpus.presence};
}

Trait feature(const Setting& setting, const Subject& subject) {
  if (subject.facts.features.has(setting.feature)) return Trait::has("present");
  return subject.facts.features_known ? Trait::lacks("missing") : Trait::unknown();
}

template <auto number>
Figure from_context(const Subject& subject) {
  return Figure::of(static_cast<double>(subject.context.*number));
}

/// Stays below 1, so that a class which refuses every request does so here too.
Figure random_draw(const Subject& subject) {
  return Figure::of(std::min(subject.context.random_draw, 0.999999));
}

/// The setting's text names the preference, and its members are the regex and the default.
const std::string* preference(const Setting& setting, const Subject& subject) {
  const auto found = subject.context.project_preferences.find(setting.text);
  return found == subject.context.project_preferences.end() ? nullptr : &found->second;
}

constexpr Check preference_matches{
    .judge =
        [](const Setting& setting, const Subject& subject) {
          const std::string* const value = preference(setting, subject);
          return pass_if(value != nullptr ? setting.members.front().regex->found_in(Text(*value))
                                          : setting.number != 0);
        },
    .need =
        [](const Setting& setting) {
          return need_match(setting.members.front()) + (setting.number != 0 ? ", or not set" : "");
        },
    .have =
        [](const Setting& setting, const Subject& subject) {
          const std::string* const value = preference(setting, subject);
          return value != nullptr ? in_quotes(*value) : "not set";
        },
};

constexpr auto cpu = std::to_array<Tag>({
    {.name = tags::cpu_feature,
     .type = Type::feature,
     .repeats = true,
     .subject = "CPU feature {}",
     .check = found_by<Level::host, feature>,
     .hardware = "the CPU feature {value}",
     .doc =
         "The CPU has this feature. Any case and any client's spelling will do: `sse3` is `pni`."},
    {.name = tags::min_ncpus,
     .type = Type::real,
     .unit = &units::cpus,
     .subject = "the number of usable CPUs",
     .check = at_least<cpus>,
     .remedy = remedy::allow_cpus,
     .hardware = "{need} CPUs",
     .doc = "The least number of logical CPUs, within the volunteer's and the server's limits."},
    {.name = "min_physical_cores",
     .type = Type::integer,
     .origin = Origin::hostfit,
     .unit = &units::cpus,
     .subject = "the number of physical cores",
     .check = at_least<&Facts::physical_cores>,
     .hardware = "{need} physical cores",
     .doc = "The least number of physical cores. Only hostfit's client reports it."},
    {.name = "min_x86_64_level",
     .type = Type::integer,
     .origin = Origin::hostfit,
     .unit = &units::x86_64_level,
     .subject = "x86-64 level",
     .check = at_least<&Facts::x86_64_level>,
     .hardware = "an x86-64 level of {need}",
     .doc = "The least level, as in `-march=x86-64-v3`: 2 has SSE4.2, 3 AVX2, 4 AVX-512."},
    {.name = tags::min_usable_ram_mb,
     .type = Type::real,
     .origin = Origin::hostfit,
     .unit = &units::mebibytes,
     .subject = "usable memory",
     .check = at_least<&Facts::memory>,
     .remedy = remedy::allow_memory,
     .hardware = "{need} of usable memory",
     .doc = "The least main memory that the volunteer lets BOINC use."},
    {.name = tags::cpu_vendor_regex,
     .type = Type::regex,
     .subject = "CPU vendor",
     .check = matches<&Facts::cpu_vendor>,
     .doc = "Found in the CPU's vendor, `p_vendor`."},
    {.name = tags::cpu_model_regex,
     .type = Type::regex,
     .subject = "CPU model",
     .check = matches<&Facts::cpu_model>,
     .doc = "Found in the CPU's model, `p_model`."},
});

constexpr auto system_rows = std::to_array<Tag>({
    {.name = tags::os_name_regex,
     .type = Type::regex,
     .origin = Origin::hostfit,
     .subject = "OS name",
     .check = matches<&Facts::os_name>,
     .doc = "Found in `os_name`, such as `Microsoft Windows 11`, `Linux Ubuntu`, `Darwin` or "
            "`Android`."},
    {.name = tags::os_regex,
     .type = Type::regex,
     .subject = "OS description",
     .check = matches<&Facts::os_version>,
     .doc = "Found in `os_version`. The OS's name is not searched: that is `os_name_regex`."},
    {.name = "min_os_version",
     .type = Type::real,
     .unit = &units::os_version,
     .subject = "OS version",
     .check = at_least<&Facts::os_number>,
     .remedy = remedy::update_kernel,
     .doc = "The least version of Windows, or of the Linux, Android or Darwin kernel."},
    {.name = "max_os_version",
     .type = Type::real,
     .unit = &units::os_version,
     .subject = "OS version",
     .check = at_most<&Facts::os_number>,
     .doc = "The greatest. A host whose version cannot be read is refused. 5.4.230 is above 50499: "
            "write 50499.9 to admit every 5.4."},
    {.name = tags::min_android_version,
     .type = Type::integer,
     .unit = &units::android_version,
     .subject = "Android version",
     .check = at_least<&Facts::android_version>,
     .doc = "The host runs Android, at this release or a later one."},
    {.name = tags::max_android_version,
     .type = Type::integer,
     .unit = &units::android_version,
     .subject = "Android version",
     .check = at_most<&Facts::android_version>,
     .doc = "The host runs Android, at this release or an earlier one."},
    {.name = tags::min_libc_version,
     .type = Type::integer,
     .unit = &units::libc_version,
     .subject = "libc version",
     .check = at_least<&Facts::libc>,
     .remedy = remedy::update_libc,
     .doc = "The least version of glibc; with `wsl`, that of an allowed distro."},
    {.name = tags::min_core_client_version,
     .type = Type::integer,
     .unit = &units::program_version,
     .subject = "BOINC client version",
     .check = at_least<&Facts::client_version>,
     .remedy = remedy::update_client,
     .doc = "The least version of the BOINC client. hostfit's client counts as 8.3.0."},
    {.name = "max_core_client_version",
     .type = Type::integer,
     .unit = &units::program_version,
     .subject = "BOINC client version",
     .check = at_most<&Facts::client_version>,
     .doc = "The greatest."},
    {.name = "host_summary_regex",
     .type = Type::regex,
     .origin = Origin::old_boinc,
     .subject = "the host's summary",
     .check = {Level::host, judge_summary, need_match, have_summary},
     .doc = "Found in BOINC's one-line summary of the client, its GPUs and VirtualBox, which "
            "`explain` shows. BOINC's servers obey it up to release 1.4. Later ones ignore it, and "
            "so does `--boinc-exact`."},
});

constexpr auto account = std::to_array<Tag>({
    {.name = "user_id",
     .type = Type::integer,
     .subject = "the account's id",
     .check = exactly<from_context<&Context::user_id>>,
     .doc = "Only this account (`--user-id`)."},
    {.name = "min_wu_id",
     .type = Type::integer,
     .subject = "the job's id",
     .check = at_least<from_context<&Context::job_id>>,
     .doc = "The least job id (`--job-id`)."},
    {.name = "max_wu_id",
     .type = Type::integer,
     .subject = "the job's id",
     .check = at_most<from_context<&Context::job_id>>,
     .doc = "The greatest."},
    {.name = "min_batch",
     .type = Type::integer,
     .subject = "the job's batch",
     .check = at_least<from_context<&Context::batch>>,
     .doc = "The least batch (`--batch`)."},
    {.name = "max_batch",
     .type = Type::integer,
     .subject = "the job's batch",
     .check = at_most<from_context<&Context::batch>>,
     .doc = "The greatest."},
    {.name = tags::infeasible_random,
     .type = Type::real,
     .unit = &units::share,
     .subject = "the random draw",
     .check = at_least<random_draw>,
     .doc =
         "The share of requests to refuse at random. `serve` draws afresh for each request. "
         "`check`, `explain` and `select` always draw just under 1, so that their answers repeat."},
    {.name = tags::project_prefs_tag,
     .type = Type::text,
     .doc = "Names an element of the account's project preferences (`--project-prefs`). `serve` "
            "keeps no such preferences, so there every host lacks the element."},
    {.name = tags::project_prefs_regex,
     .type = Type::regex,
     .needs = tags::project_prefs_tag,
     .doc = "Found in that element's text."},
    {.name = tags::project_prefs_default_true,
     .needs = tags::project_prefs_regex,
     .doc = "An account whose preferences lack the element passes."},
    {.name = tags::project_preference,
     .type = Type::text,
     .origin = Origin::implied,
     .shown_as = tags::project_prefs_regex,
     .subject = "the project preference {}",
     .check = preference_matches,
     .remedy = remedy::set_preference},
});

}  // namespace

std::span<const Tag> cpu_tags() { return cpu; }
std::span<const Tag> system_tags() { return system_rows; }
std::span<const Tag> account_tags() { return account; }

}  // namespace hostfit::engine
