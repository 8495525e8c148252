#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "process/child.hpp"
#include "protocol/messages.hpp"

// What `report` prints. All text from the server or a program is made safe for a terminal.
namespace hostfit::client {

/// What became of one selection.
struct Delivery {
  std::vector<std::filesystem::path> paths;  ///< Of its files, as far as they were fetched.
  std::optional<report::TrialOutcome> run;
  std::string error;
};

/// "nbody 1.00 (opencl_cpu)".
std::string title_of(const report::Offer& offer);

std::string choices_to_text(const std::string& url, const report::Reply& reply);

/// The choices that the outcomes of trials have changed.
std::string changes_to_text(const report::Reply& before, const report::Reply& after);

/// A program's output, and how it ended.
std::string run_to_text(const ChildResult& result);

/// `deliveries` goes with `reply.selections`, one for one.
std::string report_to_json(const std::string& url, const report::Reply& reply,
                           const std::vector<Delivery>& deliveries);

}  // namespace hostfit::client
