#include <gmock/gmock.h>

#include <cstring>

#include "c_api/boinc_stand_in.h"
#include "harness/files.hpp"
#include "harness/paths.hpp"

// After the stand-in, as it comes after BOINC's headers.
#include "hostfit_planner.h"

namespace hostfit::test {
namespace {

using testing::HasSubstr;

/// A scheduler process loads its classes once, so all tests share these.
constexpr std::string_view classes = R"(<plan_classes>
  <plan_class><name>threads</name><max_threads>64</max_threads><nthreads_cmdline/></plan_class>
  <plan_class><name>radeon</name><gpu_type>amd</gpu_type><opencl/><ngpus>0.5</ngpus></plan_class>
  <plan_class><name>arc</name><gpu_type>intel</gpu_type><opencl/></plan_class>
  <plan_class><name>wide</name><cpu_feature>avx512f</cpu_feature></plan_class>
  <plan_class><name>v4</name><min_x86_64_level>4</min_x86_64_level></plan_class>
  <plan_class><name>next</name><rollout_percent>5</rollout_percent></plan_class>
  <plan_class><name>early</name><max_batch>5</max_batch></plan_class>
  <plan_class><name>big</name>
    <project_prefs_tag>size</project_prefs_tag><project_prefs_regex>big</project_prefs_regex>
  </plan_class>
</plan_classes>)";

class StockScheduler : public testing::Test {
 protected:
  StockScheduler() {
    config.folder = project.write("plan_class_spec.xml", classes).parent_path();
    reply = {};
    log_messages.text.clear();
  }

  void receive(std::string request) {
    FILE* const in = fmemopen(request.data(), request.size(), "r");
    planner.emplace(in);
    std::fclose(in);
  }

  TempDir project;
  const std::string request =
      contents_of(source_path("tests/data/golden/hosts/linux-three-vendors.xml"));
  std::optional<HostfitPlanner> planner;
  HOST_USAGE usage{};
};

TEST_F(StockScheduler, BoincsParserGetsTheSameBytesFromAFile) {
  receive(request);
  std::string again(request.size() + 1, '\0');
  again.resize(std::fread(again.data(), 1, again.size(), planner->replay()));
  EXPECT_EQ(again, request);
}

TEST_F(StockScheduler, AMatchFillsInTheUsageAndARefusalIsLogged) {
  receive(request);
  ASSERT_TRUE(HostfitPlanner::current()->app_plan("radeon", usage, nullptr));
  EXPECT_EQ(usage.proc_type, PROC_TYPE_AMD_GPU);
  EXPECT_EQ(usage.gpu_usage, 0.5);
  ASSERT_TRUE(planner->app_plan("arc", usage, nullptr));
  EXPECT_EQ(usage.proc_type, PROC_TYPE_INTEL_GPU);
  ASSERT_TRUE(planner->app_plan("threads", usage, nullptr));
  EXPECT_EQ(usage.proc_type, PROC_TYPE_CPU);
  EXPECT_THAT(usage.cmdline, HasSubstr("--nthreads 4"));
  EXPECT_STREQ(usage.custom_coproc_type, "");

  EXPECT_FALSE(planner->app_plan("wide", usage, nullptr));
  EXPECT_THAT(log_messages.text, HasSubstr("wide: CPU feature avx512f is missing"));
}

TEST_F(StockScheduler, AVersionChosenForOneJobIsNotReusedPastItsBatches) {
  receive(request);
  const APP_VERSION early{"early"};
  ASSERT_TRUE(planner->app_plan("early", usage, nullptr));
  EXPECT_FALSE(planner->refuses_job(&early, {.id = 1, .batch = 5}));
  EXPECT_TRUE(planner->refuses_job(&early, {.id = 2, .batch = 6}));
  const APP_VERSION plain{""};
  EXPECT_FALSE(planner->refuses_job(&plain, {}));
  EXPECT_FALSE(planner->refuses_job(nullptr, {}));
}

TEST_F(StockScheduler, AClassThatTheProjectWroteInCppKeepsItsJobs) {
  receive(request);
  // The second name is also a stock class's, which would refuse this host.
  for (const APP_VERSION& own : {APP_VERSION{"our_own"}, APP_VERSION{"opencl_apple_gpu"}}) {
    EXPECT_FALSE(planner->refuses_job(&own, {.id = 1})) << own.plan_class;
  }
}

TEST_F(StockScheduler, HostfitsOwnTagsAreObeyed) {
  receive(request);
  EXPECT_FALSE(planner->app_plan("v4", usage, nullptr));
  EXPECT_FALSE(planner->app_plan("next", usage, nullptr));
  EXPECT_THAT(log_messages.text, HasSubstr("next: its <rollout_percent> is below 100"));
}

TEST_F(StockScheduler, AVenuesPreferencesCountThoughTheyHaveNoRoot) {
  receive(request);
  std::strcpy(reply.user.project_prefs, "\n<no_cpu>0</no_cpu>\n<size>big</size>\n");
  EXPECT_TRUE(planner->app_plan("big", usage, nullptr)) << log_messages.text;
}

TEST_F(StockScheduler, ARequestThatHostfitCannotReadIsLeftToBoinc) {
  receive("<scheduler_request>");
  EXPECT_EQ(HostfitPlanner::current(), nullptr);
  EXPECT_THAT(log_messages.text, HasSubstr("is cut short"));
}

}  // namespace
}  // namespace hostfit::test
