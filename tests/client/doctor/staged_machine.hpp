#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <map>
#include <string>

#include "detect/raw_machine.hpp"
#include "doctor/finding.hpp"
#include "harness/files.hpp"
#include "system/system.hpp"

namespace hostfit::client {

/// A Debian machine with the ICD loader, as real files under a root and as drivers' raw answers.
class StagedMachine : public testing::Test {
 protected:
  StagedMachine();
  ~StagedMachine() override;

  /// `ids` is such as "10de:13c0". The card's nodes are there, and open.
  void add_card(const std::string& address, const std::string& ids, const std::string& driver);
  /// Registers a driver with one platform, as yet without devices.
  RawDriver& add_driver(const std::string& icd, const std::string& library,
                        const std::string& platform = "A platform");
  static RawDevice& add_cpu(RawDriver& driver, const std::string& name);
  static RawDevice& add_gpu(RawDriver& driver, const std::string& vendor, const std::string& name);
  void add_pocl();

  /// Examines the machine, and checks that its capture gives the same findings.
  [[nodiscard]] std::vector<Finding> findings() const;
  /// Each finding as "severity code".
  [[nodiscard]] std::vector<std::string> verdicts() const;
  /// All the words of the findings with that code.
  [[nodiscard]] std::string words_of(Code code) const;
  /// Runs the command of each finding with that code, with `root` in place of "/".
  void follow(Code code) const;

  test::TempDir root;
  SystemRecord given{{"kernel release", "6.1.0"}, {"affinity", "0"}, {"kernel machine", ""}};
  std::deque<RawDriver> drivers;
  RawMachine raw;

 private:
  int cards_ = 0;
  std::map<std::string, std::string> hidden_variables_;  ///< Later tests may need them.
};

}  // namespace hostfit::client
