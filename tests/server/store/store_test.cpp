#include <fmt/format.h>

#include <atomic>
#include <thread>

#include "formats/host_codec.hpp"
#include "server/store/store_fixture.hpp"
#include "store/pool.hpp"

namespace hostfit::test {
namespace {

using namespace server;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const TrialOutcome success{TrialState::succeeded, 0, Flops{2.5e9}};
const TrialOutcome crash{TrialState::failed, -226, std::nullopt, std::string("a\0\xff'b", 5)};

class StoreTest : public EachBackEnd {
 protected:
  HostId add(const Host& host, std::string_view key = "ann", UnixTime time = noon) {
    return check_in(store, {.account_key = key, .time = time}, {}, {}, host).host_id;
  }

  std::vector<HostId> found(const HostSearch& search) {
    std::vector<HostId> ids;
    for (const HostRecord& record : store.search(search).hosts) ids.push_back(record.id);
    return ids;
  }

  /// Every text and blob in the database, run together.
  std::string all_stored_bytes() {
    std::string bytes;
    sql::Pool(location, [](sql::Connection&) {}).read([&](sql::Connection& database) {
      for (const auto* columns : {"account, network FROM hosts", "origin, origin FROM hosts",
                                  "email, account FROM accounts", "name, name FROM labels",
                                  "report, selections FROM reports", "name, detail FROM trials"}) {
        database.query(fmt::format("SELECT {}", columns), {},
                       [&](sql::Row& row) { bytes.append(row.bytes()).append(row.bytes()); });
      }
    });
    return bytes;
  }

  Store store{location, Store::Mode::create};
};

ON_EACH_BACK_END(StoreTest);

TEST_P(StoreTest, KeepsTheLastReportWithItsSelectionsAndTrials) {
  const SelectionRecord chosen{{"nbody", 108, "x86_64-pc-linux-gnu", "mt"}, "cpu"};
  const SelectionRecord refused{{"nbody"}, "nvidia", "3:needs \"4 GiB\"\n"};
  const Visit first = check_in(store, {.account_key = "ann", .address = "192.0.2.7", .time = noon},
                               {{chosen, refused}, {trial_named("t")}});
  Host later = host_with("Ryzen 9 \xff", "RTX 4090");
  later.cpu.features = std::string(70'000, 'x');
  const Visit second = check_in(store,
                                {.account_key = "ann",
                                 .host_id = first.host_id,
                                 .address = "2001:db8:1:2::9",
                                 .time = noon + 1h},
                                {}, {}, later);

  EXPECT_TRUE(first.is_new);
  EXPECT_FALSE(second.is_new);
  const HostRecord record = Store(location, Store::Mode::existing).find_host(first.host_id).value();
  EXPECT_TRUE(record.host == later);
  EXPECT_EQ(record.network, "2001:db8:1::/48");
  EXPECT_EQ(record.first_seen, noon);
  EXPECT_EQ(record.last_seen, noon + 1h);
  EXPECT_THAT(record.selections, ElementsAre(chosen, refused));
  EXPECT_THAT(record.trials, ElementsAre(trial_named("t")));
}

TEST_P(StoreTest, AnAnswerReplacesTheSelectionsOfItsOwnAppAndResource) {
  const Caller caller{.account_key = "key", .key_names_host = true};
  const Host with_gpu = host_with("Ryzen 5", "RTX 3060");
  const SelectionRecord other_app{{"a", 100}, "cpu"};
  const SelectionRecord other_resource{{"b", 100}, "nvidia"};
  const SelectionRecord newer{{"b", 200}, "cpu"};
  check_in(store, caller, {{other_app, {{"b", 100}, "cpu"}, other_resource}}, {}, with_gpu);

  const HostId id = check_in(store, caller, {{newer}}, {}, with_gpu).host_id;
  EXPECT_THAT(store.find_host(id)->selections, ElementsAre(other_app, newer, other_resource));
  check_in(store, caller, {{newer}}, {}, host_with("Without its GPU"));
  EXPECT_THAT(store.find_host(id)->selections, ElementsAre(other_app, newer));
}

TEST_P(StoreTest, TermsAreKeptAndOnlyAChangeOfThemIsAChangeOfTheFleet) {
  Caller caller{.account_key = "key", .key_names_host = true};
  for (const ClientTerms& terms :
       std::vector<ClientTerms>{{false, Bytes{0}, 0.0, false},
                                {true, Bytes{3'000'000'001}, 1.0 / 3, true},
                                {.takes_beta = true},
                                {}}) {
    const std::int64_t revision = store.state().revision;
    caller.terms = terms;
    check_in(store, caller);
    EXPECT_EQ(store.find_host(check_in(store, caller).host_id)->terms, terms);
    EXPECT_EQ(store.state().revision, revision + 1);
  }
}

TEST_P(StoreTest, AScanGivesEachHostItsOwnTermsAndTrials) {
  TrialRecord built = trial_named("b");
  built.content_id = "c0ffee";
  const Caller third{.account_key = "3", .key_names_host = true, .terms = {.takes_beta = true}};
  check_in(store, {.account_key = "1"}, {{}, {trial_named("a")}});
  check_in(store, {.account_key = "2"});
  check_in(store, third, {{}, {built, trial_named("c")}});
  check_in(store, third, {}, {{"c", crash}});

  std::vector<HostRecord> seen;
  store.scan_hosts(0, INT64_MAX, [&](const ScannedHost& host) {
    seen.push_back({.trials = {host.trials.begin(), host.trials.end()}, .terms = host.terms});
  });
  ASSERT_EQ(seen.size(), 3U);
  EXPECT_THAT(seen[0].trials, ElementsAre(trial_named("a")));
  EXPECT_THAT(seen[1].trials, IsEmpty());
  EXPECT_EQ(seen[1].terms, ClientTerms{});
  EXPECT_EQ(seen[2].terms, third.terms);
  EXPECT_EQ(seen[2].trials.at(0), built);
  EXPECT_EQ(seen[2].trials.at(1).outcome, (TrialOutcome{TrialState::failed, -226}));
}

TEST_P(StoreTest, ACallerThatMayNotJoinIsAnsweredButNotKept) {
  Caller known{.account_key = "known", .key_names_host = true};
  const HostId id = check_in(store, known).host_id;
  const FleetState before = store.state();
  known.may_join = false;
  const Caller stranger{.account_key = "stranger", .key_names_host = true, .may_join = false};

  EXPECT_EQ(check_in(store, stranger, {{}, {trial_named("t")}}).host_id, 0);
  EXPECT_EQ(check_in(store, known).host_id, id);
  EXPECT_EQ(store.state(), before);
}

TEST_P(StoreTest, AnotherAccountsHostIsNeitherReadNorOverwritten) {
  const HostId anns =
      check_in(store, {.account_key = "ann", .host_cpid = "c"}, {{}, {trial_named("t")}}).host_id;

  for (const std::string_view key : {"bob", "ANN", "ann ", ""}) {
    for (const HostId claimed : {anns, HostId{0}}) {
      const Caller caller{.account_key = key, .host_id = claimed, .rpc_seqno = 9, .host_cpid = "c"};
      const Visit visit = check_in(store, caller, {}, {{"t", crash}}, host_with("Other"));
      EXPECT_NE(visit.host_id, anns);
      EXPECT_THAT(visit.trials, IsEmpty());
    }
  }
  EXPECT_EQ(store.find_host(anns)->host.cpu.model, "Ryzen 5");
  EXPECT_THAT(store.find_host(anns)->trials, ElementsAre(trial_named("t")));
}

TEST_P(StoreTest, ARetryAfterALostFirstReplyFindsTheSameHost) {
  const HostId id = check_in(store, {.account_key = "ann", .host_cpid = "c"}).host_id;

  EXPECT_EQ(check_in(store, {.account_key = "ann", .rpc_seqno = 4, .host_cpid = "c"}).host_id, id);
  EXPECT_EQ(check_in(store, {.account_key = "ann", .host_id = id, .host_cpid = "c"}).host_id, id);
  EXPECT_NE(check_in(store, {.account_key = "ann", .host_cpid = "other"}).host_id, id);
  EXPECT_NE(add(host_with("No cpid")), add(host_with("No cpid")));
}

TEST_P(StoreTest, ALowerRequestNumberIsACopiedDataFolder) {
  Caller original{.account_key = "ann", .host_cpid = "c"};
  original.host_id = check_in(store, original).host_id;
  original.rpc_seqno = 8;
  check_in(store, original);
  Caller copy = original;
  copy.rpc_seqno = 3;

  const HostId copys = check_in(store, copy).host_id;
  EXPECT_NE(copys, original.host_id);
  EXPECT_EQ(check_in(store, copy).host_id, copys);
  EXPECT_EQ(check_in(store, original).host_id, original.host_id);
  EXPECT_EQ(store.state().hosts, 2);
}

TEST_P(StoreTest, OurClientsKeyIsAnAccountWithOneHost) {
  const HostId id = check_in(store, {.account_key = "k1", .key_names_host = true}).host_id;

  EXPECT_EQ(check_in(store, {.account_key = "k1", .key_names_host = true}).host_id, id);
  EXPECT_NE(check_in(store, {.account_key = "k2", .key_names_host = true}).host_id, id);
}

TEST_P(StoreTest, TheFirstOutcomeOfATrialCountsAndNoOther) {
  const Caller caller{.account_key = "key", .key_names_host = true, .time = noon + 1min};
  const HostId id =
      check_in(store, caller, {{}, {trial_named("a"), trial_named("b"), trial_named("c")}}).host_id;

  const Visit first = check_in(store, caller, {.lost_trials = {"c", "a"}},
                               {{"a", crash}, {"a", success}, {"b", success}, {"unknown", crash}});
  const Visit again = check_in(store, caller, {}, {{"a", success}, {"b", crash}});

  EXPECT_EQ(first.recorded.size(), 2U);
  EXPECT_THAT(again.recorded, IsEmpty());
  const std::vector<TrialRecord> trials = store.find_host(id)->trials;
  ASSERT_EQ(trials.size(), 3U);
  EXPECT_EQ(trials[0].outcome, crash);
  EXPECT_EQ(trials[0].finished, noon + 1min);
  EXPECT_EQ(trials[1].outcome, success);
  EXPECT_EQ(trials[2].outcome.state, TrialState::inconclusive);
}

TEST_P(StoreTest, AHostKeepsOnlyItsLatestTrials) {
  const Caller caller{.account_key = "key", .key_names_host = true};
  KeptDecision many;
  for (std::size_t at = 0; at < max_trials_per_host; ++at) {
    many.new_trials.push_back(trial_named(std::to_string(at)));
  }
  check_in(store, caller, many);
  check_in(store, caller, {{}, {trial_named("last")}});
  const HostId id = check_in(store, caller, {}, {{"last", success}}).host_id;

  const std::vector<TrialRecord> trials = store.find_host(id)->trials;
  ASSERT_EQ(trials.size(), max_trials_per_host);
  EXPECT_EQ(trials.front().name, "1");
  EXPECT_EQ(trials.back().outcome, success);
}

TEST_P(StoreTest, ARequestThatFailsHalfWayLeavesNothing) {
  const auto fail = [](const Visit&) -> KeptDecision { throw InputError("no such app"); };

  EXPECT_THROW(store.check_in({.account_key = "ann"}, {}, {}, fail), InputError);
  EXPECT_EQ(store.state(), FleetState{});
  EXPECT_GT(add(host_with("Next")), 0);
}

TEST_P(StoreTest, NoKeyEmailOrWholeAddressIsKept) {
  store.register_account("ann@example.org", "the-secret-key");
  check_in(store, {.account_key = "the-secret-key", .address = "::ffff:192.0.2.77"});

  EXPECT_THAT(all_stored_bytes(), HasSubstr("192.0.2.0/24"));
  for (const char* secret : {"the-secret-key", "ann@", "192.0.2.77"}) {
    EXPECT_THAT(all_stored_bytes(), Not(HasSubstr(secret)));
  }
}

TEST_P(StoreTest, AnEmailAddressIsRegisteredOnce) {
  EXPECT_EQ(store.match_account("ann@example.org", "k"), AccountMatch::unknown);
  EXPECT_TRUE(store.register_account("ann@example.org", "k"));
  EXPECT_TRUE(store.register_account("ann@example.org", "k"));
  EXPECT_FALSE(store.register_account(" Ann@Example.org", "other"));

  EXPECT_EQ(store.match_account("ANN@example.org", "k"), AccountMatch::match);
  EXPECT_EQ(store.match_account("ann@example.org", "other"), AccountMatch::wrong_key);
  EXPECT_TRUE(store.is_registered("k"));
  EXPECT_FALSE(store.is_registered("other"));
}

TEST_P(StoreTest, AKeyThatWasOnlyLookedUpLeavesItsAddressFree) {
  store.note_lookup("ann@example.org", "typo");
  EXPECT_EQ(store.match_account("ann@example.org", "right"), AccountMatch::unknown);
  EXPECT_TRUE(store.register_account("ann@example.org", "right"));

  EXPECT_EQ(store.match_account("ann@example.org", "typo"), AccountMatch::match);
  EXPECT_EQ(store.match_account("ann@example.org", "third"), AccountMatch::wrong_key);
  EXPECT_TRUE(store.is_registered("typo"));
  EXPECT_EQ(store.accounts_of_email("ann@example.org").size(), 2U);
  EXPECT_EQ(store.delete_account(Store::account_of_key("typo")), 0);
  EXPECT_FALSE(store.is_registered("typo"));
}

TEST_P(StoreTest, OnlyHoursInWhichAServerListenedCount) {
  const UnixTime start = std::chrono::floor<std::chrono::hours>(noon);
  for (const auto hour : {0h, 1h, 2h, 5000h, 5000h, 5001h, 9000h})
    store.note_listening(noon + hour);

  EXPECT_EQ(store.listened_since(1h, noon + 5001h), start + 5000h);
  EXPECT_EQ(store.listened_since(3h, noon + 5001h), start + 1h);
  EXPECT_EQ(store.listened_since(5h, noon + 5001h), std::nullopt);
}

TEST_P(StoreTest, RequestsThatShareACommitSeeEachOtherAndAreAllCounted) {
  const Caller ann{.account_key = "ann", .key_names_host = true};
  HostId id = 0;
  store.commit_together([&] {
    check_in(store, ann, {{}, {trial_named("t")}});
    check_in(store, {.account_key = "bob"}, {{}, {trial_named("?'; DROP TABLE hosts")}});
    id = check_in(store, ann, {}, {{"t", crash}}, host_with("Renamed")).host_id;
    EXPECT_THAT(check_in(store, ann, {}, {{"t", success}}, host_with("Last")).recorded, IsEmpty());
  });

  EXPECT_EQ(store.state().hosts, 2);
  EXPECT_EQ(store.find_host(id)->trials.at(0).outcome, crash);
  EXPECT_EQ(store.find_host(id + 1)->trials.at(0).name, "?'; DROP TABLE hosts");
  EXPECT_THAT(found({"last"}), ElementsAre(id));
}

TEST_P(StoreTest, TheLabelsOfARenamedHostAreSwept) {
  const Caller caller{.account_key = "key", .key_names_host = true};
  check_in(store, caller, {}, {}, host_with("former"));
  const HostId id = check_in(store, caller, {}, {}, host_with("present")).host_id;
  store.sweep();

  EXPECT_THAT(all_stored_bytes(), Not(HasSubstr("former")));
  EXPECT_THAT(found({"present linux"}), ElementsAre(id));
}

TEST_P(StoreTest, TheRevisionGrowsWhenTheFleetChangesAndOnlyThen) {
  const Caller caller{.account_key = "key", .key_names_host = true};
  std::int64_t last = 0;
  const auto grew = [&] {
    return std::exchange(last, store.state().revision) < store.state().revision;
  };

  const HostId id = check_in(store, caller).host_id;
  EXPECT_TRUE(grew());
  check_in(store, caller);
  EXPECT_FALSE(grew());
  check_in(store, caller, {{}, {trial_named("t")}});
  EXPECT_TRUE(grew());
  check_in(store, caller, {}, {}, host_with("New CPU"));
  EXPECT_TRUE(grew());
  store.delete_host(id);
  EXPECT_TRUE(grew());
}

TEST_P(StoreTest, ImportingAHostAgainReplacesIt) {
  const std::string long_name(300, 'n');
  const std::vector<ImportedHost> hosts{{"a", host_with("Old")},
                                        {long_name, host_with("Made up"), true, {trial_named("t")}},
                                        {"a", host_with("New")}};
  const ImportCount first = store.import_hosts(hosts);
  const ImportCount second = store.import_hosts(std::span(hosts).subspan(1));

  EXPECT_THAT(first, testing::FieldsAre(2, 1, 0));
  EXPECT_THAT(second, testing::FieldsAre(0, 0, 2));
  EXPECT_THAT(store.state(), testing::FieldsAre(2, 2, 1, 2, 1));
  EXPECT_THAT(found({"new"}), ElementsAre(1));
  EXPECT_TRUE(store.find_host(2)->synthetic);
  EXPECT_EQ(store.find_host(2)->trials.size(), 1U);
}

TEST_P(StoreTest, ALargeFleetIsScannedInOrderWhileOthersWrite) {
  std::vector<ImportedHost> hosts;
  for (int n = 1; n <= 10'060; ++n) hosts.push_back({fmt::format("{:06}", n), host_with("Xeon")});
  store.import_hosts(hosts);
  const std::string encoded = encode_host(host_with("Xeon"));

  std::vector<HostId> ids;
  store.scan_hosts(2, store.state().last_id, [&](const ScannedHost& host) {
    if (ids.empty()) add(host_with("Meanwhile"));
    if (host.report == encoded) ids.push_back(host.id);
  });

  EXPECT_EQ(ids.size(), hosts.size() - 1);
  EXPECT_EQ(std::ranges::adjacent_find(ids, std::greater_equal<>()), ids.end());
  EXPECT_FALSE(store.search({"xeon"}).total_is_exact);
  EXPECT_EQ(store.search({"xeon", 10'000}).total, 10'060);
  EXPECT_EQ(store.delete_imported_hosts(), 10'060);
  EXPECT_THAT(store.state(), testing::FieldsAre(1, 0, 0, testing::_, testing::_));
}

TEST_P(StoreTest, SearchFindsEveryWordInAnyCaseAndTakesWildcardsAsText) {
  add(host_with("AMD Ryzen 5", "GeForce RTX 3060", "Windows 11"));
  add(host_with("Intel Xeon 100%", "GeForce GTX 1080"));
  add(host_with("AMD EPYC a_b\\'{c}"));

  EXPECT_THAT(found({"amd"}), ElementsAre(3, 1));
  EXPECT_THAT(found({" GEFORCE  linux "}), ElementsAre(2));
  EXPECT_THAT(found({"amd gtx"}), IsEmpty());
  EXPECT_THAT(found({"%"}), ElementsAre(2));
  EXPECT_THAT(found({"_"}), ElementsAre(3));
  EXPECT_THAT(found({"\\'{c}"}), ElementsAre(3));
  EXPECT_THAT(found({"r_zen"}), IsEmpty());
  EXPECT_THAT(found({"\xff"}), IsEmpty());
  EXPECT_THAT(found({"3"}), ElementsAre(3, 1));
  EXPECT_THAT(found({"#3"}), ElementsAre(3));
  EXPECT_THROW(found({"a b c d e f g h i j k l m n o p q"}), InputError);
}

TEST_P(StoreTest, PagesListTheNewestFirst) {
  for (int n = 0; n < 5; ++n) add(host_with("Xeon"));

  for (const char* text : {"", "xeon"}) {
    EXPECT_THAT(found({text, 0, 2}), ElementsAre(5, 4));
    EXPECT_THAT(found({text, 4, 2}), ElementsAre(1));
    EXPECT_THAT(found({text, INT64_MAX, INT64_MAX}), IsEmpty());
    EXPECT_EQ(store.search({text, -1, 2}).total, 5);
  }
}

TEST_P(StoreTest, TrialsAreCountedByVersionDeviceAndDriver) {
  TrialRecord on_new_driver = trial_named("c");
  on_new_driver.setup.driver_version = "550.1";
  for (const std::string_view key : {"k1", "k2"}) {
    const Caller caller{.account_key = key, .key_names_host = true};
    check_in(store, caller,
             {{}, {trial_named("a"), trial_named("b"), on_new_driver, trial_named("d")}});
    check_in(store, caller, {}, {{"a", crash}, {"b", crash}, {"c", success}});
  }

  const TrialRecord old = trial_named("a");
  EXPECT_THAT(store.trial_counts(),
              ElementsAre(testing::FieldsAre(old.version, old.setup, 0, 4, 2),
                          testing::FieldsAre(old.version, on_new_driver.setup, 2, 0, 0)));
}

TEST_P(StoreTest, ADeletedHostLeavesNoTraceAndItsIdIsNotReused) {
  const HostId kept = add(host_with("Common"), "bob");
  const HostId id = check_in(store, {.account_key = "ann"}, {{}, {trial_named("rare trial")}}, {},
                             host_with("rare cpu"))
                        .host_id;

  EXPECT_TRUE(store.delete_host(id));
  EXPECT_FALSE(store.delete_host(id));
  EXPECT_THAT(all_stored_bytes(), Not(HasSubstr("rare")));
  EXPECT_THAT(found({"common linux"}), ElementsAre(kept));
  EXPECT_GT(check_in(store, {.account_key = "ann", .host_id = id}).host_id, id);
}

TEST_P(StoreTest, DeletingAnAccountTakesItsRegistrationAndHosts) {
  store.register_account("ann@example.org", "ann");
  add(host_with("A"));
  add(host_with("B"));
  const HostId bobs = add(host_with("C"), "bob");

  EXPECT_EQ(store.delete_account(store.accounts_of_email("ann@example.org").at(0)), 2);
  EXPECT_EQ(store.delete_account(Store::account_of_key("ann")), std::nullopt);
  EXPECT_FALSE(store.is_registered("ann"));
  EXPECT_THAT(found({}), ElementsAre(bobs));
}

TEST_P(StoreTest, SilentHostsExpireButImportedOnesStay) {
  add(host_with("Silent"), "ann", noon - 1s);
  const HostId heard = add(host_with("Heard"));
  store.import_hosts(std::vector<ImportedHost>{{"a", host_with("Imported")}});

  EXPECT_EQ(store.expire_hosts(noon), 1);
  EXPECT_TRUE(store.find_host(heard));
  EXPECT_EQ(store.expire_hosts(current_time() + 24h), 1);
  EXPECT_EQ(store.state().hosts, 1);
}

TEST_P(StoreTest, ThreadsOfTwoServersAgreeOnEachHostAndCountEachOutcomeOnce) {
  constexpr int hosts = 20;
  Store other(location, Store::Mode::existing);
  std::atomic<std::size_t> recorded = 0;
  const auto one_trial = [](const Visit& visit) {
    return visit.trials.empty() ? KeptDecision{{}, {trial_named("t")}} : KeptDecision{};
  };
  const auto serve = [&](Store* server) {
    for (int n = 0; n < hosts; ++n) {
      const std::string key = std::to_string(n);
      const Caller caller{.account_key = key, .key_names_host = true};
      server->check_in(caller, host_with(key), {}, one_trial);
      recorded += check_in(*server, caller, {}, {{"t", crash}}).recorded.size();
    }
  };
  {
    std::vector<std::jthread> threads;
    for (Store* server : {&store, &other, &store, &other}) threads.emplace_back(serve, server);
  }

  EXPECT_EQ(store.state().hosts, hosts);
  EXPECT_EQ(recorded, hosts);
  EXPECT_EQ(other.trial_counts().at(0).failures, hosts);
}

}  // namespace
}  // namespace hostfit::test
