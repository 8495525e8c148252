#include "terminal/reference.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace hostfit::cli {
namespace {

bool is_flag(const ArgumentEntry& argument) { return argument.name.starts_with('-'); }

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    if (c == '-' || c == '\\') escaped += '\\';
    escaped += c == '\\' ? 'e' : c;
  }
  return escaped;
}

std::string entry_of(const ArgumentEntry& argument) {
  std::string help = argument.help + '.';
  if (!argument.default_value.empty()) help += fmt::format(" Default: {}.", argument.default_value);
  if (!argument.environment.empty()) help += fmt::format(" Or set {}.", argument.environment);
  return fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(argument.name),
                     roff(is_flag(argument) ? argument.placeholder : ""), roff(help));
}

std::string command_section(const std::string& program, const CommandEntry& command) {
  std::string flags;
  std::string positionals;
  std::string entries;
  for (const ArgumentEntry& argument : command.arguments) {
    entries += entry_of(argument);
    if (!is_flag(argument)) {
      const std::string name = argument.name + (argument.repeats ? "..." : "");
      positionals += argument.required ? ' ' + name : " [" + name + ']';
    } else if (argument.required) {
      flags += fmt::format(" {} {}", argument.name, argument.placeholder);
    }
  }
  const std::string usage =
      fmt::format("{} {}{} [OPTIONS]{}", program, command.name, flags, positionals);
  return fmt::format(".SS {}\n{}.\n{}", roff(usage), roff(command.summary), entries);
}

std::string completion_cases(const CommandEntry& command) {
  std::string cases;
  std::string flags = "--help";
  for (const ArgumentEntry& argument : command.arguments) {
    if (!is_flag(argument)) continue;
    flags += ' ' + argument.name;
    if (!contains(argument.placeholder, "|")) continue;
    cases += fmt::format("    \"{} {} \"*) words='{}' ;;\n", command.name, argument.name,
                         fmt::join(split(argument.placeholder, '|'), " "));
  }
  return cases + fmt::format("    \"{} \"*\" -\"*) words='{}' ;;\n", command.name, flags);
}

}  // namespace

std::string manual_page(const Reference& reference) {
  std::string page = fmt::format(
      ".TH {0} 1 \"\" \"hostfit {1}\"\n.SH NAME\n{0} \\- {2}\n"
      ".SH SYNOPSIS\n.B {0}\n.I COMMAND\n[OPTIONS]\n.SH COMMANDS\n",
      reference.program, HOSTFIT_VERSION, roff(reference.summary));
  for (const CommandEntry& command : reference.commands) {
    page += command_section(reference.program, command);
  }
  return fmt::format(
      "{}.SH EXIT STATUS\n0 done, 1 findings, 2 bad input or usage, 3 network or store failure, "
      "70 internal error.\n"
      ".SH SEE ALSO\nThe manual, which starts at\n.IR /usr/share/doc/{}/README.md .\n",
      page, reference.program);
}

std::string bash_completion(const Reference& reference) {
  std::string function = '_' + reference.program;
  std::ranges::replace(function, '-', '_');
  std::string names = "--help --version";
  std::string cases;
  for (const CommandEntry& command : reference.commands) {
    names += ' ' + command.name;
    cases += completion_cases(command);
  }
  return fmt::format(R"sh({0}() {{
  local words=
  case "${{COMP_WORDS[1]}} $3 $2" in
{1}  esac
  ((COMP_CWORD > 1)) || words='{2}'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F {0} {3}
)sh",
                     function, cases, names, reference.program);
}

}  // namespace hostfit::cli
