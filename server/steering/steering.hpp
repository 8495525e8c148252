#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "decide/question.hpp"

// What a gateway tells BOINC's scheduler about a host, and what it adds to the reply. Nothing here
// knows HTTP, XML messages or the store.
namespace hostfit::server {

/// A class that one version would have earned for the host, were it not shared with another.
struct Conflict {
  const AppVersion* passing;  ///< Both are versions of `Steering::steered`.
  const AppVersion* refused;
};

/// The classes that BOINC may use for one host.
struct Marks {
  /// Those that a live version for the host's platforms names come first. Drop any to hold it back.
  std::vector<std::string> classes;
  std::vector<Conflict> conflicts;

  [[nodiscard]] bool has(std::string_view plan_class) const;
};

/// What hostfit makes of a version that BOINC sent.
struct SentVersion {
  bool is_known = false;  ///< Whether the project has the version. If not, its class is judged.
  bool passes = false;
  DeviceSetup setup;       ///< Where the version does not pass, the resource alone may be known.
  std::string content_id;  ///< Empty when unknown.
  /// The command line to send when steering: BOINC's words, and then those of the class's
  /// `<cmdline>`. It is BOINC's alone when both would not fit in what a client keeps,
  std::string command_line;
  bool words_are_lost = false;  ///< and then this is set.
};

/// What BOINC's reply says of a version.
struct SentUsage {
  std::string command_line;
  std::optional<double> avg_ncpus;
};

/// An app and resource for which a rule leaves the host with no work.
struct NoWork {
  SelectionRecord selection;
  std::string message;     ///< For the volunteer, as plain text: the reason, then the way out.
  bool is_notice = false;  ///< Whether the volunteer can act on it.
};

enum class GatewayMode { watch, steer };

/// A project as BOINC's scheduler sees it. Make one for each snapshot: it copies what it needs, and
/// any thread may use it. The questions may be to any snapshot of the project.
class Steering {
 public:
  explicit Steering(const Project& project);
  Steering(const Steering&) = delete;
  Steering& operator=(const Steering&) = delete;

  /// A class is marked when the host passes with every version of it that BOINC could send there.
  [[nodiscard]] Marks marks_for(const Question& question) const;

  [[nodiscard]] SentVersion judge_sent(const Question& question, const VersionKey& key,
                                       const SentUsage& usage = {}) const;

  /// `resources` are those for which the host asked for work and got none. Each is left out unless
  /// rules that were really applied refuse the host every version for it.
  [[nodiscard]] std::vector<NoWork> explain_no_work(const Question& question,
                                                    std::span<const std::string_view> resources,
                                                    GatewayMode mode) const;

  /// Whether BOINC would crash on resending this job, were the host to lose it and have these
  /// marks. Name such a job in the request as one that the host still has, and it times out.
  [[nodiscard]] bool must_not_be_resent(const VersionKey& key, const Marks& marks) const;

  /// Where BOINC's class file is not what this mode needs, each as a sentence with its remedy.
  [[nodiscard]] const std::vector<std::string>& drift(GatewayMode mode) const;

  /// The project as `as_boinc_loads` gives it.
  [[nodiscard]] const Project& loaded() const { return loaded_; }
  /// The project with only the versions that BOINC loads, and the conditions that hostfit judges.
  [[nodiscard]] const Project& steered() const { return steered_; }
  /// The project as BOINC judges by its own class file. Null when that file is the exported one, or
  /// one that BOINC cannot read. Apps and versions have the same places as in `steered`.
  [[nodiscard]] const Project* unsteered() const { return unsteered_ ? &*unsteered_ : nullptr; }

 private:
  struct Member {
    const App* app;
    const AppVersion* version;
    bool is_loaded;
    bool is_unlisted;  ///< BOINC's database was read, and does not have it yet.
  };
  struct SteeredClass {
    std::shared_ptr<const PlanClass> rules;
    std::vector<Member> members;  ///< The versions of it that BOINC may send.
  };
  class Marker;

  Project loaded_;
  Project steered_;
  std::optional<Project> unsteered_;
  std::map<std::string, SteeredClass, std::less<>> classes_;
  std::vector<std::string> watching_drift_;
  std::vector<std::string> steering_drift_;
};

/// Why steering keeps `version` from the host: the rules refuse it, or another version of its
/// class. `question` and `version` are of `Steering::steered`.
Reason why_withheld(const Question& question, const AppVersion& version, const Marks& marks);

/// The `<p_features>` to send: the marks, then the client's own words but for marks, as far as the
/// scheduler can hold them. `scheduler_version` is from any earlier reply, such as 803, or 0.
/// `without_marks` in "engine/exporting.hpp" cleans `<p_model>`.
std::string marked_features(std::string_view features, const Marks& marks, int scheduler_version);

}  // namespace hostfit::server
