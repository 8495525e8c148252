#include "binaries/x86/function_flow.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace hostfit::binaries::x86 {
namespace {

constexpr std::uint64_t max_function_bytes = std::uint64_t{128} << 10U;

/// What a path has passed: features, and calls by their place in a list.
struct Passed {
  Features features = 0;
  std::uint64_t calls = 0;

  bool operator==(const Passed&) const = default;
  Passed operator&(const Passed& other) const {
    return {features & other.features, calls & other.calls};
  }
};

/// Without a table, a function is taken to end at the first place that no branch leads past.
std::uint64_t guess_end(Decoder& decoder, std::uint64_t start) {
  std::uint64_t furthest = start;
  bool after_call = false;
  for (std::uint64_t at = start; at - start < max_function_bytes;) {
    const std::optional<Instruction> instruction = decoder.at(at);
    if (!instruction) return at;
    // A call that never returns may be the last thing in it.
    const ZydisMnemonic mnemonic = decoder.details().mnemonic;
    const bool starts_function =
        instruction->is_padding || mnemonic == ZYDIS_MNEMONIC_ENDBR64 ||
        (mnemonic == ZYDIS_MNEMONIC_PUSH && decoder.details().opcode == 0x55);
    if (after_call && at > furthest && (starts_function || at % 16 == 0)) return at;
    if (instruction->flow == Flow::branch) furthest = std::max(furthest, instruction->target);
    after_call = instruction->flow == Flow::call;
    at = instruction->next;
    if (!instruction->goes_on() && at > furthest) return at;
  }
  return start;
}

class FlowFinder {
 public:
  FlowFinder(Decoder& decoder, Function bounds) : bounds_(bounds) { decode(decoder); }

  FunctionFlow result(const ComesBack& comes_back) {
    FunctionFlow flow;
    describe(flow);
    const Passed common = on_every_path(comes_back);
    flow.unavoidable = common.features & flow.features;
    for (std::size_t index = 0; index < calls_.size(); ++index) {
      if ((common.calls >> index & 1U) != 0) flow.unavoidable_calls.push_back(calls_[index]);
    }
    return flow;
  }

  [[nodiscard]] std::optional<std::vector<Instruction>> calls_before_return() const {
    if (code_.empty() || leading_out().size() != code_.size()) return std::nullopt;
    std::vector<Instruction> calls;
    for (const auto& [address, instruction] : code_) {
      if (instruction.is_system_call) return std::nullopt;
      if (instruction.flow == Flow::onward && leaves(instruction)) return std::nullopt;
      if (instruction.flow == Flow::call || instruction.flow == Flow::computed_jump ||
          (instruction.target != 0 && !code_.contains(instruction.target))) {
        calls.push_back(instruction);
      }
    }
    return calls;
  }

 private:
  [[nodiscard]] bool inside(std::uint64_t address) const {
    return address >= bounds_.start && address < bounds_.end;
  }

  void decode(Decoder& decoder) {
    for (std::vector<std::uint64_t> open{bounds_.start}; !open.empty();) {
      const std::uint64_t at = open.back();
      open.pop_back();
      if (!inside(at) || code_.contains(at)) continue;
      const std::optional<Instruction> instruction = decoder.at(at);
      if (!instruction) continue;
      code_.emplace(at, *instruction);
      if (instruction->flow == Flow::branch || instruction->flow == Flow::jump) {
        targets_.insert(instruction->target);
        open.push_back(instruction->target);
      }
      if (instruction->goes_on()) open.push_back(instruction->next);
    }
  }

  [[nodiscard]] bool is_call(const Instruction& instruction) const {
    if (instruction.slot != 0) return true;
    if (instruction.flow == Flow::jump) return !inside(instruction.target);
    return instruction.flow == Flow::call && instruction.target != 0;
  }

  void describe(FunctionFlow& flow) {
    bool block_counted = false;
    for (const auto& [address, instruction] : code_) {
      if (targets_.contains(address)) block_counted = false;
      if (instruction.features != 0) {
        ++flow.uses;
        if (!block_counted) ++flow.blocks;
        block_counted = true;
      }
      if (instruction.flow != Flow::onward) block_counted = false;
      flow.features |= instruction.features;
      flow.has_old_sse = flow.has_old_sse || instruction.is_old_sse;
      flow.has_scalar_avx = flow.has_scalar_avx || instruction.is_scalar_avx;
      flow.has_cpuid = flow.has_cpuid || instruction.is_cpuid;
      if (is_call(instruction) && call_bit(instruction) == 0 && calls_.size() < 64) {
        calls_.push_back(instruction);
      }
    }
  }

  [[nodiscard]] std::uint64_t call_bit(const Instruction& instruction) const {
    if (!is_call(instruction)) return 0;
    const auto found = std::ranges::find_if(calls_, [&](const Instruction& call) {
      return call.target == instruction.target && call.slot == instruction.slot;
    });
    return found == calls_.end() ? 0 : std::uint64_t{1} << (found - calls_.begin());
  }

  /// After a call such as exit(), the compiler puts code that is reached in some other way.
  [[nodiscard]] bool may_not_return(const Instruction& call) const {
    const auto next = code_.find(call.next);
    return next == code_.end() || next->second.is_padding || targets_.contains(call.next);
  }

  static std::vector<std::uint64_t> successors(const Instruction& instruction) {
    std::vector<std::uint64_t> next;
    if (instruction.flow == Flow::branch || instruction.flow == Flow::jump) {
      next.push_back(instruction.target);
    }
    if (instruction.goes_on()) next.push_back(instruction.next);
    return next;
  }

  [[nodiscard]] bool leaves(const Instruction& instruction) const {
    const std::vector<std::uint64_t> next = successors(instruction);
    return next.empty() || (instruction.flow == Flow::call && may_not_return(instruction)) ||
           !std::ranges::all_of(next, [&](std::uint64_t each) { return code_.contains(each); });
  }

  /// The instructions from which a way out can be seen. The rest are in endless loops.
  [[nodiscard]] std::set<std::uint64_t> leading_out() const {
    std::multimap<std::uint64_t, std::uint64_t> predecessors;
    std::vector<std::uint64_t> open;
    for (const auto& [address, instruction] : code_) {
      for (const std::uint64_t next : successors(instruction)) predecessors.emplace(next, address);
      if (leaves(instruction)) open.push_back(address);
    }
    std::set<std::uint64_t> found;
    while (!open.empty()) {
      const std::uint64_t at = open.back();
      open.pop_back();
      if (!found.insert(at).second) continue;
      for (auto [each, end] = predecessors.equal_range(at); each != end; ++each) {
        open.push_back(each->second);
      }
    }
    return found;
  }

  [[nodiscard]] Passed on_every_path(const ComesBack& comes_back) const {
    if (code_.empty()) return {};
    const std::set<std::uint64_t> not_endless = leading_out();
    std::optional<Passed> at_exits;
    std::map<std::uint64_t, Passed> before{{bounds_.start, {}}};
    for (std::set<std::uint64_t> open{bounds_.start}; !open.empty();) {
      const Instruction& instruction = code_.at(open.extract(open.begin()).value());
      Passed passed = before.at(instruction.address);
      passed.features |= instruction.features;
      passed.calls |= call_bit(instruction);
      if (leaves(instruction) || !not_endless.contains(instruction.address) ||
          instruction.is_system_call ||
          (instruction.flow == Flow::call && !comes_back(instruction))) {
        at_exits = at_exits.value_or(passed) & passed;
        // A path that goes on from here has passed no less.
        continue;
      }
      for (const std::uint64_t next : successors(instruction)) {
        if (!code_.contains(next)) continue;
        const auto [known, is_new] = before.emplace(next, passed);
        if (is_new || (known->second & passed) != known->second) open.insert(next);
        known->second = known->second & passed;
      }
    }
    return at_exits.value_or(Passed{});
  }

  Function bounds_;
  std::map<std::uint64_t, Instruction> code_;
  std::set<std::uint64_t> targets_;
  std::vector<Instruction> calls_;  ///< One for each of the first functions that it calls.
};

Function bounds_of(Decoder& decoder, const Layout& layout, std::uint64_t start) {
  const auto listed = std::ranges::lower_bound(layout.functions, start, {}, &Function::start);
  const bool known = listed != layout.functions.end() && listed->start == start;
  const std::uint64_t end = known ? listed->end : guess_end(decoder, start);
  return {start, std::min(end, start + max_function_bytes)};
}

}  // namespace

FunctionFlow flow_through(Decoder& decoder, const Layout& layout, std::uint64_t start,
                          const ComesBack& comes_back) {
  return FlowFinder(decoder, bounds_of(decoder, layout, start)).result(comes_back);
}

std::optional<std::vector<Instruction>> calls_before_return(Decoder& decoder, const Layout& layout,
                                                            std::uint64_t start) {
  return FlowFinder(decoder, bounds_of(decoder, layout, start)).calls_before_return();
}

}  // namespace hostfit::binaries::x86
