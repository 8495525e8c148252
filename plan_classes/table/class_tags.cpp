#include "compiling/plan_class.hpp"
#include "judging/usage.hpp"
#include "table/checks.hpp"
#include "table/remedies.hpp"

// Tags that shape a class, group its conditions, or set its usage.
namespace hostfit::engine {
namespace {

/// Three-valued logic: one member with the `deciding` outcome settles it.
Outcome settle(const Setting& group, const Subject& subject, Outcome deciding, Outcome settled) {
  bool unknown = false;
  for (const Setting& member : group.members) {
    const Outcome outcome = judge(member, subject);
    if (outcome == deciding) return settled;
    unknown = unknown || outcome == Outcome::unknown;
  }
  return unknown ? Outcome::unknown : pass_if(settled == Outcome::fail);
}

/// The members that stand in the way of the group, or else those that carry it.
std::string have_members(const Setting& group, const Subject& subject) {
  const bool passes = judge(group, subject) == Outcome::pass;
  const bool inverted = group.tag->name == tags::none_of;
  std::string text;
  for (const Setting& member : group.members) {
    const Outcome outcome = judge(member, subject);
    if (outcome != Outcome::unknown && (outcome == Outcome::pass) != (passes != inverted)) continue;
    if (!text.empty()) text += group.tag->name == tags::any_of && !passes ? "; or " : "; and ";
    if (!passes && !inverted) {
      text += complaint_of(member, subject);
    } else if (member.tag->check.is_sentence) {
      text += member.tag->check.have(member, subject);
    } else {
      text += fmt::format("{} is {}", subject_of(member), member.tag->check.have(member, subject));
    }
  }
  return inverted && !passes ? text + ", which this class rules out" : text;
}

template <Outcome deciding, Outcome settled>
constexpr Check group{
    .judge = [](const Setting& setting,
                const Subject& subject) { return settle(setting, subject, deciding, settled); },
    .need = requirement_of,
    .have = have_members,
    .is_sentence = true,
};

constexpr Check faulty{
    .judge = [](const Setting&, const Subject&) { return Outcome::fail; },
    .need = [](const Setting&) -> std::string { return "known, and free of faults"; },
    .have = [](const Setting& setting, const Subject&) { return setting.text; },
    .is_sentence = true,
};

Decision decide(const Subject& subject) {
  return subject.plan_class.function->decide(subject.host_facts, subject.context);
}

constexpr Check by_function{
    .judge = [](const Setting&, const Subject& subject) { return decide(subject).verdict.outcome; },
    .need = [](const Setting& setting) { return setting.text; },
    .have = [](const Setting&, const Subject& subject) -> std::string {
      const Decision decision = decide(subject);
      if (!decision.reason.empty()) return printable(decision.reason);
      return decision.verdict.outcome == Outcome::pass ? "met" : "the class's function refuses";
    },
    .is_sentence = true,
};

Figure memory_for_threads(const Subject& subject) {
  return is_unaccelerated_vm(subject.plan_class.usage, subject.facts)
             ? Figure::without_value(Presence::waived)
             : subject.facts.memory;
}

constexpr auto structure = std::to_array<Tag>({
    {.name = tags::name,
     .type = Type::text,
     .doc = "The name that app versions give. Of two classes with one name, the first counts."},
    {.name = tags::extends,
     .type = Type::text,
     .origin = Origin::hostfit,
     .doc =
         "Starts from another class of the file, or from a stock one. The class's own tags "
         "replace those that it inherits, except tags that repeat, which add up. BOINC's scheduler "
         "inherits nothing, and takes a class that only inherits its `gpu_type` for a CPU class."},
    {.name = tags::refusal_message,
     .type = Type::text,
     .origin = Origin::hostfit,
     .doc = "The project's own words for a host that the class refuses, as plain text. They start "
            "the first reason, and the condition that failed follows in brackets."},
    {.name = tags::rollout_percent,
     .type = Type::real,
     .origin = Origin::hostfit,
     .doc = "The share of hosts, from 0 to 100, that may have the class's versions. A version's "
            "own `<rollout_percent>` comes first. See [releases](releases.md)."},
    {.name = tags::fault,
     .origin = Origin::implied,
     .shown_as = TagName("plan_class"),
     .subject = "the class",
     .check = faulty},
    {.name = tags::function,
     .origin = Origin::implied,
     .subject = "the class's function",
     .check = by_function},
});

constexpr auto groups = std::to_array<Tag>({
    {.name = tags::any_of,
     .type = Type::group,
     .origin = Origin::hostfit,
     .repeats = true,
     .subject = "a choice of conditions",
     .check = group<Outcome::pass, Outcome::pass>,
     .remedy = remedy::mend_member,
     .doc = "At least one of the conditions inside holds."},
    {.name = tags::all_of,
     .type = Type::group,
     .origin = Origin::hostfit,
     .repeats = true,
     .subject = "a set of conditions",
     .check = group<Outcome::fail, Outcome::fail>,
     .remedy = remedy::mend_member,
     .doc = "All of them hold: one alternative in an `any_of`."},
    {.name = tags::none_of,
     .type = Type::group,
     .origin = Origin::hostfit,
     .repeats = true,
     .subject = "an exclusion",
     .check = group<Outcome::pass, Outcome::fail>,
     .doc = "None of them holds."},
});

constexpr auto usage = std::to_array<Tag>({
    {.name = tags::avg_ncpus,
     .type = Type::real,
     .unit = &units::cpus,
     .doc = "The CPUs that a job uses, instead of the figure that the tags below work out."},
    {.name = tags::projected_flops_scale,
     .type = Type::real,
     .doc = "Multiplies the projected speed, by which versions are ranked. Default 1."},
    {.name = tags::cmdline,
     .type = Type::text,
     .origin = Origin::hostfit,
     .doc = "Arguments for the app. `{ncpus}`, `{opencl_driver}`, `{opencl_device}` (its place "
            "within its platform) and `{device_uuid}` are filled in."},
    {.name = tags::max_threads,
     .type = Type::integer,
     .scope = Scope::cpu,
     .unit = &units::cpus,
     .doc = "A job uses all usable CPUs, up to this many. Default 1."},
    {.name = tags::nthreads_cmdline,
     .scope = Scope::cpu,
     .doc = "Passes `--nthreads N` to the app."},
    {.name = tags::mem_usage_per_cpu_mb,
     .type = Type::real,
     .scope = Scope::cpu,
     .unit = &units::mebibytes,
     .doc = "Memory for each thread. A job gets the threads that fit and `--memory_size_mb N`; a "
            "host where `min_ncpus` threads do not fit is refused."},
    {.name = tags::mem_usage_base_mb,
     .type = Type::real,
     .scope = Scope::cpu,
     .needs = tags::mem_usage_per_cpu_mb,
     .unit = &units::mebibytes,
     .doc = "Memory that a job needs besides."},
    {.name = tags::threads_fit_memory,
     .type = Type::real,
     .origin = Origin::implied,
     .shown_as = tags::mem_usage_per_cpu_mb,
     .unit = &units::mebibytes,
     .subject = "usable memory",
     .check = at_least<memory_for_threads>,
     .remedy = remedy::allow_memory,
     .hardware = "{need} of usable memory"},
    {.name = tags::ngpus,
     .type = Type::real,
     .scope = Scope::gpu,
     .doc = "The share of a GPU that a job uses. Default 1. If negative, its share of the card's "
            "memory, so that jobs fill the card."},
    {.name = tags::gpu_utilization_tag,
     .type = Type::text,
     .scope = Scope::gpu,
     .doc = "Names a project preference whose number multiplies that share."},
    {.name = tags::cpu_frac,
     .type = Type::real,
     .scope = Scope::gpu,
     .unit = &units::share,
     .doc = "The part of a job's work that the CPU does. Default 0.1."},
    {.name = tags::gpu_peak_flops_scale,
     .type = Type::real,
     .scope = Scope::gpu,
     .doc = "The part of the card's peak speed that the app reaches. Default 1."},
    {.name = tags::gpu_ram_used_mb,
     .type = Type::real,
     .scope = Scope::gpu,
     .unit = &units::mebibytes,
     .doc = "The card memory that a job uses."},
});

}  // namespace

std::span<const Tag> structure_tags() { return structure; }
std::span<const Tag> group_tags() { return groups; }
std::span<const Tag> usage_tags() { return usage; }

}  // namespace hostfit::engine
