#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "catalog/project_files.hpp"
#include "catalog/rules.hpp"
#include "cli/commands.hpp"
#include "cli/expectations.hpp"
#include "cli/inputs.hpp"
#include "cli/remarks.hpp"
#include "decide/terms.hpp"
#include "hostfit/common/host_io.hpp"
#include "model/disclosure.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit::server {
namespace {

constexpr std::string_view test_hosts_folder = "test-hosts";

struct TestOptions {
  std::string project;
  std::vector<std::string> hosts;
  std::string file;
  std::string platform;
  bool writes = false;
  bool json = false;
  BoincDbOption boinc_db;
};

void declare_test(cli::Command command, TestOptions& options) {
  command.option("PROJECT", options.project, "The project's folder").required();
  command.option("HOST", options.hosts, "With --write: hosts to add");
  command.flag("--write", options.writes,
               "Add each HOST with today's answers; with no HOST, accept the answers that changed");
  command.option("--file", options.file, "The expectations; else PROJECT/expectations.xml")
      .placeholder("FILE");
  command.option("--platform", options.platform, "Each HOST's platforms, with commas")
      .placeholder("NAME");
  command.flag("--json", options.json, "Print one JSON object");
  options.boinc_db.declare(command);
}

/// A project with its file of expectations.
class Examination {
 public:
  Examination(const Project& project, std::filesystem::path file, std::string_view text)
      : project_(project), file_(std::move(file)), read_(parse_expectations(text, file_)) {}

  [[nodiscard]] cli::ExitStatus check(bool as_json) const {
    if (read_.hosts.empty()) {
      throw InputError({file_.string(), 0, "has no <host>; `test --write PROJECT HOST` adds one"});
    }
    std::size_t count = 0;
    Json failures = Json::array();
    for (const ExpectedHost& host : read_.hosts) {
      if (host.expectations.empty()) fail(host, "<host> has no <gets> and no <refused>");
      count += host.expectations.size();
      for (const auto& [expectation, instead] : disappointments_of(host)) {
        const std::string expected = expectation_to_text(*expectation);
        failures.push_back({{"line", expectation->line},
                            {"host", host.file},
                            {"expected", expected},
                            {"actual", instead}});
        if (as_json) continue;
        fmt::print("{}\n  expected  {}\n",
                   printable(to_string(Diagnostic{file_.string(), expectation->line, host.file})),
                   printable(expected));
        for (const auto line : split(instead, '\n'))
          fmt::print("  but       {}\n", printable(line));
      }
    }
    if (as_json) {
      fmt::print("{}\n", to_json_line({{"hosts", read_.hosts.size()},
                                       {"expectations", count},
                                       {"failed", failures.size()},
                                       {"failures", failures}}));
    } else {
      fmt::print("{} of {} met, on {}.\n", with_commas(count - failures.size()),
                 counted(count, "expectation"), counted(read_.hosts.size(), "host"));
    }
    return failures.empty() ? cli::ExitStatus::done : cli::ExitStatus::findings;
  }

  /// Rewrites the hosts whose expectations fail, and leaves all else as it is. Returns their
  /// number.
  [[nodiscard]] std::size_t accept_answers() const {
    std::string text;
    std::size_t copied = 0;
    std::size_t changed = 0;
    for (const ExpectedHost& host : read_.hosts) {
      if (!host.expectations.empty() && disappointments_of(host).empty()) continue;
      text += read_.text.substr(copied, host.offset - copied);
      text += element_for(host.file, description_of_host(host));
      copied = host.offset + host.length;
      ++changed;
    }
    if (changed > 0) write_file(file_, text + read_.text.substr(copied));
    return changed;
  }

  /// Each is kept as a copy that holds only the machine, since a scheduler request has its
  /// account's key. Returns the number of those that were not there before.
  [[nodiscard]] std::size_t add_hosts(const std::vector<std::string>& paths,
                                      std::string_view platforms) const {
    std::map<std::string, std::string> copies;
    std::string elements;
    for (const std::string& path : paths) {
      const Description given = read_description(read_file(path, max_host_bytes), path, platforms);
      const std::string copy = write_host_json(disclosed(given.host));
      const std::string name = name_for(path, copy, copies);
      if (!copies.emplace(name, copy).second) continue;
      if (std::ranges::count(read_.hosts, name, &ExpectedHost::file) > 0) continue;
      elements += "  " + element_for(name, read_description(copy, path)) + '\n';
    }
    std::filesystem::create_directories(file_.parent_path() / test_hosts_folder);
    std::size_t added = 0;
    for (const auto& [name, copy] : copies) {
      write_file(file_.parent_path() / name, copy);
      added += std::ranges::count(read_.hosts, name, &ExpectedHost::file) == 0 ? 1 : 0;
    }
    write_file(file_, std::string(read_.text).insert(read_.end, elements));
    return added;
  }

 private:
  [[noreturn]] void fail(const ExpectedHost& host, std::string message) const {
    throw InputError({file_.string(), host.line, std::move(message)});
  }

  [[nodiscard]] Description description_of_host(const ExpectedHost& host) const {
    const std::filesystem::path path = std::filesystem::absolute(file_).parent_path() / host.file;
    if (!is_there(path)) fail(host, "there is no file " + path.string());
    return read_description(read_file(path, max_host_bytes), path.string());
  }

  [[nodiscard]] std::vector<std::pair<const Expectation*, std::string>> disappointments_of(
      const ExpectedHost& host) const {
    const Description description = description_of_host(host);
    const Question question(project_, description.host, {.terms = description.terms});
    std::vector<std::pair<const Expectation*, std::string>> found;
    for (const Expectation& expectation : host.expectations) {
      std::string instead = disappointment_of(expectation, question);
      if (!instead.empty()) found.emplace_back(&expectation, std::move(instead));
    }
    return found;
  }

  [[nodiscard]] std::string element_for(const std::string& name, const Description& host) const {
    std::string element =
        host_element_for(name, Question(project_, host.host, {.terms = host.terms}));
    if (element.empty()) {
      throw InputError({name, 0, "no answer for this host is certain; `select` shows why"});
    }
    return element;
  }

  /// A name that no other host has, among the files and among those that are about to be written.
  [[nodiscard]] std::string name_for(const std::string& path, const std::string& copy,
                                     const std::map<std::string, std::string>& copies) const {
    const std::string stem = path == "-" ? "host" : std::filesystem::path(path).stem().string();
    for (int number = 1;; ++number) {
      std::string name = fmt::format("{}/{}{}.json", test_hosts_folder, stem,
                                     number == 1 ? "" : fmt::format("-{}", number));
      const std::filesystem::path place = file_.parent_path() / name;
      const bool is_free = copies.contains(name)
                               ? copies.at(name) == copy
                               : !is_there(place) || read_file(place, max_host_bytes) == copy;
      if (is_free) return name;
    }
  }

  const Project& project_;
  std::filesystem::path file_;
  ExpectationsFile read_;
};

cli::ExitStatus run_test(const TestOptions& options) {
  const bool adds = !options.hosts.empty();
  if (adds && !options.writes) throw InputError("a HOST is added with --write");
  if (!adds && !options.platform.empty())
    throw InputError("--platform is for a HOST that is added");
  const Loading loading = options.boinc_db.loading(options.project);
  const Project project =
      as_scheduled(load_project(options.project, Dialect::corrected, loading), loading);
  for (const std::string& fault : faults_of(project)) {
    print_warning(fault);
  }
  const std::filesystem::path file = options.file.empty() ? project.folder / expectations_file
                                                          : std::filesystem::path(options.file);
  if (!adds && !is_there(file)) {
    throw InputError({file.string(), 0, "is missing; `test --write PROJECT HOST` starts it"});
  }
  const Examination examination(project, file,
                                is_there(file) ? read_file(file, max_project_file_bytes)
                                               : "<expectations>\n</expectations>\n");
  if (!options.writes) return examination.check(options.json);
  const std::size_t written =
      adds ? examination.add_hosts(options.hosts, options.platform) : examination.accept_answers();
  if (options.json) {
    fmt::print("{}\n", to_json_line({{"written", written}}));
  } else {
    fmt::print("Wrote the answers for {} to {}.\n", counted(written, "host"),
               printable(file.string()));
  }
  return cli::ExitStatus::done;
}

}  // namespace

void add_test_command(cli::Program& program) {
  program.add("test", "Check that hosts get the versions that the project expects", declare_test,
              run_test);
}

}  // namespace hostfit::server
