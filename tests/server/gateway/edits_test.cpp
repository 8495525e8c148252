// Reading and changing BOINC's messages, apart from any server.
#include <rapidcheck.h>

#include "engine/exporting.hpp"
#include "harness/property.hpp"
#include "http/compression.hpp"
#include "routes/gateway/request_edits.hpp"
#include "routes/gateway/upstream_reply.hpp"
#include "server/gateway/gateway_fixture.hpp"

namespace hostfit::test {
namespace {

namespace gateway = server::gateway;
using testing::HasSubstr;
using testing::Not;

TEST(RequestEdits, OnlyTheSurveysJobsAreTakenOut) {
  const std::string boincs = recorded_round("3-request.xml");
  const std::string result =
      "<result>\n    <name>hostfit_survey_1</name>\n<stderr_out>\n<![CDATA[\n</result>\n]]>\n"
      "</stderr_out>\n</result>\n";
  std::string mixed = replaced(boincs, "<app_versions>", result + "<app_versions>");
  mixed = replaced(mixed, "</other_results>",
                   "    <other_result>\n        <name>hostfit_survey_2</name>\n"
                   "        <app_version>1</app_version>\n    </other_result>\n</other_results>");
  EXPECT_EQ(gateway::without_own_jobs(mixed), boincs);
  EXPECT_EQ(gateway::without_own_jobs(boincs), std::nullopt);
  // A real job may print anything.
  const std::string quoting =
      replaced(boincs, "ran 1.01", "<result><name>hostfit_survey_1</name></result>");
  EXPECT_EQ(gateway::without_own_jobs(quoting), std::nullopt);
}

TEST(RequestEdits, MarksAreRemovedWhereverBoincWouldReadThem) {
  const std::string request = recorded_round("2-request.xml");
  const std::string mark = mark_of("v3");
  const std::string tail = mark.substr(1);
  const std::vector<std::pair<std::string, std::string>> forgeries{
      {"<p_features>", "<p_features>" + mark + ' '},
      {"</p_features>", " H" + tail + "</p_features>"},
      {"</p_features>", " &#104;" + tail + "</p_features>"},
      {"<p_features>", "<p_features x=\"y\"><![CDATA[" + mark + "]]> "},
      {"</p_model>", " [" + mark + "]</p_model>"},
      {"</host_info>", "<p_features>" + mark + "</p_features></host_info>"},
      {"ran 1.01", "</stderr_out></result><host_info><p_features>" + mark + "</p_features>"}};
  for (const auto& [from, to] : forgeries) {
    const std::string clean =
        gateway::without_client_marks(replaced(request, from, to)).value_or(to);
    EXPECT_THAT(clean, Not(HasSubstr(tail)));
    EXPECT_THAT(clean, HasSubstr(" avx2 ")) << to;
  }
  EXPECT_EQ(gateway::without_client_marks(request), std::nullopt);
}

TEST(RequestEdits, NothingIsLeftThatBoincMightReadAsAMark) {
  const std::vector<std::string> models{
      "<!-- </p_model> -->[hostfit_1]", "<![CDATA[</p_model> [hostfit_1] ]]>",
      "a<!-- </b> -->[hostfit_1]",      "a<![CDATA[</b> [hostfit_1] ]]>",
      "[&#4294967400;ostfit_1]",        "[&#360;ostfit_1]"};
  for (const std::string& model : models) {
    const std::string request =
        gateway::without_client_marks("<p_model>" + model + "</p_model>").value();
    const std::string read = first_of(request, "p_model");
    for (const char* danger : {"hostfit_", "<", "&#4294967400;", "&#360;"}) {
      EXPECT_THAT(read, Not(HasSubstr(danger))) << model;
    }
  }
  // What jobs print is no reason to touch the results between.
  EXPECT_EQ(gateway::without_client_marks("<result><p_model>a</result><result></p_model></result>"),
            std::nullopt);
}

TEST(RequestEdits, AHostThatListsNoFeaturesIsMarkedToo) {
  const server::Marks marks{{"mt"}};
  for (const std::string features : {"", "<p_features/>", "<p_features></p_features>"}) {
    const std::string marked =
        gateway::with_marks("<host_info>" + features + "</host_info>", {marks}).value();
    EXPECT_EQ(trim(first_of(first_of(marked, "host_info"), "p_features")), mark_of("mt"));
  }
}

TEST(RequestEdits, KeptJobsAreListedAsUnfinished) {
  const std::vector<std::string> kept{"lost_0"};
  const std::string request =
      gateway::with_marks(recorded_round("3-request.xml"), {server::Marks{}, 803, kept}).value();
  EXPECT_THAT(read_scheduler_request(request, "request").unfinished_results,
              testing::ElementsAre("b247_0", "lost_0"));
}

TEST(ReplyEdits, TheEarlierOfTwoNextCallsComesLast) {
  const auto next_call = [](std::string_view boincs) {
    std::string text = with_elements(reply_without_work(), boincs);
    gateway::add_to_reply(text, gateway::read_upstream_reply(text),
                          {.next_call = std::chrono::seconds(600)});
    return all_of(text, "next_rpc_delay").back();
  };
  EXPECT_EQ(next_call(""), "600");
  EXPECT_EQ(next_call("<next_rpc_delay>3600.0</next_rpc_delay>"), "600");
  EXPECT_EQ(next_call("<next_rpc_delay>60.0</next_rpc_delay>"), "60.0");
}

TEST(Compression, DamagedOrOversizedInputGivesNothing) {
  const std::string text(100'000, 'x');
  const std::string packed = server::http::gzipped(text);
  EXPECT_EQ(server::http::inflated(packed, text.size()), text);
  EXPECT_FALSE(server::http::inflated(packed, text.size() - 1));
  EXPECT_FALSE(server::http::inflated(packed.substr(0, packed.size() - 1), text.size()));
  EXPECT_FALSE(server::http::inflated("", text.size()));
}

// Under the sanitizers this also shows that no edit leaves its text.
TEST(RequestEdits, DamagedMessagesAreEditedOrRefusedCleanly) {
  const std::string request =
      replaced(replaced(recorded_round("3-request.xml"), "b262_0", "hostfit_survey_1"), "avx2",
               mark_of("v3"));
  const std::string reply = recorded_round("3-reply.xml");
  const auto damaged = [](std::string text) {
    const auto place = [&] {
      return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size()));
    };
    const std::string piece = text.substr(place(), place() % 200);
    return text.replace(place(), place() % 200, piece);
  };
  check_property([&] {
    std::string text = damaged(request);
    text = gateway::without_own_jobs(text).value_or(text);
    text = gateway::without_client_marks(text).value_or(text);
    text = gateway::with_marks(text, {server::Marks{{"mt"}}}).value_or(text);
    RC_ASSERT(!gateway::without_own_jobs(text));
    text = damaged(reply);
    try {
      gateway::add_to_reply(text, gateway::read_upstream_reply(text), {.elements = "<ours/>"});
      RC_ASSERT(contains(text, "<ours/></scheduler_reply"));
    } catch (const InputError&) {
      RC_SUCCEED("it is passed on unread");
    }
  });
}

}  // namespace
}  // namespace hostfit::test
