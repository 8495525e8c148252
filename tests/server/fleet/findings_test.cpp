#include "fleet/findings.hpp"

#include <gmock/gmock.h>

#include "server/fleet/test_fleet.hpp"

namespace hostfit::test {
namespace {

Host surveyed_with(Host host, const std::string& code, const std::string& resource) {
  host.surveyed = true;
  host.findings.push_back({.code = code, .message = "its own words", .resources = {resource}});
  return host;
}

TEST(FleetFindings, CountsEachAndWhatMendingItWouldGain) {
  TestFleet fleet;
  Host failing = with_card(pc(), Vendor::amd, 4);
  failing.gpus[0].opencl[0].verified = false;
  Host too_small = with_card(pc(), Vendor::amd, 1);
  too_small.gpus[0].opencl[0].verified = false;
  fleet.add(surveyed_with(failing, "device_failing", "amd"), 3);
  fleet.add(surveyed_with(too_small, "device_failing", "amd"), 2);
  fleet.add(surveyed_with(pc(), "no_permission", "amd"), 2);
  fleet.add(surveyed_with(pc(), "no_permission", "nvidia"));
  fleet.add(surveyed_with(pc(), "<b>made up</b>", "amd"), 9);
  fleet.add(with_card(pc(), Vendor::amd, 4));
  const ProjectFolder folder;
  folder.define(amd_class(2048));
  folder.add("sum/1.00/" + linux64 + "__gpu");
  const server::Project project = folder.load();

  const server::FleetFindings found = server::count_findings(fleet.store, project);
  EXPECT_EQ(found.surveyed_hosts, 17);
  EXPECT_EQ(found.hosts_with_findings, 8);
  ASSERT_EQ(found.findings.size(), 2);
  EXPECT_EQ(found.findings[0].code, FindingCode::device_failing);
  EXPECT_EQ(found.findings[0].hosts, 5);
  EXPECT_EQ(found.findings[0].gain, (server::Amount{3, Flops{3e12}}));
  EXPECT_EQ(found.findings[0].estimated_hosts, 0);
  // The project has nothing for NVIDIA, and each unseen Radeon counts as the one that works.
  EXPECT_EQ(found.findings[1].hosts, 3);
  EXPECT_EQ(found.findings[1].gain, (server::Amount{2, Flops{2e12}}));
  EXPECT_EQ(found.findings[1].estimated_hosts, 2);
  EXPECT_EQ(server::count_findings(fleet.store, project, {.threads = 3}).findings, found.findings);

  const auto listed = [&](std::optional<FindingCode> code, bool must_gain) {
    return server::find_group(fleet.store, server::has_finding(project, code, must_gain), 9).hosts;
  };
  EXPECT_EQ(listed(std::nullopt, false), 8);
  EXPECT_EQ(listed(FindingCode::device_failing, false), 5);
  EXPECT_EQ(listed(FindingCode::device_failing, true), 3);
}

TEST(FleetFindings, CountsAnIdleSecondCardAsAGain) {
  TestFleet fleet;
  Host host = with_card(with_card(pc(), Vendor::amd, 8), Vendor::amd, 4);
  host.gpus[1].unused = true;
  fleet.add(surveyed_with(host, "boinc_skips_lesser_gpu", "amd"));
  fleet.add(surveyed_with(host, "icd_points_nowhere", "amd"), 2);
  const ProjectFolder folder;
  folder.define(amd_class(2048));
  folder.add("sum/1.00/" + linux64 + "__gpu");

  const server::FleetFindings found = server::count_findings(fleet.store, folder.load());
  ASSERT_EQ(found.findings.size(), 2);
  EXPECT_EQ(found.findings[0].gain, server::Amount{});
  EXPECT_EQ(found.findings[1].gain, (server::Amount{1, Flops{1e12}}));
}

}  // namespace
}  // namespace hostfit::test
