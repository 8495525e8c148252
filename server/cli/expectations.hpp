#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "decide/question.hpp"

// A project's file of expectations: which version each of some hosts gets, or why it gets none.
namespace hostfit::server {

inline constexpr std::string_view expectations_file = "expectations.xml";

/// What is left empty matches anything.
struct Expectation {
  int line = 0;
  bool is_refusal = false;
  std::optional<std::string> app;
  std::optional<std::string> resource;
  std::optional<std::string> version;  ///< Such as "1.08".
  std::optional<std::string> platform;
  std::optional<std::string> plan_class;
  std::optional<std::string> reason;  ///< A tag.
};

/// One `<host>`.
struct ExpectedHost {
  int line = 0;
  std::string file;        ///< From the folder of the expectations.
  std::size_t offset = 0;  ///< Where the element lies in the text,
  std::size_t length = 0;  ///< and how long it is.
  std::vector<Expectation> expectations;
};

struct ExpectationsFile {
  std::string text;  ///< As UTF-8.
  std::vector<ExpectedHost> hosts;
  std::size_t end = 0;  ///< Where further hosts go.
};

/// Throws `InputError`.
ExpectationsFile parse_expectations(std::string_view text, const std::filesystem::path& file);

/// What the host gets instead. Empty when the expectation is met.
std::string disappointment_of(const Expectation& expectation, const Question& question);

/// Such as "nbody on cpu: gets 1.08 (mt)".
std::string expectation_to_text(const Expectation& expectation);

/// A `<host>` that expects today's answers. Empty when none of them is certain.
std::string host_element_for(std::string_view file, const Question& question);

}  // namespace hostfit::server
