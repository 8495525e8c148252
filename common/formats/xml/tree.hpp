#pragma once

#include <cstdint>
#include <forward_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "formats/xml/gate.hpp"

namespace tinyxml2 {
class XMLDocument;
class XMLElement;
}  // namespace tinyxml2

namespace hostfit::xml {

class Tree;

/// An element of a `Tree`. Values are read whole; one of the wrong type throws `InputError`.
class Element {
 public:
  class Iterator;

  Element(const Tree& tree, const tinyxml2::XMLElement* element);

  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string attribute(const char* name) const;
  /// An empty element is 0.
  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] double real() const;
  /// On when it is empty or holds a number other than 0.
  [[nodiscard]] bool flag() const;

  [[nodiscard]] std::optional<Element> child(const char* name) const;
  /// An element iterates over its children.
  [[nodiscard]] Iterator begin() const;
  [[nodiscard]] Iterator end() const;

  [[nodiscard]] Diagnostic at(std::string message) const;
  [[noreturn]] void fail(std::string message) const;

  /// The text, trimmed and without comments, but not decoded.
  [[nodiscard]] std::string_view raw() const;

 private:
  const Tree* tree_;
  const tinyxml2::XMLElement* element_;
  std::string_view name_;
};

class Element::Iterator {
 public:
  explicit Iterator(Element at) : at_(at) {}

  Element operator*() const { return at_; }
  Iterator& operator++();
  bool operator==(const Iterator& other) const { return at_.element_ == other.at_.element_; }

 private:
  Element at_;
};

/// One block, parsed by tinyxml2. Throws `InputError` when the block is not well-formed.
class Tree {
 public:
  Tree(const Document& document, const Block& block);
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;
  ~Tree();

  [[nodiscard]] Element root() const;

 private:
  friend class Element;

  const Document& document_;
  std::string_view text_;
  std::unique_ptr<tinyxml2::XMLDocument> parsed_;
  mutable std::forward_list<std::string> joined_texts_;  ///< What `Element::raw` has put together.
};

// The same readings for a block that holds only a value, which needs no tree.
std::int64_t integer_of(const Document& document, const Block& block);
double real_of(const Document& document, const Block& block);
bool flag_of(const Document& document, const Block& block);

}  // namespace hostfit::xml
