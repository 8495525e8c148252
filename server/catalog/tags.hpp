#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/xml/tree.hpp"

namespace hostfit::server {

/// The tags that may stand in one place of a project's file. Each is a list of words.
struct Vocabulary {
  std::string_view obeyed;     ///< Each may stand once. Missing one would change what is sent.
  std::string_view repeated;   ///< The same, but any number of times.
  std::string_view harmless;   ///< Only for show, or only for BOINC's own programs.
  std::string_view misplaced;  ///< Obeyed elsewhere, and so probably meant to be obeyed here.

  enum class Others { ignored, warned_of, refused };
  Others others = Others::warned_of;
};

/// Looks at the children of one element, one by one.
class TagCheck {
 public:
  TagCheck(const Vocabulary& vocabulary, std::vector<Diagnostic>& warnings)
      : vocabulary_(vocabulary), warnings_(warnings) {}

  /// Throws `InputError` for a tag that is a slip for an obeyed one, or that contradicts itself.
  void check(const xml::Element& element);

 private:
  const Vocabulary& vocabulary_;
  std::vector<Diagnostic>& warnings_;
  std::map<std::string, std::string> values_;
};

void check_children(const xml::Element& parent, const Vocabulary& vocabulary,
                    std::vector<Diagnostic>& warnings);

}  // namespace hostfit::server
