#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "harness/paths.hpp"
#include "hostfit/common/host_io.hpp"
#include "hostfit/plan_classes/inspection.hpp"
#include "server/steering/boinc_project.hpp"
#include "steering/steering.hpp"
#include "support/text.hpp"

// BOINC's dialect stands in for its scheduler here. Other tests hold it to BOINC's own answers.
namespace hostfit::test {
namespace {

using namespace server;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

std::vector<Host> recorded_hosts() {
  std::vector<Host> hosts;
  for (const auto& file : files_in(source_path("tests/data/golden/hosts"), ".xml")) {
    // BOINC refuses such a card for every class, whatever the class asks.
    if (file.stem() != "linux-hd6450-garbled-cal-version") hosts.push_back(read_host_file(file));
  }
  return hosts;
}

/// Returns how many pairs of a host and a class passed.
int expect_boinc_to_follow_marks(const ClassSet& rules, const std::vector<Host>& hosts) {
  int passed = 0;
  const Context context{.isolates_driver = false};
  for (const std::string& name : rules.names()) {
    const auto own = rules.find(name);
    const ExportedClass exported = export_class(*own);
    EXPECT_EQ(exported.element.empty(), !class_fault(*own).empty()) << name;
    if (!exported.limits.empty()) continue;
    const ClassSet file = ClassSet::read(export_file(exported.element), "", Dialect::boinc_exact);
    const auto in_boinc = file.find(name);
    for (Host host : hosts) {
      SCOPED_TRACE(name + " on " + host.cpu.model + ", " + host.os_name);
      EXPECT_EQ(evaluate(*in_boinc, HostFacts(host, Dialect::boinc_exact), context).outcome,
                Outcome::fail);
      const Host unmarked = host;
      const Verdict ours = evaluate(*own, HostFacts(unmarked, Dialect::corrected), context);
      if (ours.outcome != Outcome::pass) continue;
      ++passed;
      host.cpu.features = marked_features(host.cpu.features, {.classes = {name}}, 803);
      const Verdict boincs = evaluate(*in_boinc, HostFacts(host, Dialect::boinc_exact), context);
      EXPECT_EQ(boincs.outcome, Outcome::pass);
      if (boincs.outcome != Outcome::pass) continue;
      EXPECT_EQ(boincs.usage.resource, ours.usage.resource);
      EXPECT_EQ(boincs.usage.gpu_usage, ours.usage.gpu_usage);
      EXPECT_EQ(boincs.usage.projected_flops > Flops{}, ours.usage.projected_flops > Flops{});
    }
  }
  return passed;
}

TEST(ExportedClasses, AdmitNoUnmarkedHostAndEveryMarkedOneOnTheSameResource) {
  const std::vector<Host> hosts = recorded_hosts();
  EXPECT_GT(expect_boinc_to_follow_marks(ClassSet::stock(Dialect::corrected), hosts), 100);
  for (const std::string name : {"account-and-job", "gpu-usage", "intel-apple", "opencl-cpu",
                                 "threads", "virtualbox", "nvidia", "amd"}) {
    const std::string text = contents_of(source_path("tests/data/golden/specs/" + name + ".xml"));
    EXPECT_GT(expect_boinc_to_follow_marks(ClassSet::read(text, name, Dialect::corrected), hosts),
              0);
  }
}

TEST(ExportedClasses, GiveAStockGpuClassTheSpeedsThatCreditRestsOn) {
  const Host host = with_card(pc(), Vendor::amd, 4);
  const auto stock = ClassSet::stock(Dialect::corrected).find("opencl_amd");
  const Usage before = evaluate(*stock, HostFacts(host, Dialect::corrected), {}).usage;
  Host marked = host;
  marked.cpu.features = mark_of("opencl_amd");
  const ClassSet file =
      ClassSet::read(export_file(export_class(*stock).element), "", Dialect::boinc_exact);
  const Usage after =
      evaluate(*file.find("opencl_amd"), HostFacts(marked, Dialect::boinc_exact), {}).usage;
  ASSERT_GT(before.peak_flops.value, 1e12);
  EXPECT_NEAR(after.peak_flops / before.peak_flops, 1, 1e-9);
  EXPECT_NEAR(after.projected_flops / before.projected_flops, 1, 1e-9);
  EXPECT_NEAR(after.avg_ncpus, before.avg_ncpus, 1e-9);
}

TEST(ExportedClasses, LeaveTheJobAndTheAccountToBoincAndNothingElse) {
  const BoincProject folder;
  folder.define(plan_class("c",
                           "<min_batch>7</min_batch><user_id>1234567890</user_id><min_ncpus>2"
                           "</min_ncpus><project_prefs_tag>size</project_prefs_tag>"
                           "<project_prefs_regex>a&amp;b</project_prefs_regex>"));
  EXPECT_THAT(export_classes(folder.read()).text,
              AllOf(HasSubstr("<min_batch>7<"), HasSubstr("<user_id>1234567890<"),
                    HasSubstr(">a&amp;b<"), Not(HasSubstr("min_ncpus"))));
}

TEST(ExportedClasses, AreRefusedOnlyWhileALiveVersionNamesAClassThatCannotBeExported) {
  BoincProject folder;
  folder.define(plan_class("grouped", "<none_of><user_id>5</user_id></none_of>"));
  folder.release("a/1.00", "written_in_cpp");
  EXPECT_THAT(export_classes(folder.read()).objections(),
              ElementsAre(AllOf(HasSubstr("written_in_cpp"), HasSubstr("C++"))));
  folder.list({{.name = "a", .versions = {{100, linux64, "written_in_cpp", true}}}});
  EXPECT_THAT(export_classes(folder.read()).objections(), IsEmpty());
  // This version has no folder.
  folder.list({{.name = "a", .versions = {{101, linux64, "grouped"}}}});
  EXPECT_THAT(export_classes(folder.read()).objections(), ElementsAre(HasSubstr("<none_of>")));
}

TEST(ExportedClasses, KeepTheClassOfARetiredVersion) {
  const BoincProject folder;
  folder.release("a/1.00", "mt", "<deprecated/>");
  EXPECT_THAT(export_classes(folder.read()).names, ElementsAre("mt"));
}

std::vector<std::string> drift_in(const BoincProject& folder, GatewayMode mode) {
  return Steering(folder.read()).drift(mode);
}

TEST(Drift, FollowsWhatBoincGoesByAndNotTheConditions) {
  const BoincProject folder;
  folder.define(level_3_class);
  folder.release("a/1.00", "v3");
  EXPECT_THAT(drift_in(folder, GatewayMode::watch), IsEmpty());
  EXPECT_THAT(drift_in(folder, GatewayMode::steer), ElementsAre(HasSubstr("ignores the marks")));
  folder.steer();
  EXPECT_THAT(drift_in(folder, GatewayMode::steer), IsEmpty());
  EXPECT_THAT(drift_in(folder, GatewayMode::watch), ElementsAre(HasSubstr("--uninstall")));

  folder.edit_rules(plan_class("v3", "<min_x86_64_level>4</min_x86_64_level>"));
  EXPECT_THAT(drift_in(folder, GatewayMode::steer), IsEmpty());
  for (const char* tags : {"<max_threads>4</max_threads>", "<max_batch>4</max_batch>",
                           "<projected_flops_scale>2</projected_flops_scale>"}) {
    folder.edit_rules(plan_class("v3", tags));
    EXPECT_THAT(drift_in(folder, GatewayMode::steer), ElementsAre(HasSubstr("differs"))) << tags;
  }
  folder.edit_rules(level_3_class + plan_class("next", ""));
  EXPECT_THAT(drift_in(folder, GatewayMode::steer), ElementsAre(HasSubstr("\"next\" is missing")));
}

TEST(Drift, IsSeenInAnExportThatWasEditedOrCutShort) {
  const BoincProject folder;
  folder.define(level_3_class);
  folder.steer();
  const std::string exported = contents_of(folder / boinc_class_file);
  folder.write(boinc_class_file, replaced(exported, "\n", "\r\n"));
  EXPECT_THAT(drift_in(folder, GatewayMode::steer), IsEmpty());
  folder.write(boinc_class_file, replaced(exported, mark_of("v3"), "sse2"));
  EXPECT_THAT(drift_in(folder, GatewayMode::steer), ElementsAre(HasSubstr("differs")));
  folder.write(boinc_class_file, exported.substr(0, exported.size() - 40));
  EXPECT_THAT(drift_in(folder, GatewayMode::steer), ElementsAre(HasSubstr("cannot read")));
}

}  // namespace
}  // namespace hostfit::test
