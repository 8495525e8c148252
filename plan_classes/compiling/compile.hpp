#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "compiling/plan_class.hpp"
#include "reading/definition.hpp"

// Turning settings into conditions and usage: the second place where the dialects differ.
namespace hostfit::engine {

/// A class's settings, inherited ones included, with only the last of each that does not repeat.
class SettingList {
 public:
  explicit SettingList(const std::vector<Setting>& settings);

  [[nodiscard]] const std::vector<const Setting*>& all() const { return all_; }
  [[nodiscard]] const Setting* find(TagName name) const;
  /// Whether it is there and says something: no flag that is off, 0, or empty text.
  [[nodiscard]] bool has(TagName name) const;
  [[nodiscard]] double number(TagName name, double otherwise = 0) const;
  [[nodiscard]] std::string text(TagName name) const;

 private:
  std::vector<const Setting*> all_;
};

bool says_something(const Setting& setting);

Target target_of(const SettingList& settings, Dialect dialect);

/// Why the setting has no effect in its class, or empty when it has one.
std::string why_inert(const Setting& setting, const SettingList& settings, const Target& target);

/// Adds to `definition.errors` what makes the class unusable. The class then refuses every host,
/// naming `file`.
std::shared_ptr<const PlanClass> compile(Definition& definition, std::string_view file,
                                         Dialect dialect);

std::shared_ptr<const PlanClass> compile(std::shared_ptr<const PlanFunction> function);

/// A class that refuses every host.
std::shared_ptr<const PlanClass> refusing_class(std::string_view name, std::string reason,
                                                std::string_view resource);

/// The resource that BOINC's tools take a class to use, going by its name alone.
std::string_view resource_guessed_from(std::string_view name);

/// The class without some of its conditions. It must not be faulty.
std::shared_ptr<const PlanClass> reduced(const PlanClass& rules,
                                         bool (*is_dropped)(const Setting&));

/// The class with the conditions of a build's needs after its own.
std::shared_ptr<const PlanClass> extended(std::shared_ptr<const PlanClass> rules,
                                          std::vector<Setting> more);

}  // namespace hostfit::engine
