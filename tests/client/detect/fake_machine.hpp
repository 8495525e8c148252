#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "harness/process.hpp"
#include "hostfit/common/host.hpp"

namespace hostfit::test {

/// Drivers for the real ICD loader, with a cache folder of their own. A test program that links
/// ../windows/fake_machine.cpp in place of linux/ gets the Windows client under Wine instead.
class FakeMachine {
 public:
  FakeMachine();
  /// With the drivers of tests/data/machines/`name`.txt: those in `only`, or else all.
  explicit FakeMachine(std::string_view name, const std::vector<std::string>& only = {});

  /// Registers a fake driver as `name`.icd. The one called "cuda" plays CUDA and NVML instead.
  void add_driver(const std::string& name, std::string_view script) const;
  /// Writes `name`.icd, with exactly this text.
  void add_icd(const std::string& name, std::string_view text) const;
  [[nodiscard]] std::string library_of(const std::string& name) const;
  [[nodiscard]] std::filesystem::path cache_file() const;
  /// Lets the cached speeds pass for undisturbed, however busy the machine that runs the tests is.
  void settle_cache() const;

  /// The lines that a fake driver noted in its file "pids" or "contexts".
  [[nodiscard]] std::vector<std::string> notes_of(const std::string& name,
                                                  std::string_view kind) const;

  [[nodiscard]] Finished hostfit(std::vector<std::string> arguments) const;
  /// What `hostfit detect --format json` says. Throws unless it ends with status 0.
  [[nodiscard]] Host detect(std::vector<std::string> flags = {}) const;

  TempDir folder;
  Launch launch;
};

/// A driver with two GPUs. `lines` go to the driver, and `first_lines` to its first GPU.
std::string two_gpus(std::string_view lines = "", std::string_view first_lines = "");

/// These throw when there is none.
const DriverReport& report_of(const Host& host, std::string_view driver_name);
const OpenclDevice& cpu_device(const Host& host, Driver driver);

/// Whether `text` is how the client of that host words a driver's bad memory access, after `start`.
testing::AssertionResult tells_of_crash(const Host& host, std::string_view text,
                                        std::string_view start = "");

bool is_running(const std::string& process_id);

}  // namespace hostfit::test
