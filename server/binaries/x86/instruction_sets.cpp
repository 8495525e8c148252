#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <set>

#include "binaries/x86/function_flow.hpp"
#include "binaries/x86/returns.hpp"
#include "binaries/x86/startup.hpp"
#include "binaries/x86/sweep.hpp"
#include "support/text.hpp"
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

/// Who in a file may ask what the CPU has.
enum class Asker : std::uint8_t {
  nobody,
  c_library,  ///< A static program holds one that does, so its own code may or may not.
  own_code,
};

FunctionFlow look_into(Decoder& decoder, const Layout& layout, std::uint64_t start) {
  return flow_through(decoder, layout, start, [](const Instruction&) { return false; });
}

Asker find_asker(Decoder& decoder, FileBytes& file, const Layout& layout, const Image& image,
                 const Tally& tally) {
  if (tally.has_cpuid) {
    // __builtin_cpu_supports reads what one of the first constructors has asked.
    const bool asks_early = std::ranges::any_of(layout.constructors, [&](std::uint64_t start) {
      return look_into(decoder, layout, start).has_cpuid;
    });
    return image.libraries.empty() && !asks_early ? Asker::c_library : Asker::own_code;
  }
  if (tally.features == 0) return Asker::nobody;
  const auto asks = [](const auto& import) {
    return contains_word("__x86_get_cpu_features __x86_get_cpuid_feature_leaf getauxval",
                         import.second);
  };
  const auto names_a_list = [&](const Region& region) {
    return file.has(region, "/proc/cpuinfo") || file.has(region, "hw.optional.");
  };
  return layout.asks_windows_about_cpu || std::ranges::any_of(layout.imports, asks) ||
                 std::ranges::any_of(layout.constants, names_a_list)
             ? Asker::own_code
             : Asker::nobody;
}

const Tally::Use& use_of_avx(const Tally& tally) {
  return tally.uses[std::countr_zero(features_named("avx"))];
}

/// The features that a good part of all vector code uses, or nearly all of a small program's.
Features used_throughout(const Tally& tally) {
  Features features = 0;
  for (std::size_t bit = 0; bit < feature_limit; ++bit) {
    const std::uint64_t functions = tally.uses[bit].functions;
    if ((functions >= 8 && 4 * functions >= tally.vector_functions) ||
        (functions >= 3 && 4 * functions > 3 * tally.vector_functions && tally.has_scalar_avx)) {
      features |= Features{1} << bit;
    }
  }
  return features & ~features_named("abm");
}

/// Whether all of a program's own code was compiled for AVX, which leaves it no plainer path.
bool is_all_avx(Decoder& decoder, const Layout& layout, const Tally& tally, std::uint64_t main) {
  const std::uint64_t functions = use_of_avx(tally).functions;
  // A plainer path would do its fractions with SSE, but 32-bit code and whole numbers need none.
  const bool is_telling =
      (tally.has_scalar_avx && functions >= 3) || functions >= 32 ||
      (functions >= 8 && 3 * functions >= 2 * layout.functions.size() && !layout.functions.empty());
  // The plainer path may also be another program.
  const auto hands_over = [](const auto& import) {
    return contains_word("execl execle execlp execv execve execvp", import.second);
  };
  if (layout.x86_bits != 64 || !is_telling || std::ranges::any_of(layout.imports, hands_over))
    return false;
  if (tally.old_sse.instructions == 0) return true;
  constexpr std::uint64_t most_in_runtime = 16;
  const std::uint64_t runtime = find_mingw_runtime(decoder, layout, main);
  return use_of_avx(tally).first_address < runtime && tally.old_sse.first_address > runtime &&
         tally.old_sse.functions <= most_in_runtime &&
         !look_into(decoder, layout, main).has_old_sse;
}

/// Follows the calls that every run makes, up to the first that may not come back.
class PathFinder {
 public:
  PathFinder(Decoder& decoder, const Layout& layout, const Tally& tally, Asker asker)
      : decoder_(decoder), layout_(layout), asker_(asker), returns_(decoder, layout) {
    // People write the other instructions by hand, behind a test, and compilers write these.
    if (asker == Asker::nobody && layout.startup != Layout::Startup::none) {
      usual_sse_ = used_throughout(tally) & features_named("sse sse2 pni ssse3 sse4_1");
    }
  }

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
    if ((flow.features & avx_) == 0 || flow.has_old_sse) return false;
    const bool always_uses_avx = (flow.unavoidable & avx_) != 0;
    // A compiler spreads AVX over a function, and inline assembly does not.
    if (asker_ == Asker::nobody) {
      return flow.has_scalar_avx || (flow.blocks >= 2 && flow.uses >= (always_uses_avx ? 3U : 8U));
    }
    // Microsoft's compiler, and assembly in libraries, choose by the CPU within one function.
    if (layout_.startup == Layout::Startup::windows) return false;
    // It may look at the CPU first, and hand over to another program.
    const auto asks = [&](const Instruction& call) {
      return look_into(decoder_, layout_, call.target).has_cpuid;
    };
    if (!always_uses_avx &&
        (asker_ == Asker::own_code || std::ranges::any_of(flow.unavoidable_calls, asks)))
      return false;
    const bool is_spread = flow.uses >= 8 && flow.blocks >= 3;
    return (flow.has_scalar_avx && flow.blocks >= 2) || (depth == 0 && is_spread);
  }

  void visit(std::uint64_t start, int depth, bool caller_is_plainer, SurePath& path) {
    constexpr int deepest = 8;
    if (has_asked_cpu_ || depth > deepest || decoder_.calls() > last_call_ ||
        !visited_.insert(start).second)
      return;
    const FunctionFlow flow = flow_through(decoder_, layout_, start, [&](const Instruction& call) {
      return returns_.comes_back(call);
    });
    if (flow.has_cpuid) {
      has_asked_cpu_ = true;
      return;
    }
    const std::string place =
        depth == 0 ? fmt::format("main (at {:#x})", start)
                   : fmt::format("the function at {:#x}, which every run calls,", start);
    path.add(flow.unavoidable, fmt::format("every path through {} uses it", place));
    path.add(flow.features & usual_sse_, "the program uses it throughout, and never asks the CPU");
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
  Asker asker_;
  Returns returns_;
  Features avx_ = features_named("avx");
  Features usual_sse_ = 0;
  std::uint64_t last_call_ = decoder_.calls() + 150'000;  ///< Ends all searches in one file.
  std::set<std::uint64_t> visited_;
  bool has_asked_cpu_ = false;
};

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

std::vector<InstructionSet> sets_of(const SurePath& path, Features throughout, const Tally& tally) {
  std::vector<InstructionSet> sets;
  // The newest come first, since they say the most about a CPU.
  for (std::size_t bit = feature_limit; bit-- > 0;) {
    const std::string name(feature_name(bit));
    if ((path.features >> bit & 1U) != 0) {
      sets.push_back({name, InstructionSet::Use::always, path.evidence[bit]});
    } else if ((throughout >> bit & 1U) != 0) {
      sets.push_back({name, InstructionSet::Use::throughout,
                      "it is used throughout: " + count_of(tally.uses[bit])});
    } else if ((tally.features >> bit & 1U) != 0) {
      sets.push_back({name, InstructionSet::Use::in_places, count_of(tally.uses[bit])});
    }
  }
  return sets;
}

void read_sets(FileBytes& file, const Layout& layout, Image& image) {
  Decoder decoder(file, layout);
  const Tally tally = sweep(decoder, layout);
  const Asker asker = find_asker(decoder, file, layout, image, tally);
  const bool never_asks = asker == Asker::nobody;
  PathFinder finder(decoder, layout, tally, asker);
  SurePath path;
  Features throughout = 0;
  if (layout.startup != Layout::Startup::none) {
    const std::uint64_t main = find_main(decoder, file, layout);
    path = finder.from(main);
    const Features avx = features_named("avx");
    if (never_asks && is_all_avx(decoder, layout, tally, main)) {
      path.add(avx, "all its vector code is AVX, and it never asks the CPU");
    }
    if (never_asks && (path.features & avx) != 0) {
      path.add(used_throughout(tally), "the program uses it throughout, and never asks the CPU");
    }
    for (const std::uint64_t slot : path.slots) {
      if (layout.imports.contains(slot)) image.always_calls.insert(layout.imports.at(slot));
    }
  } else if (tally.features != 0 && never_asks) {
    if (tally.old_sse.instructions == 0) throughout = used_throughout(tally);
    for (const auto& [name, address] : layout.exports) {
      const Features features = finder.from(address).features;
      if (features != 0) image.call_needs.emplace(name, names_of(features));
    }
  }
  path.add(features_of_level(layout.declared_level),
           fmt::format("its ELF note asks for x86-64-v{}", layout.declared_level));
  image.instruction_sets = sets_of(path, throughout, tally);
}

}  // namespace
}  // namespace x86

void read_instruction_sets(FileBytes& file, Reading& reading) {
  x86::read_sets(file, reading.layout, reading.image);
}

}  // namespace hostfit::binaries
