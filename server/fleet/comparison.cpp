#include "fleet/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "engine/internals.hpp"

namespace hostfit::server {
namespace {

bool lists(const std::vector<Requirement>& conditions, const Requirement& condition) {
  return std::ranges::count(conditions, condition.text, &Requirement::text) > 0;
}

/// "GPU memory: at least 2048 MiB -> at least 4096 MiB".
std::string transition(std::string_view before, std::string_view after) {
  const std::size_t colon = before.find(": ");
  if (colon != std::string_view::npos && after.starts_with(before.substr(0, colon + 2))) {
    after.remove_prefix(colon + 2);
  }
  return fmt::format("{} -> {}", before, after);
}

/// How `condition`, which is among `own`, came or went.
std::string history_of(const Requirement& condition, Side side, const std::vector<Requirement>& own,
                       const std::vector<Requirement>& others) {
  if (lists(others, condition)) return condition.text;
  const auto counterpart = std::ranges::find_if(others, [&](const Requirement& other) {
    return other.tag == condition.tag && !lists(own, other);
  });
  if (counterpart == others.end()) {
    return (side == Side::after ? "new condition, " : "dropped condition, ") + condition.text;
  }
  return side == Side::after ? transition(counterpart->text, condition.text)
                             : transition(condition.text, counterpart->text);
}

void describe_condition(const Both<const PlanClass*>& rules, const Cause& cause,
                        FleetChange& change) {
  const PlanClass& deciding = *rules[cause.side];
  if (const std::string& fault = class_fault(deciding); !fault.empty()) {
    change.tag = "faulty_class";
    change.cause = cause.side == Side::after ? fault : "mended; before, " + fault;
    return;
  }
  const std::vector<Requirement> own = requirements(deciding);
  const Requirement& condition = own.at(cause.index);
  const PlanClass* other = rules[opposite(cause.side)];
  change.tag = condition.tag;
  if (change.effect == Effect::unknown) {
    change.cause = "the source cannot settle: " + condition.text;
  } else {
    change.cause = history_of(condition, cause.side, own, other ? requirements(*other) : own);
  }
}

}  // namespace

std::optional<Cause> deciding_condition(const PlanClass& rules, const Question& question,
                                        Side side) {
  if (!class_fault(rules).empty()) return Cause{Cause::Kind::condition, side};
  const auto [failed, unknown] = assess(rules, question.facts(), question.context());
  const std::uint64_t deciding = failed != 0 ? failed : unknown;
  if (deciding == 0) return std::nullopt;
  return Cause{Cause::Kind::condition, side, static_cast<std::uint8_t>(std::countr_zero(deciding))};
}

bool differ_in_usage(const Both<const PlanClass*>& rules, const Both<Verdict>& verdicts) {
  // Not the GPU memory: it follows `min_gpu_ram_mb`, and matters only through the share of a card.
  const auto taken = [](const Verdict& verdict) {
    const Usage& usage = verdict.usage;
    return std::tie(verdict.gpu, verdict.opencl, usage.avg_ncpus, usage.gpu_usage, usage.mem_usage);
  };
  if (taken(verdicts.before) != taken(verdicts.after)) return true;
  return rules.before != nullptr && rules.after != nullptr &&
         command_line(*rules.before, verdicts.before) != command_line(*rules.after, verdicts.after);
}

void describe_rule_change(const Both<const PlanClass*>& rules, const Cause& cause,
                          FleetChange& change) {
  if (cause.kind == Cause::Kind::condition) {
    describe_condition(rules, cause, change);
  } else if (cause.kind == Cause::Kind::speed) {
    change.tag = "projected_flops";
    change.cause = "a job is projected to run at another speed";
  } else {
    change.tag = "usage";
    change.cause = "a job gets another device, share of the host or command line";
  }
}

}  // namespace hostfit::server
