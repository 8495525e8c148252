#include <fmt/format.h>

#include <algorithm>

#include "engine/build_needs.hpp"
#include "judging/candidates.hpp"
#include "judging/evaluate.hpp"
#include "support/text.hpp"
#include "table/nvidia_drivers.hpp"
#include "table/other_drivers.hpp"
#include "table/remedies.hpp"

// Looks for changes of software and settings after which the host passes. Each step is applied to
// a copy of the host, which is then judged afresh, so no advice is given on trust. Where none is
// enough, the hardware that it takes is named instead.
namespace hostfit {
namespace engine {
namespace {

constexpr int max_steps = 12;

void add_once(std::vector<std::string>& list, std::string text) {
  if (std::ranges::count(list, text) == 0) list.push_back(std::move(text));
}

bool has_unused_gpu(const Facts& facts) {
  return std::ranges::any_of(facts.host->gpus, &Gpu::unused);
}

/// A host on its way to passing.
class Attempt {
 public:
  Attempt(const PlanClass& plan_class, const Facts& facts, Context context)
      : plan_class_(plan_class),
        machine_(facts),
        host_(*facts.host),
        context_(std::move(context)),
        dialect_(facts.dialect),
        settings_{facts.max_ncpus, facts.cpu_speed, {std::string(facts.first_platform)}} {}

  /// Mends the host for the sake of one GPU, or else of whichever CPU driver is nearest.
  std::string pursue(std::optional<std::size_t> gpu) {
    if (gpu) host_.gpus = {Gpu(host_.gpus[*gpu])};
    for (int step = 0; step < max_steps; ++step) {
      const Host before = host_;
      const Context context = context_;
      const HostFacts facts(before, dialect_, settings_);
      if (evaluate(plan_class_, facts, context).outcome == Outcome::pass) return words();
      if (!take_step(subject_for(plan_class_, facts, context))) break;
    }
    return {};
  }

  /// Mends one condition. False when that is not in the volunteer's power.
  bool mend(const Setting& condition, const Subject& subject) {
    Change change = change_for(subject);
    std::string step = remedy::mend(condition, change);
    if (step.empty()) return false;
    if (!change.only_updates_client) add_once(steps_, std::move(step));
    return true;
  }

  [[nodiscard]] std::string words() const {
    std::vector<std::string> all = steps_;
    const std::optional<Version>& client = host_.client.version;
    if (client != machine_.host->client.version)
      all.push_back(remedy::client_update_words(*client));
    return fmt::format("{}", fmt::join(all, ", and "));
  }

 private:
  bool take_step(Subject subject) {
    subject.device = nearest_candidate(subject).device;
    const auto failing = std::ranges::find_if(plan_class_.conditions, [&](const Setting& each) {
      const bool can_judge = subject.device != nullptr || level_of(each) == Level::host;
      return can_judge && judge(each, subject) == Outcome::fail;
    });
    return failing != plan_class_.conditions.end() && mend(*failing, subject);
  }

  /// Finds the subject's device in the copy that is to be changed.
  Change change_for(const Subject& subject) {
    Change change{host_, context_, subject, machine_};
    if (subject.device == nullptr) return change;
    const Host& before = *subject.facts.host;
    const Gpu* const gpu = subject.device->gpu;
    if (gpu != nullptr) change.gpu = &host_.gpus[gpu - before.gpus.data()];
    if (const OpenclDevice* opencl = subject.device->opencl) {
      change.opencl = gpu != nullptr
                          ? &change.gpu->opencl[opencl - gpu->opencl.data()]
                          : &host_.opencl_cpu_prop[opencl - before.opencl_cpu_prop.data()];
    }
    return change;
  }

  const PlanClass& plan_class_;
  const Facts& machine_;
  Host host_;
  Context context_;
  Dialect dialect_;
  Settings settings_;
  std::vector<std::string> steps_;
};

bool is_built_for_older_cards(const Setting& condition, const Device& card) {
  const auto is_later_cuda = [&](const CudaCode& code) {
    const auto capability = 100 * (code.architecture / 10) + code.architecture % 10;
    return capability > card.compute_capability.value;
  };
  const auto is_later_amd = [&](const AmdCode& code) {
    return code.first.number > card.gfx_target.value;
  };
  return (!condition.cuda_codes.empty() || !condition.amd_codes.empty()) &&
         std::ranges::none_of(condition.cuda_codes, is_later_cuda) &&
         std::ranges::none_of(condition.amd_codes, is_later_amd);
}

/// Whether the condition fails because the hardware falls short. What the host left unsaid is no
/// such failure, and neither is an upper bound: nobody is told to get something lesser.
bool blames_hardware(const Setting& condition, const Subject& subject) {
  const Tag& tag = *condition.tag;
  if (is_too_new_for_card(condition, subject)) return true;
  if (has_outlived_its_drivers(condition, subject)) return true;
  if (tag.hardware.empty() || tag.check.bound == Bound::most) return false;
  if (tag.check.has_figure != nullptr && !tag.check.has_figure(subject)) return false;
  if (condition.number > tag.unit->most) return false;
  const Facts& facts = subject.facts;
  if (tag.name == tags::min_ncpus && condition.number > facts.max_ncpus) return false;
  if (tag.type == Type::feature && facts.host->cpu.features.empty()) return false;
  if (level_of(condition) == Level::host) return true;
  if (is_built_for_older_cards(condition, *subject.device)) return false;
  if (tag.type == Type::gfx_targets) {
    return std::ranges::max(condition.gfx_targets).number > subject.device->gfx_target.value;
  }
  const Target& target = subject.plan_class.target;
  return target.is_gpu() && (!target.opencl || subject.device->opencl != nullptr);
}

/// What stands between a host and a class, sorted by what would mend it.
struct Obstacles {
  bool other_gpu = false;
  std::vector<std::string> machine;  ///< What another machine must have.
  std::vector<std::string> steps;    ///< What software and settings must change besides.
  bool hopeless = false;
};

/// Whether the class is for older or lesser cards than this one, or than those on sale.
bool wants_lesser_gpu(const Subject& subject) {
  return std::ranges::any_of(subject.plan_class.on_device, [&](const Condition& each) {
    const Tag& tag = *each.setting->tag;
    const bool is_of_the_past = tag.name == tags::cal || tag.name == tags::need_ati_libs ||
                                tag.name == tags::need_amd_libs || tag.name == tags::without_opencl;
    if (!is_of_the_past && (tag.check.bound != Bound::most || tag.hardware.empty())) return false;
    return subject.device == nullptr || judge(*each.setting, subject) == Outcome::fail;
  });
}

/// What the volunteer can do about one condition; empty when nothing.
std::string step_for(const Setting& condition, const Subject& subject) {
  if (condition.tag->remedy == nullptr) return {};
  Attempt attempt(subject.plan_class, subject.facts, subject.context);
  return attempt.mend(condition, subject) ? attempt.words() : std::string();
}

bool needs_other_system(const Setting& condition, const Subject& subject) {
  const bool is_unmet = subject.device == nullptr || judge(condition, subject) == Outcome::fail;
  return subject.plan_class.target.is_for(Vendor::nvidia) && is_unmet &&
         is_too_new_for_system(condition, subject.facts);
}

Obstacles obstacles_of(const Subject& subject) {
  const PlanClass& plan_class = subject.plan_class;
  const auto fails = [&](const Setting& each) { return judge(each, subject) == Outcome::fail; };
  const auto rules_out_the_device = [&](const Condition& each) {
    const Setting& setting = *each.setting;
    return fails(setting) && blames_hardware(setting, subject) &&
           step_for(setting, subject).empty();
  };
  Obstacles found;
  const auto lacks_gpu = [&](const Setting& any_gpu) {
    return fails(any_gpu) && (!has_unused_gpu(subject.facts) || step_for(any_gpu, subject).empty());
  };
  found.other_gpu = subject.device == nullptr
                        ? plan_class.target.is_gpu() && lacks_gpu(plan_class.conditions.front())
                        : std::ranges::any_of(plan_class.on_device, rules_out_the_device);
  found.hopeless = found.other_gpu && wants_lesser_gpu(subject);
  const auto rules_out_the_system = [&](const Condition& each) {
    return needs_other_system(*each.setting, subject);
  };
  if (std::ranges::any_of(plan_class.on_device, rules_out_the_system)) {
    found.machine.emplace_back(
        "a system that NVIDIA still makes drivers for (64-bit Linux, or Windows 10 or later)");
  }
  for (const Setting& condition :
       std::span(plan_class.conditions).subspan(found.other_gpu ? 1 : 0)) {
    const bool on_device = level_of(condition) == Level::device;
    if ((on_device && (found.other_gpu || subject.device == nullptr)) || !fails(condition))
      continue;
    if (std::string step = step_for(condition, subject); !step.empty()) {
      add_once(found.steps, std::move(step));
    } else if (blames_hardware(condition, subject)) {
      add_once(found.machine, hardware_words(condition));
    } else if (!needs_other_system(condition, subject)) {
      found.hopeless = true;
    }
  }
  return found;
}

/// The oldest NVIDIA cards that the class's bounds on the driver leave, if they rule out any that
/// its bound on the compute capability does not. Empty when they leave none.
std::optional<std::string> wanted_generation(const PlanClass& plan_class) {
  std::vector<const Setting*> conditions;
  Version least;
  for (const Condition& each : plan_class.on_device) {
    conditions.push_back(each.setting);
    if (each.setting->tag->name != tags::min_nvidia_compcap) continue;
    least = units::compute_capability.unpack(each.setting->number);
  }
  const std::span<const nvidia::Generation> all = nvidia::generations();
  const nvidia::Generation* const first =
      nvidia::generation_of(std::max(least, all.front().capability));
  for (const nvidia::Generation& each : all.subspan(static_cast<std::size_t>(first - all.data()))) {
    if (!some_driver_serves(each, conditions)) continue;
    return &each == first ? ""
                          : fmt::format("a chip of the {} generation or a later one (from {} on)",
                                        each.name, each.cards);
  }
  return std::nullopt;
}

/// All that the class asks of a card, since the next one may lack what this one has. Empty when no
/// card would do.
std::string wanted_gpu(const Subject& subject) {
  const PlanClass& plan_class = subject.plan_class;
  std::vector<std::string> traits;
  if (plan_class.target.is_for(Vendor::nvidia)) {
    const std::optional<std::string> generation = wanted_generation(plan_class);
    if (!generation) return {};
    if (!generation->empty()) traits.push_back(*generation);
  }
  for (const Condition& each : plan_class.on_device) {
    if (has_outlived_its_drivers(*each.setting, subject))
      add_once(traits, "a newer chip than this one");
    if (!each.setting->tag->hardware.empty()) add_once(traits, hardware_words(*each.setting));
  }
  const std::string kind = subject_of(plan_class.conditions.front());
  return traits.empty() ? kind : fmt::format("{} with {}", kind, fmt::join(traits, " and "));
}

}  // namespace
}  // namespace engine

std::string hardware_way_out(const PlanClass& plan_class, const HostFacts& facts,
                             const Context& context) {
  engine::Subject subject = engine::subject_for(plan_class, facts, context);
  subject.device = engine::nearest_candidate(subject).device;
  const engine::Obstacles found = engine::obstacles_of(subject);
  std::vector<std::string> parts;
  if (!found.machine.empty()) {
    parts.push_back(fmt::format("a machine with {}", fmt::join(found.machine, " and ")));
  }
  if (found.other_gpu) parts.push_back(engine::wanted_gpu(subject));
  if (found.hopeless || parts.empty() || parts.back().empty()) {
    const bool is_projects_matter = only_build_refuses(plan_class, facts, context);
    return is_projects_matter ? "ask the project for a build that runs on this machine" : "";
  }

  std::string advice = fmt::format("it takes {}", fmt::join(parts, ", and "));
  if (found.other_gpu && subject.device == nullptr) {
    advice += "; if this machine has one, `hostfit doctor` shows what its driver lacks";
  }
  if (!found.steps.empty()) advice += fmt::format("; also {}", fmt::join(found.steps, ", and "));
  return printable(advice);
}

std::string way_out(const PlanClass& plan_class, const HostFacts& facts, const Context& context) {
  if (evaluate(plan_class, facts, context).outcome != Outcome::fail) return {};
  const engine::Facts& derived = engine::derived(facts);
  const engine::Target& target = plan_class.target;
  if (!target.is_gpu() ||
      (engine::has_unused_gpu(derived) && engine::first_candidate(target, derived) == nullptr)) {
    return printable(engine::Attempt(plan_class, derived, context).pursue({}));
  }

  // The nearest card may fail on its hardware where another needs only a driver.
  constexpr int max_cards = 8;
  int tried = 0;
  for (const engine::Device* device = engine::first_candidate(target, derived);
       device != nullptr && tried < max_cards;
       device = engine::next_candidate(target, derived, *device)) {
    if (!device->first_of_gpu) continue;
    ++tried;
    const auto gpu = static_cast<std::size_t>(device->gpu - facts.host().gpus.data());
    const std::string advice = engine::Attempt(plan_class, derived, context).pursue(gpu);
    if (!advice.empty()) return printable(advice);
  }
  return {};
}

}  // namespace hostfit
