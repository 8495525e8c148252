#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "harness/paths.hpp"
#include "harness/process.hpp"
#include "server/fleet/test_fleet.hpp"
#include "store/sqlite.hpp"
#include "support/json.hpp"

namespace hostfit::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class FleetCommands : public testing::Test {
 protected:
  [[nodiscard]] Finished server(std::vector<std::string> words) const {
    words.insert(words.begin() + 1, {"--db", fleet.database()});
    words.insert(words.begin(), program_path("hostfit-server"));
    return run(std::move(words));
  }

  /// Ten hosts, of which the step from `lenient` to `strict` loses two.
  void add_hosts() {
    fleet.add(pc(), 7);
    fleet.add(with_card(pc(), Vendor::amd, 3), 2);
    fleet.add(with_card(pc(), Vendor::amd, 8));
  }

  TestFleet fleet;
  const std::string lenient = fleet.class_file(amd_class(2048));
  const std::string strict = fleet.class_file(amd_class(4096));
};

TEST_F(FleetCommands, DiffPrintsOneJsonObjectWithItsCountsFirst) {
  add_hosts();

  const Finished done = server({"diff", "--json", lenient, strict});

  ASSERT_EQ(done.status, 0) << done.err;
  EXPECT_EQ(std::ranges::count(done.out, '\n'), 1);
  const Json diff = parse_json(done.out, "output");
  EXPECT_EQ(diff.at("hosts"), 10);
  EXPECT_EQ(diff.at("gained"), 0);
  EXPECT_EQ(diff.at("lost"), 2);
  EXPECT_EQ(diff.at("changed"), 0);
  EXPECT_EQ(diff.at("unknown"), 0);
  EXPECT_EQ(diff.at("changes").at(0).at("tag"), "min_gpu_ram_mb");
  EXPECT_EQ(diff.at("changes").at(0).at("samples").at(0).at("id"), 8);
}

TEST_F(FleetCommands, DiffsTextGivesTotalsThenCausesWithSampleHosts) {
  add_hosts();

  EXPECT_EQ(server({"diff", lenient, strict}).out, R"(Fleet: 10 hosts
  lost        2  20.0%
  gained      0     0%
  changed     0     0%
  unknown     0     0%
  unaffected  8  80.0%

Lost
  2 hosts  gpu, 2 TFLOPS
           GPU memory: at least 2048 MiB -> at least 4096 MiB
             host 8: Linux, Test card, 3 GiB, driver 3000.1
             host 9: Linux, Test card, 3 GiB, driver 3000.1
)");
}

TEST_F(FleetCommands, DiffFailsOnlyWhenMoreThanTheGivenShareIsLost) {
  add_hosts();

  EXPECT_EQ(server({"diff", "--max-lost-percent", "20", lenient, strict}).status, 0);
  EXPECT_EQ(server({"diff", "--max-lost-percent", "0", strict, lenient}).status, 0);
  const Finished over = server({"diff", "--json", "--max-lost-percent", "19.9", lenient, strict});
  EXPECT_EQ(over.status, 1);
  EXPECT_THAT(over.err, HasSubstr("2 of 10 hosts (20.0%) would lose work"));
  EXPECT_EQ(parse_json(over.out, "output").at("lost"), 2);
}

TEST_F(FleetCommands, DiffWarnsWhenUnknownHostsCouldPassTheGivenShare) {
  fleet.add(exported_pc(), 2);
  fleet.add(with_card(pc("sse2"), Vendor::amd, 8), 8);
  const std::string avx = fleet.class_file(feature_class("avx"));

  const Finished doubtful = server({"diff", "--max-lost-percent", "10", avx, strict});
  EXPECT_EQ(doubtful.status, 0);
  EXPECT_THAT(doubtful.err, HasSubstr("may pass 10%, since the effect on 2 hosts is unknown"));
  EXPECT_EQ(server({"diff", "--max-lost-percent", "20", avx, strict}).err, "");
}

TEST_F(FleetCommands, TheGateFailsWhenTheUnknownHostsOutnumberThoseThatWereJudged) {
  fleet.add(exported_pc(), 3);
  fleet.add(pc("sse2"), 5);
  const std::string avx = fleet.class_file(feature_class("avx"));
  const std::string avx2 = fleet.class_file(feature_class("avx2"));

  const Finished done = server({"diff", "--max-lost-percent", "0", avx, avx2});
  EXPECT_EQ(done.status, 1);
  EXPECT_THAT(done.err, HasSubstr("3 hosts is unknown, and only 0 hosts could be judged"));
  EXPECT_EQ(server({"diff", "--max-lost-percent", "0", avx, avx}).status, 0);
}

TEST_F(FleetCommands, AVersionThatServeWouldWithholdIsALoss) {
  fleet.add(pc(), 4);
  const ProjectFolder before;
  const ProjectFolder after;
  before.add("a/1.00/" + linux64);
  after.add("a/1.00/" + linux64);
  after.write("apps/a/1.00/" + linux64 + "/README", "Read me");

  const Finished done =
      server({"diff", "--json", "--max-lost-percent", "0", before.path(), after.path()});
  EXPECT_EQ(done.status, 1);
  const Json diff = parse_json(done.out, "output");
  EXPECT_EQ(diff.at("lost"), 4);
  EXPECT_EQ(diff.at("changes").at(0).at("tag"), "faulty_version");
}

TEST_F(FleetCommands, AFaultyClassIsSaidInEveryFormatAndOnStandardError) {
  add_hosts();
  const std::string faulty = fleet.class_file(amd_class(2048, "<os_regex>(</os_regex>"));

  for (const std::string format : {"--all", "--json", "--csv"}) {
    for (const Finished& done :
         {server({"diff", format, faulty, strict}), server({"diff", format, strict, faulty}),
          server({"fleet", format, faulty})}) {
      EXPECT_EQ(done.status, 0);
      EXPECT_THAT(done.out, HasSubstr(faulty + ":1: "));
      EXPECT_THAT(done.err, HasSubstr(faulty + ":1: "));
    }
  }
}

TEST_F(FleetCommands, FleetShowsClassesRefusalsAndGapsAndFunnelsOnRequest) {
  add_hosts();

  const std::string summary = server({"fleet", strict}).out;

  EXPECT_THAT(summary, testing::ContainsRegex("gpu +AMD GPU +1 +10.0% +1 TFLOPS"));
  EXPECT_THAT(summary, testing::ContainsRegex("2 +2 +gpu +GPU memory: at least 4096 MiB"));
  EXPECT_THAT(summary, HasSubstr("A CPU build would add 10 hosts"));
  EXPECT_THAT(server({"fleet", "--all", strict}).out, HasSubstr("Funnel of gpu"));
  const Json coverage = parse_json(server({"fleet", "--json", strict}).out, "output");
  EXPECT_EQ(coverage.at("classes").at(0).at("reached"), (Json{{"hosts", 1}, {"flops", 1e12}}));
}

TEST_F(FleetCommands, AHostsTextIsNeitherAFormulaNorATerminalCommand) {
  Host host = with_card(pc(), Vendor::other, 1);
  host.gpus[0].type = "=SUM(1,\"2\")\n\x1b[2J";
  host.gpus[0].name = "\x1b[2J\xff";
  fleet.add(host);

  const std::string csv = server({"fleet", "--csv", strict}).out;

  EXPECT_THAT(csv, HasSubstr("\r\ngap,,,\"'=SUM(1,\"\"2\"\")"));
  EXPECT_EQ(std::ranges::count(csv, '\n'), std::ranges::count(csv, '\r'));
  EXPECT_THAT(csv + server({"fleet", strict}).out, Not(HasSubstr("\x1b")));
  EXPECT_EQ(parse_json(server({"fleet", "--json", strict}).out, "output").at("hosts"), 1);
}

TEST_F(FleetCommands, DiffsCsvHasTotalsAndThenARowForEachCause) {
  add_hosts();

  const std::string csv = server({"diff", "--csv", lenient, strict}).out;

  EXPECT_THAT(csv, testing::StartsWith(
                       "record,app,resource,before,after,tag,detail,hosts,flops,sample_hosts\r\n"));
  EXPECT_THAT(csv, HasSubstr("\r\ntotal,,,,,lost,,2,,\r\n"));
  EXPECT_THAT(csv,
              testing::EndsWith("\r\nlost,,amd,gpu,,min_gpu_ram_mb,GPU memory: at least 2048 MiB "
                                "-> at least 4096 MiB,2,2000000000000,8 9\r\n"));
}

TEST_F(FleetCommands, GeneratedHostsAreCalledSyntheticInEveryOutput) {
  fleet.add(pc());

  EXPECT_THAT(server({"generate", "--hosts", "20"}).out, HasSubstr("20 of them synthetic"));

  for (std::vector<std::string> words :
       {std::vector<std::string>{"fleet", strict}, {"diff", lenient, strict}}) {
    EXPECT_THAT(server(words).out, HasSubstr("21 hosts, 20 of them synthetic"));
    words.emplace_back("--json");
    EXPECT_EQ(parse_json(server(words).out, "output").at("synthetic"), 20);
    words.back() = "--csv";
    EXPECT_THAT(server(words).out, HasSubstr(",synthetic,,20,"));
  }
}

TEST_F(FleetCommands, AnEstimateSaysSo) {
  fleet.add(pc(), 100);

  EXPECT_THAT(server({"fleet", "--sample", "10", strict}).out,
              HasSubstr("estimates from a sample of 10"));
}

TEST_F(FleetCommands, AnEmptyFleetIsAnAnswerWithAHint) {
  const Finished done = server({"diff", "--json", "--max-lost-percent", "0", lenient, strict});

  EXPECT_EQ(done.status, 1);
  EXPECT_EQ(parse_json(done.out, "output").at("hosts"), 0);
  EXPECT_THAT(done.err, HasSubstr("the fleet is empty"));
  EXPECT_EQ(server({"fleet", strict}).status, 0);
}

TEST_F(FleetCommands, ADamagedRecordCostsOnlyItself) {
  add_hosts();
  server::sql::open_sqlite(fleet.database(), false)
      ->execute("UPDATE reports SET report = x'ff' WHERE host_id = 1");

  const Finished done = server({"diff", "--json", lenient, strict});

  const Json diff = parse_json(done.out, "output");
  EXPECT_EQ(diff.at("hosts"), 9);
  EXPECT_EQ(diff.at("unreadable"), 1);
  EXPECT_EQ(diff.at("lost"), 2);
  EXPECT_THAT(done.err, HasSubstr("damaged"));
}

TEST_F(FleetCommands, BadInputGetsStatus2AndAMessageThatNamesIt) {
  const std::string prose = fleet.write("notes.txt", "no classes here");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"diff", lenient, fleet / "missing.xml"}, "missing.xml"},
      {{"diff", prose, strict}, "notes.txt"},
      {{"fleet", "--json", "--csv", strict}, "not both"},
      {{"diff", "--max-lost-percent", "101", lenient, strict}, "--max-lost-percent"},
      {{"generate", "--hosts", "-5"}, "--hosts"},
  };
  for (const auto& [words, message] : cases) {
    const Finished done = server(words);
    EXPECT_EQ(done.status, 2) << message;
    EXPECT_THAT(done.err, HasSubstr(message));
    EXPECT_EQ(done.out, "");
  }
}

TEST_F(FleetCommands, AMistypedDatabaseIsNotCreated) {
  const Finished done =
      run({program_path("hostfit-server"), "fleet", "--db", fleet / "typo.db", strict});

  EXPECT_NE(done.status, 0);
  EXPECT_THAT(done.err, HasSubstr("typo.db"));
  EXPECT_FALSE(std::filesystem::exists(fleet / "typo.db"));
}

}  // namespace
}  // namespace hostfit::test
