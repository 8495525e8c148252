#include <fmt/format.h>
#include <gmock/gmock.h>

#include "server/routes/fixtures.hpp"
#include "server/routes/web_servers.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// The manual's nginx example, with only its ports and paths changed.
std::string documented_site(const TempDir& folder, int port, int server_port) {
  std::string site = example_in("docs/server.md", "nginx");
  site = replaced(site, "listen 443", fmt::format("listen 127.0.0.1:{}", port));
  site = replaced(site, "127.0.0.1:8080", fmt::format("127.0.0.1:{}", server_port));
  site = replaced(site, "/etc/ssl/hostfit", folder.path().string());
  return replaced(site, "/var/log/nginx", folder.path().string());
}

TEST(ReverseProxy, TheManualsNginxServesTheProjectOverTls) {
  if (!std::filesystem::exists(NGINX)) GTEST_SKIP() << "nginx is not installed";
  const TestProject project;
  project.add("sum");
  const int port = free_port();
  const std::string url = fmt::format("https://127.0.0.1:{}/", port);
  const TestServer server(project.path(), {"--public-url", url, "--rate-limit", "8"});

  const TempDir folder;
  make_certificate(folder);
  const auto nginx = start_nginx(NGINX, folder, documented_site(folder, port, server.port()));
  const auto fetch = [&](const std::string& path, std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {"curl", "--silent", "--noproxy", "*", "--cacert",
                                 folder / "fullchain.pem", url + path});
    return run(flags, {.input = recorded_request("success/1-request.xml")}).out;
  };

  ASSERT_TRUE(eventually([&] { return !nginx->running() || !fetch("healthz").empty(); }));
  EXPECT_EQ(first_of(fetch(""), "scheduler"), url + "cgi") << nginx->err();
  EXPECT_THAT(fetch("cgi", {"--data-binary", "@-"}),
              HasSubstr("<url>" + url + "download/sum</url>"));
  EXPECT_EQ(fetch("download/sum", {"--range", "10-"}), "exit 0\n");
  EXPECT_THAT(fetch("metrics"), Not(HasSubstr("hostfit_")));
  EXPECT_THAT(fetch("lookup_account.php?email_addr=a&passwd_hash=feedbeef"),
              HasSubstr("<authenticator>"));
  // The proxy's callers are held to the rate, whatever they claim to be.
  int claim = 0;
  EXPECT_TRUE(eventually([&] {
    const std::string header = fmt::format("X-Forwarded-For: 192.0.2.{}", ++claim % 256);
    return contains(fetch("healthz", {"--header", header}), "requests a minute");
  }));
  EXPECT_THAT(server.log(), Not(HasSubstr("192.0.2.")));
  EXPECT_THAT(contents_of(folder / "hostfit.log"),
              testing::AllOf(HasSubstr("lookup_account.php"), Not(HasSubstr("feedbeef"))));
}

}  // namespace
}  // namespace hostfit::test
