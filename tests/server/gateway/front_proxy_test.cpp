// The manual's settings for the web server in front of the gateway.
#include "server/gateway/gateway_fixture.hpp"
#include "server/routes/web_servers.hpp"

namespace hostfit::test {
namespace {

class FrontProxy : public GatewayTest {
 protected:
  /// The manual's lines for the public site, with the gateway's real port.
  std::string public_site(std::string_view language, std::string_view first_word) {
    start();
    return replaced(example_in("docs/gateway.md", language, first_word), "127.0.0.1:8080",
                    fmt::format("127.0.0.1:{}", gateway->port()));
  }

  void expect_it_leads_to_the_gateway(Process& web_server) {
    const std::string site = fmt::format("http://127.0.0.1:{}/", port);
    ASSERT_TRUE(eventually([&] { return !web_server.running() || http_get(site).status != 0; }));
    ASSERT_EQ(http_get(site + "hostfit/healthz").status, 200) << web_server.err();
    EXPECT_EQ(http_get(site + "hostfit/metrics").status, 404);

    const std::string large = recorded_round("1-request.xml") + std::string(5'000'000, '\n');
    EXPECT_EQ(http_post(site + "myproject_cgi/cgi", large, {"X-Forwarded-For: 192.0.2.7"}).body,
              recorded_round("1-reply.xml"));
    EXPECT_TRUE(boinc.last_request().body == large);
    EXPECT_EQ(boinc.last_request().header("X-Forwarded-For"), "127.0.0.1");

    // A gateway that dies on a request is not sent it again, and nor is BOINC.
    boinc.hold();
    const RawConnection client(port);
    client.send(replaced(as_raw_post("a request"), "/cgi", "/myproject_cgi/cgi"));
    ASSERT_TRUE(eventually([&] { return boinc.count() == 2; }));
    const std::string place = fmt::format("127.0.0.1:{}", gateway->port());
    gateway->process().stop(SIGKILL);
    EXPECT_THAT(client.receive(), testing::StartsWith("HTTP/1.1 502"));
    EXPECT_EQ(boinc.count(), 2);

    // The web server turns to the next gateway at once, though it has found none there.
    boinc.release();
    EXPECT_GE(http_post(site + "myproject_cgi/cgi", "a request").status, 502);
    start({"--listen", place});
    EXPECT_EQ(http_post(site + "myproject_cgi/cgi", "a request").status, 200);
  }

  const int port = free_port();
  const TempDir folder;
};

TEST_F(FrontProxy, TheManualsNginxLeadsTheSchedulersUrlToTheGateway) {
  if (!std::filesystem::exists(NGINX)) GTEST_SKIP() << "nginx is not installed";
  const std::string site = fmt::format("server {{\nlisten 127.0.0.1:{};\n{}}}\n", port,
                                       public_site("nginx", "location"));
  expect_it_leads_to_the_gateway(*start_nginx(NGINX, folder, site));
}

TEST_F(FrontProxy, TheManualsApacheLeadsTheSchedulersUrlToTheGateway) {
  if (!std::filesystem::exists(APACHE)) GTEST_SKIP() << "Apache is not installed";
  const std::string site =
      fmt::format("Listen 127.0.0.1:{}\n{}", port, public_site("apache", "ProxyPass"));
  expect_it_leads_to_the_gateway(*start_apache(APACHE, folder, site));
}

}  // namespace
}  // namespace hostfit::test
