#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

// A light front for CLI11, whose header takes seconds to compile in every file that includes it.
namespace hostfit::cli {

enum class ExitStatus {
  done = 0,
  findings = 1,
  bad_input = 2,
  service_failure = 3,
  internal_error = 70,  ///< As EX_SOFTWARE in sysexits.h.
};

class Argument {
 public:
  explicit Argument(CLI::Option* option) : option_(option) {}

  Argument& required();
  /// What stands for the value in the help, such as "FILE".
  Argument& placeholder(const std::string& name);
  /// The value must be one of these, in any case.
  Argument& one_of(const std::vector<std::string>& choices);
  Argument& between(double least, double most);
  /// The environment variable that gives the value when the flag is absent.
  Argument& environment(const std::string& variable);

 private:
  CLI::Option* option_;
};

class Command {
 public:
  explicit Command(CLI::App* app) : app_(app) {}

  void flag(const std::string& name, bool& target, const std::string& help);

  /// A `name` without dashes is positional. `T` is std::string, int, std::int64_t or double, a
  /// std::optional of one of those, or std::vector<std::string>.
  template <class T>
  Argument option(const std::string& name, T& target, const std::string& help);

 private:
  CLI::App* app_;
};

class Program {
 public:
  Program(const std::string& name, const std::string& summary);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  /// Adds a command: `declare` binds its flags to an `Options`, which `action` then receives.
  template <class Options>
  void add(const std::string& name, const std::string& summary, void (*declare)(Command, Options&),
           ExitStatus (*action)(const Options&)) {
    auto options = std::make_shared<Options>();
    declare(add_action(name, summary, [options, action] { return action(*options); }), *options);
  }

  /// Runs the chosen command. Errors are printed, and become the exit status.
  int run(int argc, char** argv);

 private:
  Command add_action(const std::string& name, const std::string& summary,
                     std::function<ExitStatus()> action);

  std::unique_ptr<CLI::App> app_;
  ExitStatus status_ = ExitStatus::done;
};

}  // namespace hostfit::cli
