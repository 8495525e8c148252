#pragma once

#include <string>
#include <vector>

// The manual page and the shell completion, both made from a program's own declarations.
namespace hostfit::cli {

struct ArgumentEntry {
  std::string name;         ///< "--format", or "HOST" for a positional one.
  std::string placeholder;  ///< "FILE", or choices as "text|xml". Empty when there is no value.
  std::string help;
  std::string default_value;
  std::string environment;
  bool required = false;
  bool repeats = false;
};

struct CommandEntry {
  std::string name;
  std::string summary;
  std::vector<ArgumentEntry> arguments;
};

struct Reference {
  std::string program;
  std::string summary;
  std::vector<CommandEntry> commands;
};

std::string manual_page(const Reference& reference);
std::string bash_completion(const Reference& reference);

}  // namespace hostfit::cli
