#include "catalog/tags.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit::server {
namespace {

/// The word of the list that `tag` is probably a slip for, or empty.
std::string_view meant_in(std::string_view list, std::string_view tag) {
  const std::vector<std::string_view> words = split_words(list);
  const std::string letters = to_lower(tag);
  for (const std::string_view word : words) {
    if (std::ranges::is_permutation(word, letters)) return word;
  }
  return nearest_word(tag, words);
}

}  // namespace

void TagCheck::check(const xml::Element& element) {
  const std::string_view tag = element.name();
  if (contains_word(vocabulary_.obeyed, tag)) {
    if (values_.try_emplace(std::string(tag), element.raw()).first->second == element.raw()) return;
    element.fail(fmt::format("<{}> is given twice, with different values", tag));
  }
  if (contains_word(vocabulary_.repeated, tag) || contains_word(vocabulary_.harmless, tag)) return;
  if (contains_word(vocabulary_.misplaced, to_lower(tag))) {
    element.fail(fmt::format("<{}> does not belong here, where it would have no effect", tag));
  }
  const auto slip = [&](std::string_view meant) {
    return fmt::format("there is no tag <{}>; did you mean <{}>?", tag, meant);
  };
  for (const std::string_view list : {vocabulary_.obeyed, vocabulary_.repeated}) {
    if (const std::string_view meant = meant_in(list, tag); !meant.empty())
      element.fail(slip(meant));
  }
  if (vocabulary_.others == Vocabulary::Others::refused) {
    const std::string all = fmt::format("{} {}", vocabulary_.obeyed, vocabulary_.repeated);
    const std::vector<std::string_view> known = split_words(all);
    element.fail(fmt::format("<{}> means nothing here; the only {} <{}>", tag,
                             known.size() == 1 ? "tag is" : "tags are", fmt::join(known, ">, <")));
  }
  if (const std::string_view meant = meant_in(vocabulary_.harmless, tag); !meant.empty()) {
    warnings_.push_back(element.at(slip(meant)));
  } else if (vocabulary_.others == Vocabulary::Others::warned_of) {
    warnings_.push_back(element.at(fmt::format("<{}> means nothing here, and is ignored", tag)));
  }
}

void check_children(const xml::Element& parent, const Vocabulary& vocabulary,
                    std::vector<Diagnostic>& warnings) {
  TagCheck tags(vocabulary, warnings);
  for (const xml::Element child : parent) tags.check(child);
}

}  // namespace hostfit::server
