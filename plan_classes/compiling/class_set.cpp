#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <stdexcept>

#include "compiling/compile.hpp"
#include "compiling/inheritance.hpp"
#include "compiling/stock.hpp"
#include "engine/exporting.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit {
namespace {

using ClassMap = std::map<std::string, std::shared_ptr<const PlanClass>, std::less<>>;

class FunctionRegistry {
 public:
  static FunctionRegistry& instance() {
    static FunctionRegistry registry;
    return registry;
  }

  void add(PlanFunction function) {
    if (function.name.empty() || !function.decide) {
      throw std::invalid_argument("a plan-class function needs a name and a body");
    }
    const auto compiled =
        engine::compile(std::make_shared<const PlanFunction>(std::move(function)));
    const std::scoped_lock lock(mutex_);
    if (!classes_.emplace(compiled->name, compiled).second) {
      throw std::invalid_argument("there is already a plan-class function " + compiled->name);
    }
  }

  ClassMap classes() {
    const std::scoped_lock lock(mutex_);
    return classes_;
  }

 private:
  std::mutex mutex_;
  ClassMap classes_;
};

}  // namespace

void register_plan_function(PlanFunction function) {
  FunctionRegistry::instance().add(std::move(function));
}

struct ClassSet::Contents {
  Dialect dialect = Dialect::corrected;
  ClassMap classes;
  ClassMap functions = FunctionRegistry::instance().classes();
  std::vector<std::string> names;
  std::vector<Diagnostic> faults;
  bool hides_stock = false;
  std::string spoiled_by;  ///< The fault for which BOINC refuses every class, if any.

  [[nodiscard]] std::string why_unknown(std::string_view name) const {
    const std::string unknown = fmt::format("there is no plan class {}", in_quotes(name));
    if (hides_stock && engine::stock_definition(name, dialect)) {
      return unknown + " in the file, and BOINC has no stock classes once there is a file";
    }
    const std::string_view nearest = nearest_word(name, {names.begin(), names.end()});
    return nearest.empty() ? unknown
                           : fmt::format("{}; did you mean {}?", unknown, in_quotes(nearest));
  }
};

ClassSet ClassSet::stock(Dialect dialect) {
  auto contents = std::make_shared<Contents>();
  contents->dialect = dialect;
  contents->names = engine::everyday_stock_names();
  for (const auto& [name, function] : contents->functions) {
    if (std::ranges::count(contents->names, name) == 0) contents->names.push_back(name);
  }
  ClassSet set;
  set.contents_ = std::move(contents);
  return set;
}

ClassSet ClassSet::read(std::string_view text, std::string_view file, Dialect dialect) {
  if (text.size() > max_class_file_bytes) {
    const Bytes limit{max_class_file_bytes};
    throw InputError({std::string(file), 0, "is larger than the limit of " + to_string(limit)});
  }
  const xml::Document document(text, file);
  const bool exact = dialect == Dialect::boinc_exact;
  // In BOINC's dialect the question is what BOINC makes of the file.
  if (!exact) require_rules(text, file);
  engine::ClassFile source =
      exact ? engine::read_class_file_as_boinc(document) : engine::read_class_file(document);
  engine::resolve_inheritance(source);

  auto contents = std::make_shared<Contents>();
  contents->dialect = dialect;
  contents->hides_stock = exact;
  const auto add_faults = [&](const std::vector<LintFinding>& errors, std::string_view name) {
    for (const LintFinding& error : errors) {
      const std::string place = name.empty() ? "" : fmt::format("class {}: ", in_quotes(name));
      contents->faults.push_back({std::string(file), error.line, place + engine::with_fix(error)});
    }
  };
  add_faults(source.errors, {});
  if (source.spoiled) contents->spoiled_by = to_string(contents->faults.front());
  // Volunteers see a class's fault, and need not see where the project keeps its files.
  const std::string_view base_name = file.substr(file.find_last_of('/') + 1);
  for (engine::Definition& definition : source.definitions) {
    auto compiled = engine::compile(definition, base_name, dialect);
    add_faults(definition.errors, definition.name);
    if (!definition.name.empty() && contents->classes.emplace(definition.name, compiled).second) {
      contents->names.push_back(definition.name);
    }
  }
  std::ranges::stable_sort(contents->faults, {}, &Diagnostic::line);
  ClassSet set;
  set.contents_ = std::move(contents);
  return set;
}

std::shared_ptr<const PlanClass> ClassSet::find(std::string_view name) const {
  if (!contents_) return stock(Dialect::corrected).find(name);
  const Contents& contents = *contents_;
  const std::string_view guess = engine::resource_guessed_from(name);
  if (!contents.spoiled_by.empty()) return engine::refusing_class(name, contents.spoiled_by, guess);
  for (const ClassMap* classes : {&contents.classes, &contents.functions}) {
    if (const auto found = classes->find(name); found != classes->end()) return found->second;
  }
  if (!contents.hides_stock) {
    if (auto definition = engine::stock_definition(name, contents.dialect)) {
      return engine::compile(*definition, {}, contents.dialect);
    }
  }
  return engine::refusing_class(name, contents.why_unknown(name), guess);
}

std::vector<std::string> ClassSet::names() const {
  return contents_ ? contents_->names : stock(Dialect::corrected).names();
}

const std::vector<Diagnostic>& ClassSet::faults() const {
  static const std::vector<Diagnostic> none;
  return contents_ ? contents_->faults : none;
}

std::optional<double> rollout_percent_of(const PlanClass& plan_class) {
  return plan_class.rollout_percent;
}

const std::string& refusal_message_of(const PlanClass& plan_class) {
  return plan_class.refusal_message;
}

}  // namespace hostfit
