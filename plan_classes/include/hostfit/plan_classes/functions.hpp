// A public header: code written against it keeps working in every later release.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "hostfit/plan_classes/engine.hpp"

// Plan classes written in C++, for what XML cannot say.
namespace hostfit {

struct Decision {
  Verdict verdict;
  std::string_view reason;  ///< Why the host does not pass. A literal, or text in the host.
};

struct PlanFunction {
  std::string name;              ///< The name of the class.
  std::string requirement;       ///< What it asks of a host, in a volunteer's words.
  std::string resource = "cpu";  ///< The resource that its verdicts use.
  std::string cmdline;           ///< As in the tag `<cmdline>`.
  /// Called from many threads at once. It must be pure, and must not throw.
  std::function<Decision(const HostFacts&, const Context&)> decide;
};

/// Makes the function a class of every `ClassSet` made from now on. A file's class of the same
/// name hides it, and it hides a stock class. Throws `std::invalid_argument` when it lacks a name
/// or a body, or when its name is taken.
void register_plan_function(PlanFunction function);

/// Registers a function as the program starts: `static const Registration name({...});`.
struct Registration {
  explicit Registration(PlanFunction function) { register_plan_function(std::move(function)); }
};

}  // namespace hostfit
