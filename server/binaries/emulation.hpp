#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "binaries/needs.hpp"

// Settles possible CPU features by running a program on emulated CPUs. This is the only code in the
// server that runs a project's files, and only `needs --try` calls it.
namespace hostfit::binaries {

struct TrialRun {
  struct File {
    std::filesystem::path path;
    std::string name;  ///< In the folder where the program runs.
  };

  std::vector<File> files;
  std::size_t main = 0;
  std::vector<std::string> arguments;
  std::chrono::seconds time_limit{60};  ///< For each run.
};

struct Emulated {
  struct Run {
    std::string cpu;
    std::string ending;  ///< Such as "ran" or "met an illegal instruction".
  };

  std::vector<Run> runs;
  /// The features without which the program failed.
  std::vector<std::string> features;
  /// The features that the files were read to need for certain, and without which it ran.
  std::vector<std::string> disproved;
  /// Why the runs settle nothing. Empty when they do.
  std::string doubt;
};

/// `needs` are those read from the same files. Throws `InputError` when qemu-user is not installed.
Emulated try_on_older_cpus(const TrialRun& trial, const Needs& needs);

}  // namespace hostfit::binaries
