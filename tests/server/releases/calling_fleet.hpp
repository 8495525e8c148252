#pragma once

#include <fmt/core.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "decide/answer.hpp"
#include "releases/experience.hpp"
#include "routes/bookkeeping.hpp"
#include "server/fleet/test_fleet.hpp"

namespace hostfit::test {

/// A volunteer's host. Those with equal numbers share an account, or a network.
struct Volunteer {
  int host = 0;
  int account = host;
  int network = host;
};

/// Hosts that call a project as they would call its server, with no HTTP between.
class CallingFleet : public TestFleet {
 public:
  /// Adds a Linux version of the app "a", such as "1.01" or "1.01/mt".
  void release(const std::string& number, const std::string& tags = {},
               const std::string& plan_class = {}) {
    folder.add("a/" + number + '/' + linux64 + (plan_class.empty() ? "" : "__" + plan_class),
               "<trial/>" + tags);
    project = folder.load(Dialect::corrected, {.content_ids = true});
  }

  /// Calls for work, and reports the trial that it got. Returns "1.01" or "1.01 mt", and an empty
  /// text when it got no trial.
  std::string run_trial(Volunteer volunteer,
                        const std::function<server::TrialOutcome(const std::string&)>& outcome_of) {
    std::string name;
    std::string label;
    call(volunteer, {}, [&](const server::Question& question) {
      const server::Answer answer = server::decide(question);
      server::Bookkeeper books(question, answer);
      const server::Ruling& ruling = answer.rulings.at(0);
      if (ruling.sends_trial()) {
        name = books.send_trial(ruling);
        label = short_label(ruling);
      }
      return std::move(books).entries();
    });
    if (!name.empty()) report(volunteer, {name, outcome_of(label)});
    return label;
  }

  /// Reports a real job of the app's version with that number and class.
  void run_job(Volunteer volunteer, std::uint32_t number, const std::string& plan_class,
               const server::TrialOutcome& outcome) {
    const std::string name = fmt::format("job_{}", ++jobs_);
    report(volunteer, {name, outcome,
                       server::SentJob{.name = name,
                                       .version = {"a", number, linux64, plan_class},
                                       .setup = {"cpu", host.cpu.model},
                                       .issued = now - job_length,
                                       .estimated_operations = 1e12}});
  }

  /// What the host is to run when it is not calling for a trial.
  std::string chosen(Volunteer volunteer) {
    std::string label;
    call(volunteer, {}, [&](const server::Question& asked) {
      server::Circumstances circumstances = asked.circumstances();
      circumstances.errand.reset();
      const server::Question question(project, host, std::move(circumstances));
      label = short_label(server::decide(question).rulings.at(0));
      return server::KeptDecision{};
    });
    return label;
  }

  ProjectFolder folder;
  server::Project project;
  Host host = pc();
  server::UnixTime now = server::current_time();
  std::chrono::seconds job_length{};  ///< How long before `now` a real job was sent.

 private:
  static std::string short_label(const server::Ruling& ruling) {
    if (!ruling.choice) return "nothing";
    const std::string& plan_class = ruling.choice->plan_class();
    return server::version_text(ruling.choice->number()) +
           (plan_class.empty() ? "" : ' ' + plan_class);
  }

  void report(Volunteer volunteer, const server::ReportedOutcome& outcome) {
    call(volunteer, {&outcome, 1}, [](const server::Question&) { return server::KeptDecision{}; });
  }

  void call(Volunteer volunteer, std::span<const server::ReportedOutcome> outcomes,
            const std::function<server::KeptDecision(const server::Question&)>& answer) {
    const server::Experience experience = server::load_experience(store);
    const std::string address =
        fmt::format("10.{}.{}.1", volunteer.network / 256, volunteer.network % 256);
    const server::Caller caller{.account_key = "key",
                                .address = address,
                                .time = now,
                                .boinc = server::BoincIdentity{volunteer.host, volunteer.account}};
    store.check_in(caller, host, outcomes, [&](const server::Visit& visit) {
      server::Circumstances circumstances =
          server::stored_circumstances(visit.host_id, {}, visit.trials, now, &experience);
      circumstances.errand.emplace();
      return answer(server::Question(project, host, std::move(circumstances)));
    });
  }

  int jobs_ = 0;
};

}  // namespace hostfit::test
