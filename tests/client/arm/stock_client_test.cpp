#include "harness/stock_client.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "client/detect/fake_machine.hpp"
#include "harness/paths.hpp"
#include "server/routes/test_server.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

namespace fs = std::filesystem;

/// The first trial of the server's one host, or null while there is none.
Json first_trial(const TestServer& server, const fs::path& project) {
  const std::string token(trim(contents_of(project / "keys/admin_token")));
  const HttpReply reply = server.get("api/page/host?id=1", {"Authorization: Bearer " + token});
  return reply.status == 200
             ? Json::parse(reply.body).value("/history/trials/0"_json_pointer, Json())
             : Json();
}

TEST(StockClient, DebiansArmBuildRunsAnOrdinaryProgramThroughTheLauncher) {
  const FakeMachine machine;
  const fs::path project = machine.folder / "project";
  fs::copy(build_path("example-project"), project, fs::copy_options::recursive);
  init_project(project);
  const TestServer server(project);

  const TempDir data;
  const auto client = start_stock_client(
      HOSTFIT_SYSROOT "/usr/bin/boinc", data,
      {"--no_gui_rpc", "--attach_project", server.url(), "any-key-will-do"}, machine.launch);
  Json trial;
  const auto has_ended = [&] {
    trial = first_trial(server, project);
    return !trial.is_null() && trial["state"] != "pending";
  };
  ASSERT_TRUE(eventually(has_ended)) << client->out() << client->err() << server.log();
  EXPECT_EQ(trial["state"], "succeeded") << trial << client->out();
  EXPECT_GT(trial["measured_flops"], 0);
}

}  // namespace
}  // namespace hostfit::test
