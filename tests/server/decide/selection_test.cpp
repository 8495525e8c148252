#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "decide/answer_json.hpp"
#include "harness/paths.hpp"
#include "harness/process.hpp"
#include "hostfit/common/host_io.hpp"
#include "server/catalog/project_folder.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

using namespace server;
using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

std::string golden_host(const std::string& name) {
  return source_path("tests/data/golden/hosts/" + name + ".xml");
}

auto reason(const std::string& tag, const std::string& words = {}) {
  return AllOf(Field(&Reason::tag, tag), Field(&Reason::message, HasSubstr(words)));
}

class Selecting : public testing::Test {
 protected:
  Selecting() { host.platforms = {"x64", "x32"}; }

  Ruling ruling(std::string_view resource = "cpu") {
    question.reset();
    project = folder.load(dialect);
    question.emplace(
        project, host,
        Circumstances{
            .terms = terms, .trials = trials, .account = context, .job_memory = job_memory});
    const Answer all = decide(*question, {&project.apps.at(0), 1});
    return all.rulings.at(std::ranges::find(all.rulings, resource, &Ruling::resource) -
                          all.rulings.begin());
  }

  Grounds answer(std::string_view resource = "cpu") {
    const Ruling found = ruling(resource);
    return grounds_of(*question, found);
  }

  std::string chosen(std::string_view resource = "cpu") {
    const std::optional<Choice> choice = ruling(resource).choice;
    return choice ? choice->label() : "nothing";
  }

  /// Runs what is chosen now.
  void run_trials(int count, const TrialOutcome& outcome, std::string_view resource = "cpu") {
    const Choice choice = ruling(resource).choice.value();
    trials.insert(trials.end(), count,
                  {.version = key_of(choice.build()),
                   .setup = setup_of(host, choice.verdict),
                   .outcome = outcome});
  }

  std::vector<std::string> loser_tags() {
    std::vector<std::string> tags;
    for (const Loser& loser : answer().losers) tags.push_back(loser.reasons.at(0).tag);
    return tags;
  }

  ProjectFolder folder;
  Host host = read_host_file(golden_host("linux-three-vendors"));
  Dialect dialect = Dialect::corrected;
  Context context;
  ClientTerms terms;
  std::vector<TrialRecord> trials;
  std::optional<Bytes> job_memory;
  Project project;
  std::optional<Question> question;
};

TEST_F(Selecting, HardwareIsTheWayOutOnlyWhenNoVersionHasAnother) {
  folder.define(R"(
      <plan_class><name>wide</name><cpu_feature>avx512f</cpu_feature></plan_class>
      <plan_class><name>all</name><min_ncpus>16</min_ncpus></plan_class>)");
  folder.add("a/2.00/x64__wide");
  EXPECT_EQ(answer().way_out, "it takes a machine with the CPU feature avx512f");
  EXPECT_FALSE(answer().volunteer_can_act);
  folder.add("a/1.00/x64__all");
  EXPECT_EQ(answer().way_out, "let BOINC use at least 100% of the CPUs");
  EXPECT_TRUE(answer().volunteer_can_act);
}

TEST_F(Selecting, AVersionThatTheServerWithholdsIsNeverChosen) {
  folder.write("apps/a/1.00/x64/app", "old");
  folder.write("apps/a/1.01/x64/app", "new");
  EXPECT_EQ(chosen(), "1.00 x64");
  EXPECT_THAT(answer().losers.at(0).reasons, ElementsAre(reason("faulty_version", "same name")));
}

TEST_F(Selecting, TheFastestWinsAndEachLoserHasItsReason) {
  folder.define("<plan_class><name>huge</name><min_ncpus>99</min_ncpus></plan_class>");
  for (const char* version : {"a/1.01/x64__mt", "a/1.00/x64__mt", "a/2.00/x64", "a/3.00/x64__huge",
                              "a/3.00/arm", "a/1.00/x32__mt"}) {
    folder.add(version);
  }
  folder.add("a/4.00/x64__mt", "<deprecated/>");
  EXPECT_EQ(chosen(), "1.01 x64 (mt)");
  EXPECT_THAT(loser_tags(),
              ElementsAre("slower", "tie", "min_ncpus", "deprecated", "superseded", "platform"));
}

TEST_F(Selecting, ATieGoesToTheHigherVersionThenTheEarlierPlatformThenTheFolderName) {
  folder.define("<plan_class><name>b</name></plan_class><plan_class><name>c</name></plan_class>");
  for (const char* version : {"a/1.00/x64", "a/1.01/x32__c", "a/1.01/x32__b"}) folder.add(version);
  EXPECT_EQ(chosen(), "1.01 x32 (b)");
  dialect = Dialect::boinc_exact;
  EXPECT_EQ(chosen(), "1.00 x64");
  dialect = Dialect::corrected;
  folder.add("a/1.01/x64__c");
  EXPECT_EQ(chosen(), "1.01 x64 (c)");
}

TEST_F(Selecting, A64BitHostGetsThe64BitBuild) {
  for (const auto& [wide, narrow] :
       {std::pair<std::string, std::string>{"windows_x86_64", "windows_intelx86"},
        {"x86_64-pc-linux-gnu", "i686-pc-linux-gnu"}}) {
    folder.add("a/1.00/" + wide);
    folder.add("a/1.00/" + narrow);
    host.platforms = {wide, narrow};
    EXPECT_EQ(chosen(), "1.00 " + wide);
  }
}

TEST_F(Selecting, PreferPrimaryPlatformOutweighsSpeed) {
  folder.add("a/1.00/x64");
  folder.add("a/1.00/x32__mt");
  EXPECT_EQ(chosen(), "1.00 x32 (mt)");
  folder.write(
      "config.xml",
      "<boinc><config><prefer_primary_platform>1</prefer_primary_platform></config></boinc>");
  EXPECT_EQ(chosen(), "1.00 x64");
  EXPECT_THAT(loser_tags(), ElementsAre("prefer_primary_platform"));
}

TEST_F(Selecting, AVersionWithoutSpeedHidesLaterPlatformsOnlyFromBoinc) {
  folder.define(
      "<plan_class><name>still</name><projected_flops_scale>0</projected_flops_scale>"
      "</plan_class>");
  folder.add("a/1.00/x64__still");
  folder.add("a/1.00/x32");
  folder.write("config.xml", "<config><prefer_primary_platform/></config>");
  EXPECT_EQ(chosen(), "1.00 x32");
  dialect = Dialect::boinc_exact;
  EXPECT_EQ(chosen(), "nothing");
  EXPECT_THAT(loser_tags(), ElementsAre("prefer_primary_platform", "projected_flops"));
}

TEST_F(Selecting, AnAbsurdCpuSpeedDoesNotFavourTheVersionWithoutAClass) {
  folder.add("a/1.00/x64");
  folder.add("a/1.00/x64__mt");
  host.cpu.fpops = Flops{4e15};
  EXPECT_EQ(chosen(), "1.00 x64 (mt)");
}

TEST_F(Selecting, RetiredVersionsOfOtherPlatformsAreNotOnOffer) {
  folder.add("a/1.00/arm", "<deprecated/>");
  EXPECT_THAT(answer().reasons, ElementsAre(reason("no_version")));
}

TEST_F(Selecting, EachHostGetsTheHighestVersionThatItMayHave) {
  folder.add("a/1.00/x64");
  folder.add("a/1.01/x64", "<beta/>");
  folder.add("a/1.02/x64", "<min_core_version>80200</min_core_version>");
  EXPECT_EQ(chosen(), "1.00 x64");
  context.project_preferences["allow_beta_work"] = "1";
  EXPECT_EQ(chosen(), "1.01 x64");

  dialect = Dialect::boinc_exact;
  const Grounds exact = answer();
  EXPECT_THAT(exact.reasons, ElementsAre(reason("min_core_version",
                                                "is 8.0.2; this version needs at least 8.2.0")));
  EXPECT_EQ(exact.way_out, "with BOINC 8.2.0 or later this host gets 1.02 x64");
  host.client.version = Version::of(8, 2, 0);
  EXPECT_EQ(chosen(), "1.02 x64");
}

TEST_F(Selecting, AClientBoundIsUnknownForABareHostAndNoBarToOurOwnClient) {
  folder.add("a/1.00/x64", "<max_core_version>7.0.0</max_core_version>");
  EXPECT_EQ(chosen(), "nothing");
  host.client.version.reset();
  host.source = Source::host_info;
  EXPECT_THAT(answer().reasons, ElementsAre(reason("max_core_version", "unknown")));
  host.source = Source::hostfit;
  EXPECT_EQ(chosen(), "1.00 x64");
}

TEST_F(Selecting, PreferencesBarResourcesAndTheSpecificOneWins) {
  folder.add("a/1.00/x64");
  folder.add("a/1.00/x64__opencl_nvidia");
  context.project_preferences["no_gpus"] = "1";
  EXPECT_THAT(answer("nvidia").reasons, ElementsAre(reason("project_preferences", "no_gpus")));
  EXPECT_EQ(chosen("cpu"), "1.00 x64");
  context.project_preferences["no_cuda"] = "0";
  context.project_preferences["no_cpu"] = "";
  EXPECT_EQ(chosen("nvidia"), "1.00 x64 (opencl_nvidia)");
  EXPECT_EQ(chosen("cpu"), "nothing");
}

TEST_F(Selecting, ALargeJobNeedsA64BitVersion) {
  for (const char* version : {"a/1.00/windows_x86_64", "a/1.00/windows_intelx86__mt",
                              "a/1.00/x86_64-pc-linux-gnu", "a/1.00/i686-pc-linux-gnu__mt"}) {
    folder.add(version);
  }
  job_memory = 2.5 * gibibyte;
  host.platforms = {"windows_x86_64", "windows_intelx86"};
  EXPECT_EQ(chosen(), "1.00 windows_x86_64");
  host.platforms = {"x86_64-pc-linux-gnu", "i686-pc-linux-gnu"};
  EXPECT_EQ(chosen(), "1.00 i686-pc-linux-gnu (mt)");
}

TEST_F(Selecting, AFailingVersionGivesWayAndAMeasuredSpeedReplacesTheProjection) {
  for (const char* version : {"a/1.01/x64__mt", "a/1.00/x64__mt", "a/1.00/x64"})
    folder.add(version);
  run_trials(3, {TrialState::failed});
  EXPECT_EQ(chosen(), "1.00 x64 (mt)");
  EXPECT_THAT(loser_tags(), ElementsAre("slower", "keeps_failing"));
  run_trials(1, {TrialState::succeeded, 0, Flops{1}});
  EXPECT_EQ(chosen(), "1.00 x64");
}

TEST_F(Selecting, ACardOnWhichItsVersionKeepsFailingIsNotToldToBeAnother) {
  folder.define(
      "<plan_class><name>new</name><gpu_type>nvidia</gpu_type><cuda/></plan_class>"
      "<plan_class><name>old</name><gpu_type>nvidia</gpu_type><cuda/>"
      "<max_nvidia_compcap>300</max_nvidia_compcap></plan_class>");
  host = read_host_file(golden_host("linux-rtx3090-driver-535-104"));
  folder.add("a/1.00/x86_64-pc-linux-gnu__new");
  folder.add("a/1.00/x86_64-pc-linux-gnu__old");
  run_trials(3, {TrialState::failed}, "nvidia");
  const Grounds grounds = answer("nvidia");
  EXPECT_THAT(grounds.reasons.at(0), reason("keeps_failing"));
  EXPECT_THAT(grounds.way_out, HasSubstr("a new driver or a mended build is tried at once"));
}

TEST_F(Selecting, AVersionThatDoesNotFitOnTheDiskGivesWayUnlessTheHostHasIt) {
  folder.write("apps/a/1.00/x64/small", "small");
  folder.write("apps/a/1.00/x64__mt/large", std::string(2000, 'x'));
  terms.disk_room = Bytes{1000};
  EXPECT_EQ(chosen(), "1.00 x64");
  EXPECT_THAT(loser_tags(), ElementsAre("disk_space"));
  terms.disk_room = Bytes{3000};
  run_trials(1, {TrialState::succeeded});
  terms.disk_room = Bytes{1000};
  EXPECT_EQ(chosen(), "1.00 x64 (mt)");
}

TEST_F(Selecting, TheWayToABetaVersionIsOneThatExists) {
  folder.add("a/1.00/x64", "<beta/>");
  EXPECT_EQ(answer().way_out, "with `hostfit report --beta` this host gets 1.00 x64");
  EXPECT_FALSE(answer().volunteer_can_act);
  context.project_preferences["allow_beta_work"] = "0";
  EXPECT_THAT(answer().way_out, HasSubstr("(allow_beta_work) turned on"));
  terms.takes_beta = true;
  EXPECT_EQ(chosen(), "1.00 x64");
}

TEST_F(Selecting, OnlyAPlatformThatTheMachineMightRunIsSuggested) {
  host = read_host_file(golden_host("win11-rtx4070-wsl-podman"));
  host.platforms = {"windows_x86_64"};
  folder.add("a/1.00/x86_64-pc-linux-gnu");
  folder.add("a/1.00/windows_arm64");
  EXPECT_EQ(answer().way_out, "ask the project for a build for windows_x86_64");
  folder.add("a/1.00/windows_intelx86");
  EXPECT_THAT(answer().way_out, HasSubstr("<alt_platform>windows_intelx86</alt_platform>"));
}

TEST_F(Selecting, AHiddenDriverIsAssumedToWorkOnlyWhereItCanBeShownAlone) {
  folder.add("a/1.00/x64__opencl_nvidia");
  for (Gpu& gpu : host.gpus) gpu.opencl.at(0).hidden = true;
  EXPECT_EQ(chosen("nvidia"), "nothing");
  host.source = Source::hostfit;
  EXPECT_EQ(chosen("nvidia"), "1.00 x64 (opencl_nvidia)");
  EXPECT_THAT(assumptions_of(*question), ElementsAre(reason("hidden_driver")));
  host.os_name = "Microsoft Windows 11";
  EXPECT_EQ(chosen("nvidia"), "nothing");
}

TEST_F(Selecting, AnOwnVersionForAnyCoprocessorIsWorkForThatCoprocessor) {
  folder.add("a/1.00/x64");
  host = read_host_file(golden_host("android13-mali"));
  const std::string card(resource_name(host.gpus.at(0)));
  host.platforms = {"anonymous"};
  host.client.own_versions = {
      {.app = "a", .version = 100, .platform = "x64", .coprocessor = card, .coprocessor_count = 1}};
  EXPECT_EQ(chosen("cpu"), "nothing");
  EXPECT_EQ(ruling(card).choice.value().verdict.usage.gpu_usage, 1);
  run_trials(3, {TrialState::failed}, card);
  EXPECT_THAT(answer(card).reasons, ElementsAre(reason("keeps_failing")));
}

TEST_F(Selecting, AHostWithItsOwnAppsIsHeldToItsPreferencesAndKeptFromBetaApps) {
  folder.add("pulsar/1.00/x64");
  host = read_host_file(golden_host("anonymous-platform-gtx970"));
  context.project_preferences["no_cuda"] = "1";
  EXPECT_THAT(answer("nvidia").reasons, testing::Each(reason("project_preferences", "no_cuda")));
  EXPECT_NE(chosen("cpu"), "nothing");
  folder.write("project.xml", "<boinc><app><name>pulsar</name><beta>1</beta></app></boinc>");
  EXPECT_THAT(answer("cpu").reasons.at(0), reason("beta"));
}

TEST_F(Selecting, ADiskWithNothingFreeIsFull) {
  folder.add("a/1.00/x64");
  host.disk_free = Bytes{};
  EXPECT_THAT(answer().reasons, ElementsAre(reason("disk_space")));
  host.disk_total.reset();
  EXPECT_EQ(chosen(), "1.00 x64");
}

TEST_F(Selecting, AnUnsupportedPlatformIsToldWhatIsOfferedAndHowToAskForIt) {
  folder.add("a/1.00/arm-unknown-linux-gnueabihf");
  host.platforms = {"armv7l-unknown-linux-gnueabihf"};
  const Grounds selection = answer();
  EXPECT_THAT(selection.reasons,
              ElementsAre(reason("platform", "only for arm-unknown-linux-gnueabihf")));
  EXPECT_THAT(selection.way_out, HasSubstr("<alt_platform>"));
}

TEST_F(Selecting, AHostWithItsOwnAppsGetsOnlyThoseItDeclares) {
  folder.add("einstein/1.00/x86_64-pc-linux-gnu");
  host = read_host_file(golden_host("anonymous-platform-gtx970"));
  EXPECT_THAT(answer().reasons,
              ElementsAre(reason("anonymous_platform", "declares no cpu version of einstein")));
  host.client.own_versions.at(0).app = "einstein";
  EXPECT_EQ(chosen(), "1.20 x86_64-pc-linux-gnu");
  EXPECT_EQ(ruling().choice->verdict.usage.peak_flops, host.cpu.fpops);
}

TEST_F(Selecting, AnUnknownVerdictIsNeverSent) {
  folder.define("<plan_class><name>avx</name><cpu_feature>avx</cpu_feature></plan_class>");
  folder.add("a/1.00/x64__avx");
  host = {.source = Source::statistics_export, .platforms = {"x64"}};
  EXPECT_EQ(ruling().outcome(), Outcome::unknown);
}

TEST_F(Selecting, AnExportNamesNoPlatformButItsSystemRulesSomeOut) {
  folder.add("a/1.00/windows_x86_64");
  folder.add("a/1.00/x86_64-pc-linux-gnu");
  host = {.source = Source::statistics_export, .os_name = "Microsoft Windows 11"};
  EXPECT_THAT(answer().losers, ElementsAre(Field(&Loser::outcome, Outcome::unknown),
                                           Field(&Loser::outcome, Outcome::fail)));
}

TEST(SelectCommand, AnswersForEveryRealHost) {
  SKIP_WITHOUT_SHARED("corpus/requests");
  std::vector<std::string> command = {program_path("hostfit-server"), "select", "--json",
                                      build_path("example-project")};
  const auto hosts = files_in(shared_path("corpus/requests"));
  command.insert(command.end(), hosts.begin(), hosts.end());
  const Finished done = run(command);
  EXPECT_EQ(done.status, 0) << done.err;
  std::size_t cpu_answers = 0;
  for (const std::string_view text : split(trim(done.out), '\n')) {
    const Json line = parse_json(text, "output");
    EXPECT_TRUE(line["version"].is_null() ? !line["reasons"].empty() : line["avg_ncpus"] > 0)
        << text;
    if (line["resource"] == "cpu") ++cpu_answers;
  }
  EXPECT_EQ(cpu_answers, hosts.size());
}

TEST(SelectCommand, PrintsTheChoiceAndRefusesAnUnknownApp) {
  const ProjectFolder folder;
  folder.add("a/1.00/other");
  folder.add("a/1.00/other__mt");
  const std::vector<std::string> select = {
      program_path("hostfit-server"), "select", folder.path(), "-", "--platform", "other"};
  const Launch input{.input = contents_of(golden_host("linux-raspberry-pi5"))};
  EXPECT_THAT(run(select, input).out, AllOf(HasSubstr("a on cpu: 1.00 other (mt)\n"),
                                            HasSubstr("not 1.00 other: it is slower")));

  std::vector<std::string> wrong = select;
  wrong.insert(wrong.end(), {"--app", "b"});
  const Finished refused = run(wrong, input);
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("no app \"b\"; its apps are: a"));
}

}  // namespace
}  // namespace hostfit::test
