#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "catalog/project.hpp"
#include "harness/files.hpp"
#include "harness/paths.hpp"
#include "harness/process.hpp"
#include "hostfit/common/host_io.hpp"
#include "routes/page/assets.hpp"
#include "routes/page/web.hpp"
#include "store/store.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

constexpr const char* token = "correct-horse";
constexpr const char* scheduler = "https://example.org/nbody/cgi";

std::string test_data(const std::string& name) {
  return test::contents_of(test::source_path("tests/data/" + name));
}

std::string header_of(const http::Response& response, std::string_view name) {
  return std::string(http::Request{.headers = response.headers}.header(name));
}

const Json& item_with(const Json& list, const char* key, std::string_view value) {
  for (const Json& item : list) {
    if (item.at(key) == value) return item;
  }
  throw std::runtime_error(std::string(value) + " is not in " + list.dump());
}

class WebRoutes : public testing::Test {
 protected:
  WebRoutes() {
    folder.write("plan_class_spec.xml", classes);
    const std::string versions = test_data("web/versions.txt");
    for (const std::string_view version : split_words(versions)) {
      folder.write("apps/" + std::string(version) + "/program", "program");
    }
    reload();
  }

  void reload() {
    project = std::make_shared<const Project>(load_project(folder.path(), Dialect::corrected));
  }

  void add_hosts(const std::string& name, int count = 1) {
    const Host host = read_host(test_data("golden/hosts/" + name + ".xml"), name);
    std::vector<ImportedHost> hosts;
    hosts.reserve(count);
    for (int at = 0; at < count; ++at) hosts.push_back({name + std::to_string(at), host});
    store.import_hosts(hosts);
  }

  http::Response send(const http::Request& request) {
    return web.handle(request, project, scheduler, token).value();
  }

  /// Calls a route as the admin: with POST when there is a body.
  Json call(const std::string& route, const http::Fields& query = {},
            const std::string& body = {}) {
    const http::Response response = send({.method = body.empty() ? "GET" : "POST",
                                          .path = "/api/page/" + route,
                                          .query = query,
                                          .headers = {{"authorization", bearer}},
                                          .body = body});
    EXPECT_EQ(response.status, 200) << response.body;
    return parse_json(response.body, route);
  }

  const std::string bearer = std::string("Bearer ") + token;
  const std::string classes = test_data("web/plan_class_spec.xml");
  test::TempDir folder;
  std::shared_ptr<const Project> project;
  Store store{folder / "fleet.db", Store::Mode::create};
  Web web{store};
};

const std::vector<http::Request> admin_requests{
    {"GET", "/api/page/fleet"},       {"GET", "/api/page/census"},
    {"GET", "/api/page/coverage"},    {"GET", "/api/page/failures"},
    {"GET", "/api/page/hosts"},       {"GET", "/api/page/host"},
    {"POST", "/api/page/lint"},       {"GET", "/api/page/class-file"},
    {"POST", "/api/page/diff"},       {"GET", "/api/page/status"},
    {"POST", "/api/page/resume"},     {"GET", "/api/page/group"},
    {"GET", "/api/page/findings"},    {"POST", "/api/page/draft-group"},
    {"POST", "/api/page/draft-host"}, {"GET", "/api/page/gateway"},
    {"GET", "/api/page/versions"},    {"GET", "/api/page/rollouts"},
};

TEST_F(WebRoutes, MasterPageNamesTheSchedulerOnLinesOfItsOwn) {
  const std::string page = send({"GET", "/"}).body;

  EXPECT_THAT(
      page.substr(0, 255),
      HasSubstr("\n<link rel=\"boinc_scheduler\" href=\"https://example.org/nbody/cgi\">\n"));
  EXPECT_THAT(page, HasSubstr("\n<scheduler>https://example.org/nbody/cgi</scheduler>\n"));
}

TEST_F(WebRoutes, MarkupInTheProjectsNameOrAddressStaysText) {
  Project renamed = *project;
  renamed.name = "<script>alert(1)</script>";
  const http::Response page =
      web.handle({"GET", "/"}, std::make_shared<const Project>(renamed), "http://a/\"--><b>", token)
          .value();

  EXPECT_THAT(page.body, HasSubstr("&lt;script&gt;alert(1)"));
  EXPECT_THAT(page.body, Not(HasSubstr("<script>")));
  EXPECT_THAT(page.body, Not(HasSubstr("<b>")));
  EXPECT_THAT(header_of(page, "Content-Security-Policy"), HasSubstr("default-src 'none'"));
}

TEST_F(WebRoutes, EveryFileOfThePageIsServedAsWrittenAndNotSentTwice) {
  for (const web::EmbeddedFile& file : web::embedded_files()) {
    if (file.name == "index.html") continue;
    const std::string path = "/page/" + std::string(file.name);
    const http::Response first = send({"GET", path});
    EXPECT_EQ(first.body, test::contents_of(test::source_path("server/routes/page/assets/" +
                                                              std::string(file.name))));

    const http::Response again = send(
        {.method = "GET", .path = path, .headers = {{"If-None-Match", header_of(first, "ETag")}}});
    EXPECT_EQ(again.status, 304);
    EXPECT_EQ(again.body, "");
  }
}

TEST_F(WebRoutes, OtherPathsAreLeftToTheServer) {
  for (const char* path :
       {"/cgi", "/page/", "/page/index.html", "/page/../web.cpp", "/api/page/"}) {
    EXPECT_FALSE(web.handle({"GET", path}, project, scheduler, token)) << path;
  }
}

TEST_F(WebRoutes, WrongMethodIsToldTheRightOne) {
  const http::Response response = send({"GET", "/api/page/judge"});

  EXPECT_EQ(response.status, 405);
  EXPECT_EQ(header_of(response, "Allow"), "POST");
}

TEST_F(WebRoutes, FleetDataNeedsTheWholeTokenInItsHeader) {
  for (http::Request request : admin_requests) {
    request.query = {{"token", token}, {"access_token", token}};
    for (const char* offer : {"", "Bearer", "Bearer ", "Bearer correct", "Bearer correct-horse2",
                              "Basic correct-horse", "correct-horse"}) {
      request.headers = {{"Authorization", offer}};
      EXPECT_EQ(send(request).status, 401) << request.path << " with " << offer;
    }
  }
}

TEST_F(WebRoutes, FleetDataIsKeptOutOfCaches) {
  const http::Response response = send({.method = "GET",
                                        .path = "/api/page/hosts",
                                        .headers = {{"Authorization", "bearer  correct-horse"}}});

  EXPECT_EQ(response.status, 200);
  EXPECT_EQ(header_of(response, "Cache-Control"), "no-store");
}

TEST_F(WebRoutes, WithoutATokenTheFleetIsClosedAndSaysHowToMakeOne) {
  for (http::Request request : admin_requests) {
    request.headers = {{"Authorization", "Bearer "}};
    const http::Response response = web.handle(request, project, scheduler, "").value();
    EXPECT_EQ(response.status, 403);
    EXPECT_THAT(response.body, HasSubstr("hostfit-server init"));
  }
}

TEST_F(WebRoutes, AnyoneCanReadRequirementsButNoFileNames) {
  folder.write("plan_class_spec.xml", test::replaced(classes, ">1536<", ">lots<"));
  reload();
  const std::string body = send({"GET", "/api/page/project"}).body;
  const Json answer = parse_json(body, "project");

  const Json& cuda = item_with(answer["classes"], "name", "cuda_12");
  EXPECT_THAT(item_with(cuda["requirements"], "tag", "min_gpu_ram_mb")["text"].dump(),
              HasSubstr("2048 MiB"));
  EXPECT_EQ(item_with(answer["classes"], "name", "opencl_amd")["faulty"], true);
  EXPECT_THAT(body, Not(HasSubstr(folder.path().string())));
}

TEST_F(WebRoutes, PastedReportIsJudgedForAnyoneAndNotStored) {
  const http::Response response =
      send({.method = "POST",
            .path = "/api/page/judge",
            .body = test_data("golden/hosts/win11-rtx4070-wsl-podman.xml")});
  const Json answer = parse_json(response.body, "judge");

  const Json& gpu = item_with(answer["selections"], "resource", "nvidia");
  EXPECT_EQ(gpu["plan_class"], "cuda_12");
  EXPECT_EQ(gpu["losers"][0]["plan_class"], "opencl_nvidia");
  EXPECT_EQ(gpu["losers"][0]["outcome"], "pass");
  EXPECT_EQ(item_with(answer["verdicts"], "name", "opencl_amd")["outcome"], "fail");
  EXPECT_EQ(store.state().hosts, 0);
}

TEST_F(WebRoutes, ClinfoOutputIsUnknownUntilAPlatformIsChosen) {
  const std::string clinfo = test_data("web/clinfo.txt");
  const auto on_amd = [&](const http::Fields& query) {
    return item_with(call("judge", query, clinfo)["selections"], "resource", "amd");
  };

  EXPECT_EQ(on_amd({})["outcome"], "unknown");
  EXPECT_EQ(on_amd({{"platform", "windows_x86_64"}})["plan_class"], "opencl_amd");
  EXPECT_EQ(on_amd({{"platform", "x86_64-apple-darwin"}})["outcome"], "fail");
}

TEST_F(WebRoutes, HostsComeInPagesAndCanBeSearched) {
  add_hosts("win11-rtx4070-wsl-podman", 30);
  add_hosts("linux-raspberry-pi5");

  EXPECT_EQ(call("hosts")["hosts"].size(), 25U);
  EXPECT_EQ(call("hosts", {{"page", "2"}})["hosts"].size(), 6U);
  EXPECT_EQ(call("hosts", {{"page", "9007199254740992"}})["hosts"].size(), 0U);
  EXPECT_EQ(call("hosts", {{"q", " rtx 4070 "}})["total"], 30);
  EXPECT_EQ(call("hosts", {{"q", "%' OR 1=1 --"}})["total"], 0);
}

TEST_F(WebRoutes, BadParametersAreNamed) {
  for (const char* page : {"0", "-1", "two", "1.5", "", "99999999999999999999"}) {
    EXPECT_THAT([&] { call("hosts", {{"page", page}}); },
                ThrowsMessage<InputError>(HasSubstr("page must be")));
  }
  EXPECT_THAT([&] { call("host"); }, ThrowsMessage<InputError>(HasSubstr("id must be")));
  EXPECT_THAT([&] { call("hosts", {{"q", std::string(201, 'x')}}); },
              ThrowsMessage<InputError>(HasSubstr("200 bytes")));
  EXPECT_THAT([&] { call("diff", {{"compare", "all"}}, classes); },
              ThrowsMessage<InputError>(HasSubstr("versions or classes")));
  EXPECT_THAT([&] { call("lint", {}, std::string((4U << 20U) + 1, ' ')); },
              ThrowsMessage<InputError>(HasSubstr("4 MiB")));
  EXPECT_EQ(
      send({.method = "POST", .path = "/api/page/judge", .body = "my computer is fast"}).status,
      400);
}

TEST_F(WebRoutes, HostShowsWhatEachConditionNeedsAndWhatItHas) {
  add_hosts("linux-gt430-little-free-ram");
  const Json answer = call("host", {{"id", "1"}});

  const Json& cuda = item_with(answer["verdicts"], "name", "cuda_12");
  const Json& capability = item_with(cuda["devices"][0]["findings"], "tag", "min_nvidia_compcap");
  EXPECT_EQ(capability["outcome"], "fail");
  EXPECT_THAT(capability["need"].dump(), HasSubstr("5.0"));
  EXPECT_THAT(capability["have"].dump(), HasSubstr("2.1"));
  EXPECT_EQ(send({"GET", "/api/page/host", {{"id", "2"}}, {{"Authorization", bearer}}}).status,
            404);
}

TEST_F(WebRoutes, EveryRecordedHostCanBeShown) {
  const auto files = test::files_in(test::source_path("tests/data/golden/hosts"), ".xml");
  for (const std::filesystem::path& file : files) add_hosts(file.stem());

  for (std::size_t id = 1; id <= files.size(); ++id) {
    EXPECT_EQ(call("host", {{"id", std::to_string(id)}})["verdicts"].size(), 4U) << files[id - 1];
  }
  EXPECT_EQ(call("census")["answer"]["hosts"], files.size());
}

TEST_F(WebRoutes, LargeFleetIsEstimatedAndThenCounted) {
  add_hosts("linux-raspberry-pi5", 4100);

  EXPECT_EQ(call("coverage")["answer"]["estimate"], true);
  ASSERT_TRUE(test::eventually([&] { return call("coverage")["refining"] == false; }));
  const Json exact = call("coverage")["answer"];
  EXPECT_EQ(exact["estimate"], false);
  EXPECT_EQ(exact["examined"], 4100);
}

TEST_F(WebRoutes, CoverageFollowsAReload) {
  add_hosts("win11-rtx4070-wsl-podman");
  const auto reached = [&] {
    return item_with(call("coverage")["answer"]["classes"], "name", "cuda_12")["reached"]["hosts"];
  };
  EXPECT_EQ(reached(), 1);

  folder.write("plan_class_spec.xml", test::replaced(classes, ">2048<", ">65536<"));
  reload();
  EXPECT_EQ(reached(), 0);
}

TEST_F(WebRoutes, LintGivesTheLine) {
  const Json findings =
      call("lint", {}, test::replaced(classes, "<cuda/>", "<cudda/>"))["findings"];

  EXPECT_EQ(item_with(findings, "code", "unknown-tag")["line"], 5);
}

TEST_F(WebRoutes, DraftIsTriedOnTheFleetAndNeverWritten) {
  add_hosts("win11-rtx4070-wsl-podman", 3);
  add_hosts("linux-raspberry-pi5");
  const std::string draft = test::replaced(classes, ">2048<", ">65536<");

  const Json versions = call("diff", {}, draft)["answer"];
  EXPECT_EQ(versions["changed"], 3);
  EXPECT_EQ(versions["lost"], 0);
  EXPECT_EQ(call("diff", {{"compare", "classes"}}, draft)["answer"]["lost"], 3);
  EXPECT_EQ(call("class-file")["text"], classes);
}

TEST_F(WebRoutes, EachCountOfTheCoverageLeadsToThatManyHosts) {
  for (const auto& file : test::files_in(test::source_path("tests/data/golden/hosts"), ".xml")) {
    add_hosts(file.stem());
  }
  const Json coverage = call("coverage")["answer"];
  const auto expect_group = [&](const Json& count, const http::Fields& query) {
    EXPECT_EQ(call("group", query)["answer"]["total"], count) << testing::PrintToString(query);
  };

  expect_group(coverage["served"]["hosts"], {{"of", "reach"}, {"is", "pass"}});
  expect_group(coverage["unserved"], {{"of", "reach"}, {"is", "fail"}});
  ASSERT_FALSE(coverage["gaps"].empty());
  for (const Json& gap : coverage["gaps"]) {
    expect_group(gap["hosts"], {{"of", "gap"}, {"resource", gap["resource"]}, {"is", gap["kind"]}});
  }
  const Json& funnel = item_with(coverage["classes"], "name", "cuda_12")["funnel"];
  for (std::size_t at = 0; at < funnel.size(); ++at) {
    for (const char* is : {"refused", "unknown", "remaining"}) {
      expect_group(
          funnel[at][is],
          {{"of", "step"}, {"class", "cuda_12"}, {"step", std::to_string(at + 1)}, {"is", is}});
    }
  }
}

TEST_F(WebRoutes, GroupThatDoesNotExistIsNamed) {
  const std::vector<http::Fields> queries{
      {{"of", "nonsense"}},
      {{"of", "reach"}, {"is", "nonsense"}},
      {{"of", "class"}, {"class", "nonsense"}, {"is", "pass"}},
      {{"of", "version"}, {"version", "nonsense"}, {"is", "able"}},
      {{"of", "census"}, {"chart", "nonsense"}}};
  for (const http::Fields& query : queries) {
    EXPECT_THAT([&] { call("group", query); }, ThrowsMessage<InputError>(HasSubstr("nonsense")));
  }
}

TEST_F(WebRoutes, StockClassesStayInForceBesideADraft) {
  std::filesystem::remove(folder / "plan_class_spec.xml");
  reload();
  add_hosts("win11-rtx4070-wsl-podman", 3);
  const auto diff_with = [&](const std::string& name, const std::string& cpus) {
    return call("diff", {{"compare", "classes"}},
                "<plan_classes>\n<plan_class>\n<name>" + name + "</name>\n<min_ncpus>" + cpus +
                    "</min_ncpus>\n</plan_class>\n</plan_classes>\n")["answer"];
  };

  const Json added = diff_with("wide", "2");
  EXPECT_EQ(added["gained"], 3);
  EXPECT_EQ(added["lost"], 0);
  const Json tightened = diff_with("mt", "999");
  EXPECT_EQ(tightened["gained"], 0);
  EXPECT_EQ(tightened["lost"], 3);
}

TEST_F(WebRoutes, EditorGetsTheAdminsRulesAndNotTheExport) {
  folder.write("hostfit_classes.xml", test::replaced(classes, ">2048<", ">4096<"));
  reload();

  EXPECT_EQ(call("class-file")["name"], "hostfit_classes.xml");
  EXPECT_THAT(call("class-file")["text"].dump(), HasSubstr(">4096<"));
}

TEST_F(WebRoutes, ProjectWithoutAClassFileHasNoText) {
  std::filesystem::remove(folder / "plan_class_spec.xml");

  EXPECT_TRUE(call("class-file")["text"].is_null());
}

}  // namespace
}  // namespace hostfit::server
