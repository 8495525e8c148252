#include "compiling/inheritance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "compiling/compile.hpp"
#include "compiling/stock.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit::engine {
namespace {

/// Each heir gets a copy of what it inherits, so a small file could otherwise fill the memory.
constexpr std::size_t max_inherited_tags = 100'000;

std::size_t count_tags(const std::vector<Setting>& settings) {
  std::size_t count = settings.size();
  for (const Setting& setting : settings) count += count_tags(setting.members);
  return count;
}

class Resolver {
 public:
  explicit Resolver(ClassFile& file) {
    for (Definition& definition : file.definitions) by_name_.emplace(definition.name, &definition);
  }

  /// How many ancestors the class has.
  int resolve(Definition& heir, int depth) {
    const auto [entry, is_new] = ancestors_.emplace(&heir, being_resolved);
    if (!is_new) return entry->second;
    const Setting* const extends = SettingList(heir.settings).find(tags::extends);
    entry->second = extends != nullptr ? inherit(heir, Setting(*extends), depth) : 0;
    return entry->second;
  }

 private:
  static constexpr int being_resolved = -1;

  int inherit(Definition& heir, const Setting& extends, int depth) {
    const auto fail = [&](std::string_view problem, std::string fix = {}) {
      heir.errors.push_back(
          error_at(extends.line, "bad-extends",
                   fmt::format("the class extends {}, {}", in_quotes(extends.text), problem),
                   std::move(fix)));
      return 0;
    };
    const auto found = by_name_.find(extends.text);
    // A class that extends its own name builds on the stock class that it hides.
    if (found == by_name_.end() || found->second == &heir) {
      const std::optional<Definition> stock = stock_definition(extends.text, Dialect::corrected);
      if (stock) return adopt(heir, *stock) ? 1 : fail("and so has too many tags");
      if (found != by_name_.end()) return fail("which is itself");
      return fail("which is neither in the file nor a stock class", suggestion(extends.text));
    }
    const std::string too_deep = fmt::format("through more than {} classes", max_extends_depth);
    if (depth == max_extends_depth) return fail(too_deep);
    Definition& parent = *found->second;
    const int ancestors = resolve(parent, depth + 1);
    if (ancestors == being_resolved) return fail("which extends it in turn", "break the circle");
    if (!parent.errors.empty()) return fail("which is faulty", "mend that class");
    if (ancestors == max_extends_depth) return fail(too_deep);
    return adopt(heir, parent) ? ancestors + 1 : fail("and so has too many tags");
  }

  bool adopt(Definition& heir, const Definition& parent) {
    const std::size_t count = count_tags(parent.settings);
    inherited_ += count;
    if (inherited_ > max_inherited_tags || count + count_tags(heir.settings) > max_tags_in_class) {
      return false;
    }
    heir.settings.insert(heir.settings.begin(), parent.settings.begin(), parent.settings.end());
    return true;
  }

  std::string suggestion(std::string_view name) {
    // Each one compares the name with all others.
    if (++suggestions_ > 20) return {};
    std::vector<std::string_view> names;
    names.reserve(by_name_.size());
    for (const auto& entry : by_name_) names.push_back(entry.first);
    const std::string_view nearest = nearest_word(name, names);
    return nearest.empty() ? "" : fmt::format("did you mean {}?", in_quotes(nearest));
  }

  std::map<std::string_view, Definition*> by_name_;
  std::map<const Definition*, int> ancestors_;
  std::size_t inherited_ = 0;
  int suggestions_ = 0;
};

}  // namespace

void resolve_inheritance(ClassFile& file) {
  Resolver resolver(file);
  for (Definition& definition : file.definitions) resolver.resolve(definition, 0);
}

}  // namespace hostfit::engine
