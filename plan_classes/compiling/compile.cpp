#include "compiling/compile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "hostfit/plan_classes/inspection.hpp"
#include "support/text.hpp"

namespace hostfit::engine {
namespace {

using Kind = Target::Kind;

Setting implied(TagName tag, double number = 1, std::string text = {}) {
  return {.tag = &tag_named(tag), .text = std::move(text), .number = number};
}

Setting asks_for_device(const Target& target) {
  if (target.kind == Kind::opencl_cpu) return implied(tags::any_cpu_driver);
  if (target.kind == Kind::type_regex) return implied(tags::any_gpu_by_regex, 1, target.type);
  const KnownResource* const maker = find_resource(target.vendor);
  return implied(tags::any_gpu, 1,
                 maker != nullptr ? fmt::format("{} {}", maker->article, maker->title)
                                  : "a coprocessor of type " + in_quotes(target.type));
}

class Compiler {
 public:
  Compiler(Definition& definition, Dialect dialect, PlanClass& result)
      : definition_(definition),
        settings_(definition.settings),
        dialect_(dialect),
        result_(result) {}

  void run() {
    result_.target = target_of(settings_, dialect_);
    // A message that was laid out over several lines is one line to whoever reads it.
    result_.refusal_message =
        fmt::format("{}", fmt::join(split_words(settings_.text(tags::refusal_message)), " "));
    compile_rollout();
    compile_usage();
    for (const Setting* setting : settings_.all()) add_written(*setting);
    add_implied();
    std::ranges::stable_sort(result_.conditions, {},
                             [](const Setting& each) { return rank_of(*each.tag); });
  }

 private:
  [[nodiscard]] bool exact() const { return dialect_ == Dialect::boinc_exact; }
  [[nodiscard]] const Target& target() const { return result_.target; }
  void add(Setting condition) { result_.conditions.push_back(std::move(condition)); }

  /// Whether the setting is there, says something, and has an effect in this class.
  [[nodiscard]] bool acts(TagName name) const {
    return settings_.has(name) && why_inert(*settings_.find(name), settings_, target()).empty();
  }

  void compile_rollout() {
    const Setting* const rollout = settings_.find(tags::rollout_percent);
    if (rollout == nullptr) return;
    result_.rollout_percent = rollout->number;
    if (is_percent(rollout->number)) return;
    definition_.errors.push_back(error_at(
        rollout->line, "bad-value",
        fmt::format("<rollout_percent> holds {}, which is no share of hosts", rollout->text),
        "write a number from 0 to 100"));
  }

  void compile_usage() {
    UsageRule& usage = result_.usage;
    usage.avg_ncpus = settings_.number(tags::avg_ncpus);
    usage.projected_scale = settings_.number(tags::projected_flops_scale, 1);
    usage.cmdline = settings_.text(tags::cmdline);
    if (target().is_gpu()) {
      compile_gpu_usage(usage);
    } else {
      compile_cpu_usage(usage);
    }
    if (settings_.has(tags::stock_no_usage)) usage.kind = UsageRule::Kind::none;
  }

  void compile_cpu_usage(UsageRule& usage) {
    usage.nthreads_cmdline = settings_.has(tags::nthreads_cmdline);
    // Who asks for 16 CPUs and passes the app its thread count does not mean one thread.
    const bool tells_threads = usage.nthreads_cmdline || contains(usage.cmdline, "{ncpus}");
    const double least_threads =
        tells_threads && !exact() ? std::max(1.0, std::ceil(settings_.number(tags::min_ncpus))) : 1;
    usage.max_threads = settings_.number(tags::max_threads, least_threads);
    usage.in_virtualbox = settings_.has(tags::virtualbox);
    usage.cmdline_needs_acceleration = settings_.has(tags::stock_vbox_cmdline);
    usage.memory_base = settings_.number(tags::mem_usage_base_mb) * mebibyte;
    usage.memory_per_cpu = settings_.number(tags::mem_usage_per_cpu_mb) * mebibyte;
  }

  void compile_gpu_usage(UsageRule& usage) {
    usage.kind =
        settings_.has(tags::stock_gpu_usage) ? UsageRule::Kind::stock_gpu : UsageRule::Kind::gpu;
    usage.ngpus = settings_.number(tags::ngpus, 1);
    usage.fills_as_boinc = exact();
    usage.cpu_frac = settings_.number(tags::cpu_frac, usage.cpu_frac);
    usage.peak_scale = settings_.number(tags::gpu_peak_flops_scale, 1);
    usage.utilization_preference = settings_.text(tags::gpu_utilization_tag);
    const TagName ram =
        settings_.has(tags::gpu_ram_used_mb) ? tags::gpu_ram_used_mb : tags::min_gpu_ram_mb;
    usage.gpu_ram = settings_.number(ram) * mebibyte;
    if (usage.ngpus >= 0 || exact()) return;
    add(implied(tags::job_fits_card, usage.gpu_ram / mebibyte));
    if (usage.gpu_ram > Bytes{}) return;
    definition_.errors.push_back(
        error_at(settings_.find(tags::ngpus)->line, "bad-value",
                 "a negative <ngpus> shares the card by memory, but the class gives no job's size",
                 "add <gpu_ram_used_mb>"));
  }

  /// The setting as it is judged, or nothing when it has no effect.
  std::optional<Setting> prepared(const Setting& written, bool in_group) {
    const std::string inert = why_inert(written, settings_, target());
    if (!inert.empty()) {
      // BOINC's tags may lie idle, as they do in BOINC; elsewhere that would hide a mistake.
      if (in_group || written.tag->origin == Origin::hostfit) {
        definition_.errors.push_back(
            error_at(written.line, "no-effect",
                     fmt::format("<{}> cannot be judged {}", written.tag->name, inert),
                     "mend or remove it"));
      }
      return std::nullopt;
    }
    if (!says_something(written) && !in_group) return std::nullopt;
    if (!says_something(written)) {
      definition_.errors.push_back(
          error_at(written.line, "no-effect",
                   fmt::format("<{}> is off, 0 or empty, and so no condition", written.tag->name),
                   "remove it"));
    }
    Setting setting = written;
    if (setting.tag->type == Type::feature)
      setting.feature = Feature::named(setting.text, dialect_);
    if (setting.tag->type != Type::group) return setting;
    setting.members.clear();
    for (const Setting& member : written.members) {
      if (auto kept = prepared(member, true)) setting.members.push_back(std::move(*kept));
    }
    return setting;
  }

  void add_written(const Setting& written) {
    const std::string_view name = written.tag->name;
    if (!written.tag->is_condition() || name == tags::opencl) return;
    std::optional<Setting> setting = prepared(written, false);
    if (!setting) return;
    if (name == tags::min_libc_version && acts(tags::wsl)) {
      add(implied(tags::wsl_libc, setting->number));
      if (!exact()) return;
    }
    if (name == tags::docker && acts(tags::min_boinc_wsl_distro_version)) {
      setting->tag = &tag_named(tags::docker_in_boinc_distro);
    }
    // BOINC knows no driver for a device that it found by its type's name.
    if (exact() && target().kind != Kind::vendor && setting->tag->unit == &units::driver_number)
      return;
    add(std::move(*setting));
  }

  void add_implied() {
    if (target().kind != Kind::cpu) add(asks_for_device(target()));
    if (target().opencl) add(implied(tags::working_driver));
    if (target().is_gpu()) add_implied_for_gpu();
    if (acts(tags::virtualbox)) add(implied(tags::platform_width, settings_.number(tags::is64bit)));
    if (acts(tags::project_prefs_tag)) {
      Setting preference =
          implied(tags::project_preference, settings_.number(tags::project_prefs_default_true),
                  settings_.text(tags::project_prefs_tag));
      preference.members = {*settings_.find(tags::project_prefs_regex)};
      add(std::move(preference));
    }
    if (acts(tags::mem_usage_per_cpu_mb)) {
      const double threads = settings_.has(tags::min_ncpus) ? settings_.number(tags::min_ncpus) : 1;
      const UsageRule& usage = result_.usage;
      add(implied(tags::threads_fit_memory,
                  (usage.memory_base + usage.memory_per_cpu * threads) / mebibyte));
    }
  }

  void add_implied_for_gpu() {
    if (target().opencl) add(implied(tags::opencl));
    if (target().is_for(Vendor::amd) && result_.usage.kind == UsageRule::Kind::gpu) {
      add(implied(tags::readable_cal_version));
    }
    if (acts(tags::docker) && !target().is_for(Vendor::apple))
      add(implied(tags::gpu_in_wsl, settings_.number(tags::cuda)));
  }

  Definition& definition_;
  SettingList settings_;
  Dialect dialect_;
  PlanClass& result_;
};

std::uint64_t fingerprint_of(const Setting& setting, std::uint64_t hash) {
  const bool numeric = setting.tag->type == Type::integer || setting.tag->type == Type::real;
  hash = combine(hash, hash_of(setting.tag->name));
  hash = combine(hash, numeric ? 0 : hash_of(setting.text));
  hash = combine(hash, std::bit_cast<std::uint64_t>(setting.number));
  for (const Setting& member : setting.members) hash = fingerprint_of(member, hash);
  return combine(hash, setting.members.size());
}

std::uint64_t fingerprint_of(const std::vector<Setting>& settings, Dialect dialect) {
  std::vector<const Setting*> kept = SettingList(settings).all();
  std::erase_if(kept, [](auto* each) {
    return each->tag->name == tags::name || each->tag->name == tags::extends;
  });
  std::ranges::stable_sort(kept, {}, [](auto* each) { return rank_of(*each->tag); });
  auto hash = static_cast<std::uint64_t>(dialect);
  for (const Setting* setting : kept) hash = fingerprint_of(*setting, hash);
  return hash;
}

bool is_draw(const Setting& setting) {
  return setting.tag->name == tags::infeasible_random ||
         std::ranges::any_of(setting.members, is_draw);
}

void index_conditions(PlanClass& plan_class) {
  plan_class.draws_at_random = std::ranges::any_of(plan_class.conditions, is_draw);
  const std::size_t first = plan_class.target.kind == Kind::cpu ? 0 : 1;
  for (std::size_t at = first; at < plan_class.conditions.size(); ++at) {
    const Setting& setting = plan_class.conditions[at];
    (level_of(setting) == Level::host ? plan_class.on_host : plan_class.on_device)
        .push_back({setting.tag->check.judge, &setting, Assessment::bit(at)});
  }
}

std::shared_ptr<PlanClass> unindexed_copy(const PlanClass& rules) {
  auto result = std::make_shared<PlanClass>();
  result->name = rules.name;
  result->refusal_message = rules.refusal_message;
  result->rollout_percent = rules.rollout_percent;
  result->target = rules.target;
  result->usage = rules.usage;
  result->function = rules.function;
  result->conditions = rules.conditions;
  result->fingerprint = rules.fingerprint;
  return result;
}

std::shared_ptr<PlanClass> with_one_condition(std::string_view name, Setting condition) {
  auto result = std::make_shared<PlanClass>();
  result->name = name;
  result->fingerprint = fingerprint_of(condition, hash_of(name));
  result->conditions.push_back(std::move(condition));
  index_conditions(*result);
  return result;
}

}  // namespace

std::shared_ptr<const PlanClass> compile(Definition& definition, std::string_view file,
                                         Dialect dialect) {
  auto result = std::make_shared<PlanClass>();
  result->name = definition.name;
  Compiler(definition, dialect, *result).run();
  if (!definition.errors.empty()) {
    const LintFinding& first = *std::ranges::min_element(definition.errors, {}, &LintFinding::line);
    const std::string fault = to_string(Diagnostic{std::string(file), first.line, with_fix(first)});
    return refusing_class(
        definition.name,
        fmt::format("the class {} is faulty: {}", in_quotes(definition.name), fault),
        defined_resource(*result));
  }
  result->fingerprint = fingerprint_of(definition.settings, dialect);
  index_conditions(*result);
  return result;
}

std::shared_ptr<const PlanClass> compile(std::shared_ptr<const PlanFunction> function) {
  auto result =
      with_one_condition(function->name, implied(tags::function, 1, function->requirement));
  result->target.resource = function->resource;
  result->usage.cmdline = function->cmdline;
  result->function = std::move(function);
  result->draws_at_random = true;  // A function may read any of its context.
  return result;
}

std::shared_ptr<const PlanClass> reduced(const PlanClass& rules,
                                         bool (*is_dropped)(const Setting&)) {
  const std::shared_ptr<PlanClass> result = unindexed_copy(rules);
  std::erase_if(result->conditions, is_dropped);
  result->fingerprint = combine(rules.fingerprint, result->conditions.size());
  index_conditions(*result);
  if (rules.without_needs) result->without_needs = reduced(*rules.without_needs, is_dropped);
  return result;
}

std::shared_ptr<const PlanClass> extended(std::shared_ptr<const PlanClass> rules,
                                          std::vector<Setting> more) {
  const std::shared_ptr<PlanClass> result = unindexed_copy(*rules);
  for (Setting& condition : more) {
    result->fingerprint = fingerprint_of(condition, result->fingerprint);
    result->conditions.push_back(std::move(condition));
  }
  index_conditions(*result);
  result->draws_at_random = rules->draws_at_random;
  result->without_needs = std::move(rules);
  return result;
}

std::shared_ptr<const PlanClass> refusing_class(std::string_view name, std::string reason,
                                                std::string_view resource) {
  auto result = with_one_condition(name, implied(tags::fault, 1, reason));
  result->fault = std::move(reason);
  result->target.type = resource.empty() ? cpu_resource : resource;
  result->target.resource = result->target.type;
  return result;
}

}  // namespace hostfit::engine
