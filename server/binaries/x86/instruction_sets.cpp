#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "binaries/x86/function_flow.hpp"
#include "binaries/x86/startup.hpp"
#include "binaries/x86/sweep.hpp"
#include "support/wording.hpp"

// Which of the instruction sets in a file no run can do without. docs/binaries.md gives the rules.
namespace hostfit::binaries {
namespace x86 {
namespace {

/// What a call of one function is sure to lead to.
struct SurePath {
  Features features = 0;
  std::array<std::string, feature_limit> evidence;
  std::set<std::uint64_t> slots;

  void add(Features more, const std::string& why) {
    // An older CPU runs lzcnt as bsr. The result differs, but the program may not depend on it.
    static const Features never_faults = features_named("abm");
    more &= ~features & ~never_faults;
    features |= more;
    for (std::size_t bit = 0; bit < feature_limit; ++bit) {
      if ((more >> bit & 1U) != 0) evidence[bit] = why;
    }
  }
};

/// Follows the calls that every run makes.
class PathFinder {
 public:
  PathFinder(Decoder& decoder, const Layout& layout, const Tally& tally)
      : decoder_(decoder), layout_(layout), tally_(tally) {}

  SurePath from(std::uint64_t start) {
    SurePath path;
    visited_.clear();
    has_asked_cpu_ = false;
    visit(start, 0, false, path);
    return path;
  }

 private:
  /// Whether the compiler was free to use the function's features anywhere in it.
  [[nodiscard]] bool is_built_for_its_features(const FunctionFlow& flow, int depth) const {
    const bool has_avx = (flow.features & avx_) != 0;
    if (has_avx && flow.has_old_sse) return false;
    // A compiler spreads AVX over a function, and inline assembly does not.
    if (!tally_.has_cpuid) {
      if (has_avx) return flow.has_scalar_avx || (flow.uses >= 3 && flow.blocks >= 2);
      return flow.uses >= 2 || (flow.has_old_sse && (flow.features & later_sse_) != 0);
    }
    // Microsoft's compiler, and assembly in libraries, choose by the CPU within one function.
    if (layout_.startup == Layout::Startup::windows) return false;
    const bool is_spread = has_avx && flow.uses >= 8 && flow.blocks >= 3;
    return (flow.has_scalar_avx && flow.blocks >= 2) || (depth == 0 && is_spread);
  }

  void visit(std::uint64_t start, int depth, bool caller_is_plainer, SurePath& path) {
    constexpr int deepest = 8;
    if (has_asked_cpu_ || depth > deepest || decoder_.calls() > last_call_ ||
        !visited_.insert(start).second)
      return;
    const FunctionFlow flow = flow_through(decoder_, layout_, start);
    if (flow.has_cpuid) {
      has_asked_cpu_ = true;
      return;
    }
    const std::string place =
        depth == 0 ? fmt::format("main (at {:#x})", start)
                   : fmt::format("the function at {:#x}, which every run calls,", start);
    path.add(flow.unavoidable, fmt::format("every path through {} uses it", place));
    const bool stands_out = caller_is_plainer && (flow.features & avx_) != 0;
    if (!stands_out && is_built_for_its_features(flow, depth)) {
      path.add(flow.features, fmt::format("{} was compiled for it", place));
    }
    for (const Instruction& call : flow.unavoidable_calls) {
      if (call.slot == 0) {
        visit(call.target, depth + 1, caller_is_plainer || flow.has_old_sse, path);
      } else if (!has_asked_cpu_) {
        path.slots.insert(call.slot);
      }
    }
  }

  Decoder& decoder_;
  const Layout& layout_;
  const Tally& tally_;
  Features avx_ = features_named("avx");
  Features later_sse_ = features_named("pni ssse3 sse4_1");
  std::uint64_t last_call_ = decoder_.calls() + 100'000;  ///< Ends all searches in one file.
  std::set<std::uint64_t> visited_;
  bool has_asked_cpu_ = false;
};

/// The features that a good part of all vector code uses, in a file that never asks the CPU.
Features used_throughout(const Tally& tally) {
  Features features = 0;
  for (std::size_t bit = 0; bit < feature_limit && !tally.has_cpuid; ++bit) {
    const std::uint64_t functions = tally.uses[bit].functions;
    if (functions >= 8 && 4 * functions >= tally.vector_functions) features |= Features{1} << bit;
  }
  return features & ~features_named("abm");
}

Features features_of_level(unsigned level) {
  constexpr std::array levels{"pni ssse3 sse4_1 sse4_2 popcnt cx16",
                              "avx avx2 bmi1 bmi2 fma f16c movbe",
                              "avx512f avx512bw avx512cd avx512dq avx512vl"};
  Features features = 0;
  for (unsigned each = 2; each <= level; ++each) features |= features_named(levels[each - 2]);
  return features;
}

std::vector<std::string> names_of(Features features) {
  std::vector<std::string> names;
  for (std::size_t bit = 0; bit < feature_limit; ++bit) {
    if ((features >> bit & 1U) != 0) names.emplace_back(feature_name(bit));
  }
  return names;
}

std::string count_of(const Tally::Use& use) {
  return fmt::format("{} in {}, the first at {:#x}", counted(use.instructions, "instruction"),
                     counted(use.functions, "function"), use.first_address);
}

void read_sets(FileBytes& file, const Layout& layout, Image& image) {
  Decoder decoder(file, layout);
  const Tally tally = sweep(decoder, layout);
  PathFinder finder(decoder, layout, tally);
  SurePath path;
  Features throughout = 0;
  if (layout.startup != Layout::Startup::none) {
    path = finder.from(find_main(decoder, file, layout));
    if ((path.features & features_named("avx")) != 0) {
      path.add(used_throughout(tally), "the program uses it throughout, and never asks the CPU");
    }
    for (const std::uint64_t slot : path.slots) {
      if (layout.imports.contains(slot)) image.always_calls.insert(layout.imports.at(slot));
    }
  } else if (tally.features != 0 && !tally.has_cpuid) {
    if (!tally.has_old_sse) throughout = used_throughout(tally);
    for (const auto& [name, address] : layout.exports) {
      const Features features = finder.from(address).features;
      if (features != 0) image.call_needs.emplace(name, names_of(features));
    }
  }
  path.add(features_of_level(layout.declared_level),
           fmt::format("its ELF note asks for x86-64-v{}", layout.declared_level));

  // The newest come first, since they say the most about a CPU.
  for (std::size_t bit = feature_limit; bit-- > 0;) {
    const std::string name(feature_name(bit));
    if ((path.features >> bit & 1U) != 0) {
      image.instruction_sets.push_back({name, InstructionSet::Use::always, path.evidence[bit]});
    } else if ((throughout >> bit & 1U) != 0) {
      image.instruction_sets.push_back({name, InstructionSet::Use::throughout,
                                        "it is used throughout: " + count_of(tally.uses[bit])});
    } else if ((tally.features >> bit & 1U) != 0) {
      image.instruction_sets.push_back(
          {name, InstructionSet::Use::in_places, count_of(tally.uses[bit])});
    }
  }
}

}  // namespace
}  // namespace x86

void read_instruction_sets(FileBytes& file, Reading& reading) {
  x86::read_sets(file, reading.layout, reading.image);
}

}  // namespace hostfit::binaries
