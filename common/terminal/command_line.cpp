#include "terminal/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdint>
#include <cstdio>

#include "hostfit/common/errors.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"
#include "terminal/reference.hpp"

namespace hostfit::cli {
namespace {

ArgumentEntry entry_for(const CLI::Option& option) {
  const bool takes_value = option.get_expected_max() > 0;
  return {.name = option.get_name(),
          .placeholder = takes_value ? option.get_type_name() : "",
          .help = option.get_description(),
          .default_value = takes_value ? option.get_default_str() : "",
          .environment = option.get_envname(),
          .required = option.get_required(),
          .repeats = option.get_expected_max() > 1};
}

Reference reference_of(const CLI::App& app) {
  Reference reference{.program = app.get_name(), .summary = app.get_description()};
  for (const CLI::App* command : app.get_subcommands({})) {
    CommandEntry entry{.name = command->get_name(), .summary = command->get_description()};
    for (const CLI::Option* option : command->get_options()) {
      if (option != command->get_help_ptr()) entry.arguments.push_back(entry_for(*option));
    }
    reference.commands.push_back(std::move(entry));
  }
  return reference;
}

void add_reference_flag(CLI::App& app, const std::string& name, const std::string& help,
                        std::string (*write)(const Reference&)) {
  app.add_flag_callback(
      name,
      [&app, write] {
        fmt::print("{}", write(reference_of(app)));
        throw CLI::Success();
      },
      help);
}

/// Empty when the first argument is a flag, a command, or missing.
std::string complaint_of_command(const CLI::App& app, std::string_view word) {
  std::vector<std::string_view> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (word.empty() || word.starts_with('-') || std::ranges::count(names, word) > 0) return {};
  const std::string_view nearest = nearest_word(word, names);
  return fmt::format("there is no command {}; {}", in_quotes(word),
                     nearest.empty() ? fmt::format("the commands are {}", fmt::join(names, ", "))
                                     : fmt::format("did you mean {}?", nearest));
}

/// Names the first flag that the command lacks, which is often the cause of CLI11's own complaint.
std::string complaint_of_flags(const CLI::App& command) {
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options()) names.push_back(option->get_name());
  for (const std::string& word : command.remaining()) {
    if (!word.starts_with('-') || word == "--") continue;
    const std::string flag = word.substr(0, word.find('='));
    const std::string_view nearest = nearest_word(flag, {names.begin(), names.end()});
    return fmt::format("there is no flag {}{}", printable(flag),
                       nearest.empty() ? "" : fmt::format("; did you mean {}?", nearest));
  }
  return {};
}

std::string usage_message(const CLI::App* app, const CLI::Error& error) {
  const std::vector<CLI::App*> chosen = app->get_subcommands();
  const CLI::App& command = chosen.empty() ? *app : *chosen.front();
  const std::string name = app->get_name() + (chosen.empty() ? "" : ' ' + command.get_name());
  const std::string complaint = complaint_of_flags(command);
  return fmt::format("{0}: {1}\nSee `{0} --help`.\n", name,
                     complaint.empty() ? printable(error.what()) : complaint);
}

}  // namespace

Argument& Argument::required() {
  option_->required();
  return *this;
}

Argument& Argument::placeholder(const std::string& name) {
  option_->type_name(name);
  return *this;
}

Argument& Argument::one_of(const std::vector<std::string>& choices) {
  option_->transform(CLI::IsMember(choices, CLI::ignore_case).description(""));
  return placeholder(fmt::to_string(fmt::join(choices, "|")));
}

Argument& Argument::between(double least, double most) {
  const std::string range = fmt::format("a number from {} to {}", least, most);
  option_->check([=](const std::string& text) {
    double value = 0;
    const bool fits = CLI::detail::lexical_cast(text, value) && value >= least && value <= most;
    return fits ? std::string() : fmt::format("{} is not {}", text, range);
  });
  return *this;
}

Argument& Argument::environment(const std::string& variable) {
  option_->envname(variable);
  return *this;
}

void Command::flag(const std::string& name, bool& target, const std::string& help) {
  app_->add_flag(name, target, help);
}

template <class T>
Argument Command::option(const std::string& name, T& target, const std::string& help) {
  CLI::Option* option = app_->add_option(name, target, help);
  if (!option->nonpositional()) option->type_name("");
  if constexpr (std::is_same_v<T, std::vector<std::string>>) {
    // A repeated flag takes one value each time, and leaves the rest to positional arguments.
    if (option->nonpositional()) option->allow_extra_args(false);
  } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    if (target != T{}) option->capture_default_str();
  }
  return Argument(option);
}

using Text = const std::string&;
template Argument Command::option(Text, std::string&, Text);
template Argument Command::option(Text, int&, Text);
template Argument Command::option(Text, std::int64_t&, Text);
template Argument Command::option(Text, double&, Text);
template Argument Command::option(Text, std::optional<std::string>&, Text);
template Argument Command::option(Text, std::optional<int>&, Text);
template Argument Command::option(Text, std::optional<std::int64_t>&, Text);
template Argument Command::option(Text, std::optional<double>&, Text);
template Argument Command::option(Text, std::vector<std::string>&, Text);

Program::Program(const std::string& name, const std::string& summary)
    : app_(std::make_unique<CLI::App>(summary, name)) {
  app_->set_version_flag("--version", name + " " HOSTFIT_VERSION);
  add_reference_flag(*app_, "--man-page", "Print the manual page", manual_page);
  add_reference_flag(*app_, "--bash-completion", "Print the completion script for bash",
                     bash_completion);
  app_->require_subcommand(0, 1);
  app_->allow_windows_style_options(false);  // A path may start with a slash.
  app_->failure_message(usage_message);
  app_->group("Commands");
  app_->get_formatter()->label("SUBCOMMAND", "COMMAND");
  app_->get_formatter()->label("Positionals", "Arguments");
  app_->get_formatter()->label("REQUIRED", "(required)");
}

Program::~Program() = default;

Command Program::add_action(const std::string& name, const std::string& summary,
                            std::function<ExitStatus()> action) {
  CLI::App* command = app_->add_subcommand(name, summary);
  command->callback([this, run = std::move(action)] { status_ = run(); });
  return Command(command);
}

int Program::run(int argc, char** argv) {
  const auto fail = [this](const char* message, ExitStatus status) {
    std::fflush(stdout);
    fmt::print(stderr, "{}: {}\n", app_->get_name(), message);
    return static_cast<int>(status);
  };
  const std::string complaint = complaint_of_command(*app_, argc > 1 ? argv[1] : "");
  if (!complaint.empty()) return fail(complaint.c_str(), ExitStatus::bad_input);
  try {
    app_->parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app_->exit(error) == 0 ? 0 : static_cast<int>(ExitStatus::bad_input);
  } catch (const ServiceError& error) {
    return fail(error.what(), ExitStatus::service_failure);
  } catch (const InputError& error) {
    return fail(error.what(), ExitStatus::bad_input);
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(error.what(), ExitStatus::bad_input);
  } catch (const std::exception& error) {
    const std::string message =
        fmt::format("internal error, which is no fault of the input: {}", error.what());
    return fail(message.c_str(), ExitStatus::internal_error);
  }
  if (app_->get_subcommands().empty()) {
    fmt::print(stderr, "{}", app_->help());
    return static_cast<int>(ExitStatus::bad_input);
  }
  if (std::fflush(stdout) != 0) return fail("cannot write the output", ExitStatus::bad_input);
  return static_cast<int>(status_);
}

}  // namespace hostfit::cli
