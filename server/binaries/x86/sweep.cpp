#include "binaries/x86/sweep.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <limits>
#include <queue>
#include <vector>

// Bytes are known to be code when they follow an anchor: the start of a function, or the target of
// a branch. Other bytes count only if they decode, without a fault, up to a return or a jump.
namespace hostfit::binaries::x86 {
namespace {

constexpr std::uint64_t nowhere = std::numeric_limits<std::uint64_t>::max();
/// How many instructions must decode in a row before bytes that follow data are believed again.
constexpr std::uint64_t streak_for_trust = 48;
constexpr std::size_t max_held = std::size_t{1} << 14U;

class Sweeper {
 public:
  Sweeper(Decoder& decoder, const Layout& layout)
      : decoder_(decoder), layout_(layout), avx_(features_named("avx")) {}

  Tally run() {
    for (const Region& region : layout_.code) {
      next_function_ =
          std::ranges::lower_bound(layout_.functions, region.address, {}, &Function::start);
      targets_ = {};
      held_.clear();
      anchored_ = false;
      streak_ = streak_for_trust;
      for (std::uint64_t at = region.address; region.covers(at);) at = step(at);
    }
    return tally_;
  }

 private:
  [[nodiscard]] std::uint64_t next_start() const {
    return next_function_ == layout_.functions.end() ? nowhere : next_function_->start;
  }
  [[nodiscard]] std::uint64_t next_target() const {
    return targets_.empty() ? nowhere : targets_.top();
  }

  void pass_anchors(std::uint64_t at) {
    bool is_anchor = at == layout_.entry;
    for (; next_start() <= at; ++next_function_) {
      if (next_start() != at) continue;
      end_run(anchored_);
      is_anchor = true;
      has_switch_ = false;
      function_end_ = next_function_->end;
      counted_ = 0;
      counted_vectors_ = false;
    }
    for (; next_target() <= at; targets_.pop()) is_anchor = is_anchor || next_target() == at;
    if (!is_anchor) return;
    end_run(anchored_);
    anchored_ = true;
    streak_ = streak_for_trust;
  }

  /// Returns the next address to look at.
  std::uint64_t step(std::uint64_t at) {
    pass_anchors(at);
    const std::optional<Instruction> found = decoder_.at(at);
    // Real code may branch over a prefix, so only unknown bytes give way to a branch's target.
    const std::uint64_t limit = anchored_ ? next_start() : std::min(next_start(), next_target());
    if (!found || found->next > limit) {
      end_run(false);
      anchored_ = false;
      streak_ = 0;
      return at + 1;
    }
    ++streak_;
    // A cpuid that is doubted still counts, since it only makes needs less certain.
    tally_.has_cpuid = tally_.has_cpuid || found->is_cpuid;
    const bool leads_ahead = found->flow != Flow::call && found->target > at;
    if ((found->features != 0 || found->is_old_sse || leads_ahead) && held_.size() < max_held) {
      held_.push_back(*found);
    }
    if (found->flow != Flow::onward && (anchored_ || !found->goes_on())) {
      end_run(anchored_ || streak_ >= streak_for_trust);
    }
    if (!found->goes_on()) leave(*found);
    return found->next;
  }

  void leave(const Instruction& last) {
    // The cases of a switch are reached through a table, so no branch names them.
    if (anchored_ && last.flow == Flow::computed_jump && last.slot == 0) has_switch_ = true;
    anchored_ = has_switch_ && last.next < function_end_;
    if (last.next >= function_end_ && last.flow == Flow::stop) {
      counted_ = 0;
      counted_vectors_ = false;
    }
  }

  void end_run(bool is_code) {
    if (is_code) {
      for (const Instruction& instruction : held_) count(instruction);
    }
    held_.clear();
  }

  void count(const Instruction& instruction) {
    constexpr std::uint64_t nearby = std::uint64_t{1} << 18U;
    if (instruction.target > instruction.address && instruction.target < next_start() &&
        instruction.target - instruction.address < nearby && targets_.size() < max_held) {
      targets_.push(instruction.target);
    }
    tally_.has_scalar_avx = tally_.has_scalar_avx || instruction.is_scalar_avx;
    if (instruction.is_old_sse) {
      if (tally_.old_sse.instructions++ == 0) tally_.old_sse.first_address = instruction.address;
      if (!counted_vectors_) ++tally_.old_sse.functions;
    }
    if ((instruction.is_old_sse || (instruction.features & avx_) != 0) && !counted_vectors_) {
      counted_vectors_ = true;
      ++tally_.vector_functions;
    }
    for (Features left = instruction.features; left != 0; left &= left - 1) {
      const int bit = std::countr_zero(left);
      Tally::Use& use = tally_.uses[bit];
      if (use.instructions++ == 0) use.first_address = instruction.address;
      if ((counted_ >> bit & 1U) == 0) ++use.functions;
    }
    counted_ |= instruction.features;
    tally_.features |= instruction.features;
  }

  Decoder& decoder_;
  const Layout& layout_;
  Features avx_;
  Tally tally_;

  std::vector<Function>::const_iterator next_function_;
  std::priority_queue<std::uint64_t, std::vector<std::uint64_t>, std::greater<>> targets_;
  std::vector<Instruction> held_;  ///< Those of the present run that count if it proves to be code.
  bool anchored_ = false;
  std::uint64_t streak_ = 0;

  // Of the present function.
  std::uint64_t function_end_ = 0;
  bool has_switch_ = false;
  Features counted_ = 0;
  bool counted_vectors_ = false;
};

}  // namespace

Tally sweep(Decoder& decoder, const Layout& layout) { return Sweeper(decoder, layout).run(); }

}  // namespace hostfit::binaries::x86
