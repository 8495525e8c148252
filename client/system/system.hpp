#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/platforms.hpp"

namespace hostfit::client {

/// Questions and their answers, such as "read /proc/meminfo" and that file's text. What is absent
/// or unreadable has no entry.
using SystemRecord = std::map<std::string, std::string>;

/// The machine's files and system calls. Every fact goes through here as a question with a text
/// for an answer, so that a recorded machine runs through the same code as a live one. A question
/// is put to the machine only once. Threads may share the object.
class System {
 public:
  /// This machine, with `root` in place of "/". Answers in `given` stand in for the machine's.
  static System live(const std::filesystem::path& root = "/", SystemRecord given = {});
  static System replay(SystemRecord record);

  [[nodiscard]] std::optional<std::string> read(std::string_view path) const;
  /// A file that holds one value, without the white space around it; empty when there is none.
  [[nodiscard]] std::string read_value(std::string_view path) const;
  /// The names in a folder, sorted.
  [[nodiscard]] std::vector<std::string> list(std::string_view folder) const;
  [[nodiscard]] bool exists(std::string_view path) const;
  [[nodiscard]] std::optional<std::string> environment(std::string_view variable) const;
  /// Of the machine that answers, which in a replay need not be this one.
  [[nodiscard]] Os os() const { return ask("windows") ? Os::windows : Os::gnu_linux; }
  /// Any question. Each operating system's folder lists the verbs that it answers.
  [[nodiscard]] std::optional<std::string> ask(std::string_view verb,
                                               std::string_view subject = {}) const;

  /// All that was asked so far, less whatever names the machine or its user.
  [[nodiscard]] SystemRecord record() const;
  /// `text` with home folders spelled as in `record`. A path that is saved beside the record must
  /// pass through here.
  [[nodiscard]] std::string anonymous(std::string_view text) const;

 private:
  using Machine =
      std::function<std::optional<std::string>(std::string_view verb, const std::string& subject)>;

  System(Machine machine, SystemRecord given);

  Machine machine_;  ///< None in a replay.
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::optional<std::string>> answers_;
};

}  // namespace hostfit::client
