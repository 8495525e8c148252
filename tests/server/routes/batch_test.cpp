#include <gmock/gmock.h>

#include "server/routes/batch.hpp"
#include "server/store/store_fixture.hpp"

// Requests that wait for the hosts' thread are answered together, and share one commit.
namespace hostfit::test {
namespace {

using namespace server;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Batch : public testing::Test {
 protected:
  static std::filesystem::path with_app(const TestProject& project) {
    project.add("sum");
    return project.path();
  }

  std::vector<std::string> answer(const std::vector<http::Request>& requests) {
    return answer_together(service, requests);
  }

  const TestProject folder;
  const LiveProject project{with_app(folder)};
  const TempDir data;
  Store store{data / "fleet.db", Store::Mode::create};
  Service service{project, store, {}, "http://127.0.0.1/"};
  const http::Request master_page{.method = "GET", .path = "/"};
  const http::Request bad{.method = "POST", .path = "/cgi", .body = "<scheduler_request>"};
};

TEST_F(Batch, EachRequestGetsItsOwnAnswerAndABadOneHarmsNoOther) {
  EXPECT_THAT(answer({call_of("ann"), bad, master_page, call_of("bob"), call_of("ann")}),
              ElementsAre(HasSubstr("<hostid>1<"), HasSubstr("cut short"), HasSubstr("<scheduler>"),
                          HasSubstr("<hostid>2<"), HasSubstr("<hostid>1<")));
  EXPECT_EQ(store.state().hosts, 2);
}

TEST_F(Batch, NobodyIsAcknowledgedWhenTheSharedCommitFails) {
  const auto back_off = AllOf(HasSubstr("<project_is_down/>"), Not(HasSubstr("<hostid>")));
  {
    const FileSizeLimit full(0);
    EXPECT_THAT(answer({call_of("ann"), master_page, bad, call_of("bob")}),
                ElementsAre(back_off, HasSubstr("<scheduler>"), HasSubstr("cut short"), back_off));
  }
  EXPECT_EQ(store.state().hosts, 0);
  EXPECT_THAT(answer({call_of("ann"), call_of("bob")}), Each(HasSubstr("<result>")));
}

TEST_F(Batch, WritesAppearTogetherAtTheEnd) {
  store.commit_together([&] {
    check_in(store, {.account_key = "ann"});
    check_in(store, {.account_key = "bob"});
    EXPECT_EQ(store.state().hosts, 0);
  });
  EXPECT_EQ(store.state().hosts, 2);
}

TEST_F(Batch, AnOutcomeAmongPlainReportsIsKeptWithThem) {
  const Caller ann{.account_key = "ann", .key_names_host = true};
  HostId id = 0;
  store.commit_together([&] {
    check_in(store, ann, {{}, {trial_named("t")}});
    id = check_in(store, ann, {}, {{"t", {TrialState::succeeded}}}).host_id;
    check_in(store, {.account_key = "bob"});
  });
  EXPECT_EQ(store.state().hosts, 2);
  EXPECT_EQ(store.find_host(id).value().trials.at(0).outcome.state, TrialState::succeeded);
}

TEST_F(Batch, AFailedWriteUndoesAllEvenWhenItsCallerCarriesOn) {
  const auto fail = [](const Visit&) -> KeptDecision {
    throw std::out_of_range("no such version");
  };
  const auto steps = [&] {
    check_in(store, {.account_key = "ann"});
    EXPECT_THROW(store.check_in({.account_key = "bob"}, {}, {}, fail), std::out_of_range);
    EXPECT_THROW(check_in(store, {.account_key = "cy"}), std::out_of_range);
  };

  EXPECT_THROW(store.commit_together(steps), std::out_of_range);
  EXPECT_EQ(store.state().hosts, 0);
  EXPECT_TRUE(check_in(store, {.account_key = "ann"}).is_new);
}

}  // namespace
}  // namespace hostfit::test
