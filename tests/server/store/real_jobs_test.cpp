// Hosts that call through the gateway, their real jobs, and what is kept of the whole project.
#include <fmt/format.h>

#include "server/store/store_fixture.hpp"
#include "store/pool.hpp"
#include "store/schema.hpp"

namespace hostfit::test {
namespace {

using namespace server;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;
using testing::SizeIs;

class RealJobs : public EachBackEnd {
 protected:
  static constexpr BoincIdentity owner{.host = 123456, .user = 7};

  static Caller caller(UnixTime time = noon) {
    return {.account_key = "key", .time = time, .boinc = owner};
  }

  static SentJob job(std::string name, UnixTime issued = noon) {
    const TrialRecord like = trial_named("");
    return {std::move(name), like.version, like.setup, issued, "content", 6e12};
  }

  static TrialOutcome ended(TrialState state) { return {.state = state, .elapsed_seconds = 60}; }

  static JobEnding rejected(std::int64_t id, std::string name) {
    return {id,
            owner,
            std::move(name),
            job("").version,
            noon,
            {.state = TrialState::failed, .invalid = true}};
  }

  HostId send(std::vector<SentJob> jobs) {
    return check_in(store, caller(), {.sent_jobs = std::move(jobs)}).host_id;
  }

  Visit report(const std::string& name, TrialState state, UnixTime time = noon) {
    return check_in(store, caller(time), {}, {{name, ended(state)}});
  }

  Store store{location, Store::Mode::create};
};

ON_EACH_BACK_END(RealJobs);

TEST_P(RealJobs, AJobIsOpenUntilItsFirstReportWhichGivesItsSpeed) {
  const HostId id = send({job("a"), job("b")});
  EXPECT_THAT(report("a", TrialState::succeeded).recorded, SizeIs(1));
  EXPECT_THAT(report("a", TrialState::failed).recorded, IsEmpty());
  EXPECT_THAT(report("never sent", TrialState::failed).recorded, IsEmpty());

  const HostRecord host = store.find_host(id).value();
  EXPECT_EQ(host.boinc_id, owner.host);
  EXPECT_THAT(host.open_jobs, ElementsAre(job("b")));
  ASSERT_THAT(host.trials, SizeIs(1));
  EXPECT_TRUE(host.trials[0].is_real_job);
  EXPECT_EQ(host.trials[0].content_id, "content");
  EXPECT_EQ(host.trials[0].outcome.measured_flops, Flops{1e11});
}

TEST_P(RealJobs, AnotherUserWhoClaimsTheHostsIdGetsAHostOfTheirOwn) {
  const HostId id = send({job("a")});
  const Caller other{.account_key = "other", .time = noon, .boinc = BoincIdentity{owner.host, 8}};

  const Visit visit = check_in(store, other, {}, {{"a", ended(TrialState::failed)}});
  EXPECT_NE(visit.host_id, id);
  EXPECT_THAT(store.find_host(id).value().open_jobs, SizeIs(1));
  EXPECT_EQ(store.recall(owner.host, "key").value().host_id, id);
  EXPECT_FALSE(store.recall(owner.host, "guessed"));
}

TEST_P(RealJobs, RecallingTakesInTheOutcomesAtHandButChangesNothing) {
  const HostId id = send({job("a")});
  const std::vector<ReportedOutcome> outcomes{{"a", ended(TrialState::failed)}};

  const Recollection known =
      store.recall(owner.host, "key", outcomes, noon, OpenJobs::read).value();
  ASSERT_THAT(known.trials, SizeIs(1));
  EXPECT_EQ(known.trials[0].outcome.state, TrialState::failed);
  EXPECT_THAT(known.open_jobs, ElementsAre(job("a")));
  EXPECT_THAT(store.find_host(id).value().trials, IsEmpty());
}

TEST_P(RealJobs, ABusyHostKeepsItsLatestJobsOfEachVersionAndItsTrials) {
  std::vector<ReportedOutcome> outcomes;
  for (int n = 0; n < 600; ++n) {
    const std::string name = fmt::format("job{}", n);
    outcomes.push_back({name, ended(TrialState::succeeded), job(name)});
  }
  check_in(store, caller(), {.new_trials = {trial_named("trial")}});
  const HostId id = check_in(store, caller(), {}, outcomes).host_id;

  const std::vector<TrialRecord> kept = store.find_host(id).value().trials;
  ASSERT_THAT(kept, SizeIs(max_real_jobs_per_version + 1));
  EXPECT_EQ(kept.front().name, "trial");
  EXPECT_EQ(kept.back().name, "job599");

  send({job("late")});
  EXPECT_THAT(report("late", TrialState::failed, noon + real_job_memory + 1h).trials, SizeIs(2));
}

TEST_P(RealJobs, AResultThatIsFoundInvalidBecomesAFailureOnce) {
  const HostId id = send({job("reported"), job("unheard")});
  report("reported", TrialState::succeeded);
  const std::vector<JobEnding> endings{rejected(1, "reported"), rejected(2, "unheard"),
                                       rejected(3, "forgotten")};

  for (const JobEnding& ending : endings) {
    const EndedJob ended = store.record_ending(ending).value();
    EXPECT_EQ(ended.host, id);
    EXPECT_EQ(ended.job.name, ending.name);
    EXPECT_FALSE(store.record_ending(ending));
  }
  const HostRecord host = store.find_host(id).value();
  EXPECT_THAT(host.open_jobs, IsEmpty());
  ASSERT_THAT(host.trials, SizeIs(3));
  for (const TrialRecord& trial : host.trials) {
    EXPECT_TRUE(trial.outcome.invalid);
    EXPECT_EQ(trial.setup, job("").setup);
  }
}

TEST_P(RealJobs, OpenJobsAreListedInStepsAndForgottenInTime) {
  const HostId id = send({job("a"), job("b"), job("c"), job("new", noon + 2h)});
  const auto name_is = [](const char* name) { return Field(&OpenJob::name, name); };

  EXPECT_THAT(store.open_jobs({}, noon + 1h, 2), ElementsAre(name_is("a"), name_is("b")));
  EXPECT_THAT(store.open_jobs({id, "b"}, noon + 1h, 2), ElementsAre(name_is("c")));
  store.forget_old_jobs(noon + std::chrono::days(90) + 1h);
  EXPECT_THAT(store.find_host(id).value().open_jobs, ElementsAre(job("new", noon + 2h)));
  store.delete_host(id);
  EXPECT_THAT(store.open_jobs({}, noon + 3h, 9), IsEmpty());
}

TEST_P(RealJobs, AskingForARetryForgivesOnlyWhatHasFailedSoFar) {
  send({job("good"), job("bad"), job("later")});
  report("good", TrialState::succeeded);
  report("bad", TrialState::failed);
  Caller asking = caller();
  asking.asks_for_retry = true;
  check_in(store, asking);

  const auto forgiven = [](bool is) { return Field(&TrialRecord::forgiven, is); };
  EXPECT_THAT(report("later", TrialState::failed).trials,
              ElementsAre(forgiven(false), forgiven(true), forgiven(false)));
}

TEST_P(RealJobs, AnImportedHostThatCallsCountsOnce) {
  const std::vector<ImportedHost> exported{
      {.identity = "ours", .host = host_with("Ryzen 5"), .boinc_id = owner.host},
      {.identity = "another project's", .host = host_with("Xeon"), .boinc_id = owner.host}};
  store.import_hosts(exported);

  const HostId id = send({});
  EXPECT_EQ(store.import_hosts(exported).unchanged, 2);
  EXPECT_EQ(store.state().hosts, 2);
  EXPECT_EQ(store.state().imported_hosts, 1);
  EXPECT_THAT(store.hosts_with_boinc_id(owner.host), ElementsAre(id, 2));
  EXPECT_EQ(store.search({.text = "Host 123456"}).total, 2);
}

TEST_P(RealJobs, AScanCanLeaveOutSilentHosts) {
  send({});
  const HostId recent = check_in(store, {.account_key = "bob", .time = noon + 48h}).host_id;
  std::vector<HostId> seen;
  store.scan_hosts(1, recent, [&](const ScannedHost& host) { seen.push_back(host.id); },
                   {.heard_since = noon + 24h});
  EXPECT_THAT(seen, ElementsAre(recent));
}

TEST_P(RealJobs, HaltsAndMemosAreReplacedAndRaiseTheRevision) {
  HaltRecord halt{job("").version, "content", noon, "It fails."};
  store.save_halt(halt);
  halt.resumed = noon + 1h;
  store.save_halt(halt);
  const std::int64_t revision = store.state().revision;
  store.save_memo("name", "first");
  store.save_memo("name", "second");

  EXPECT_THAT(store.halts(), ElementsAre(halt));
  EXPECT_EQ(store.memo("name"), "second");
  EXPECT_FALSE(store.memo("other"));
  EXPECT_GT(store.state().revision, revision);
}

TEST_P(RealJobs, NoUuidOrPrivatePathIsKeptOfWhatAClientSends) {
  Host host = host_with("Ryzen 5", "RTX 3060");
  host.gpus[0].uuid = "GPU-0a1b2c3d-0000-1111-2222-333344445555";
  host.drivers.push_back({.icd = "/home/ann/vendors/pocl.icd"});
  const Caller own{.account_key = "own", .key_names_host = true};
  check_in(store, own, {.new_trials = {trial_named("t")}}, {}, host);
  const TrialOutcome failure{.state = TrialState::failed, .detail = "/home/ann/a/lib.so: bad"};
  const HostId id = check_in(store, own, {}, {{"t", failure}}, host).host_id;

  const HostRecord stored = store.find_host(id).value();
  EXPECT_EQ(stored.host.gpus.at(0).uuid, "");
  EXPECT_EQ(stored.host.drivers.at(0).icd, "pocl.icd");
  EXPECT_EQ(stored.trials.at(0).outcome.detail, ".../lib.so: bad");
}

class OlderStore : public EachBackEnd {};
ON_EACH_BACK_END(OlderStore);

TEST_P(OlderStore, HostsThatWereImportedFromAnExportGetTheirBoincIds) {
  sql::Pool(location, [](sql::Connection&) {}).open(true, [](sql::Connection& database) {
    migrate(database, migrations().first(1), true);
    for (const std::string_view origin : {"=export/0000123456/1600000000", "=export/12ab", "=a"}) {
      database.execute(
          "INSERT INTO hosts (cpu_label, os_label, gpu_label, last_seen, first_seen, rpc_seqno,"
          " network, origin) VALUES (0,0,0,0,0,0,'',?)",
          {sql::Blob{origin}});
    }
  });
  const Store store(location, Store::Mode::existing);
  EXPECT_THAT(store.hosts_with_boinc_id(123456), ElementsAre(1));
  EXPECT_THAT(store.hosts_with_boinc_id(12), IsEmpty());
}

TEST(StoreOfAGateway, IsSetUpOnceItsDatabaseAnswers) {
  MariadbServer& server = MariadbServer::shared();
  const std::string location = server.new_database();
  server.stop();
  Store store(location, Store::Mode::create_when_possible);
  EXPECT_THROW(store.checked_state(), ServiceError);

  server.start();
  EXPECT_EQ(store.checked_state().hosts, 0);
  EXPECT_TRUE(check_in(store, {.account_key = "ann"}).is_new);
}

}  // namespace
}  // namespace hostfit::test
