#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "decide/question.hpp"
#include "fleet/diff.hpp"

// The two ways to compare rule sets. Both name a cause by numbers, and put it into words only once
// the fleet has been counted.
namespace hostfit::server {

enum class Side : std::uint8_t { before, after };

constexpr Side opposite(Side side) { return side == Side::before ? Side::after : Side::before; }

template <class T>
struct Both {
  T before{};
  T after{};

  T& operator[](Side side) { return side == Side::before ? before : after; }
  const T& operator[](Side side) const { return side == Side::before ? before : after; }
  auto operator<=>(const Both&) const = default;
};

struct Cause {
  enum class Kind : std::uint8_t {
    condition,  ///< On `side`, the class's condition number `index` fails or is unknown.
    bar,        ///< On `side`, the version's bar number `index` does.
    setback,    ///< On `side`, the host's own trials hold it back; `index` is a `Setback`.
    absent,     ///< `side` has no such class or version.
    ranking,
    usage,
    speed,
  };

  Kind kind = Kind::ranking;
  Side side = Side::after;
  std::uint8_t index = 0;

  auto operator<=>(const Cause&) const = default;
};

/// What the hosts of one `FleetChange` have in common. A comparison numbers its own subjects
/// (classes or apps) and their versions.
struct ChangeKey {
  static constexpr int nothing = -1;

  Effect effect = Effect::lost;
  std::size_t subject = 0;
  Both<int> version{nothing, nothing};
  Cause cause;
  std::string resource;

  auto operator<=>(const ChangeKey&) const = default;
};

/// One way in which one host is affected.
struct Difference {
  ChangeKey key;
  Flops flops;
};

class Comparison {
 public:
  virtual ~Comparison() = default;

  /// Appends the host's differences. Returns whether the host is known to get, on either side, any
  /// of what the change touches.
  virtual bool compare(const Both<const Question*>& questions,
                       std::vector<Difference>& differences) const = 0;
  /// Fills in the names and the cause.
  virtual void describe(const ChangeKey& key, FleetChange& change) const = 0;
};

bool compares_versions(const Both<const Project*>& projects, Basis basis);

/// The projects must outlive the comparison.
std::unique_ptr<Comparison> compare_classes(const Both<const Project*>& projects);
std::unique_ptr<Comparison> compare_versions(const Both<const Project*>& projects);

/// The first condition of the class that fails or, failing that, is unknown.
std::optional<Cause> deciding_condition(const PlanClass& rules, const Question& question,
                                        Side side);

/// Whether two passing verdicts differ in what a job takes or is told. A class may be null.
bool differ_in_usage(const Both<const PlanClass*>& rules, const Both<Verdict>& verdicts);

/// Sets the tag and cause of a change whose cause is a condition, usage or speed.
void describe_rule_change(const Both<const PlanClass*>& rules, const Cause& cause,
                          FleetChange& change);

}  // namespace hostfit::server
