#pragma once

#include <gmock/gmock.h>

#include <deque>
#include <mutex>

#include "client/report/mock_server.hpp"
#include "harness/process.hpp"
#include "protocol/crypto.hpp"
#include "protocol/messages.hpp"

namespace hostfit::test {

/// A volunteer with a home of their own, and a project that offers what the test tells it to.
class MockProject : public testing::Test {
 protected:
  MockProject();

  report::Offer& offer() { return reply.selections.front(); }
  report::OfferedFile& program() { return offer().files.front(); }
  /// Adds a signed file to the offer. The first is the main program.
  report::OfferedFile& add_file(const std::string& name, const std::string& content);
  void add_script(const std::string& lines) { add_file("app", "#!/bin/sh\n" + lines + "\n"); }
  /// Signs again, after a change to the files, the arguments or the key.
  void sign();

  /// `hostfit report URL --host host.json --download downloads FLAGS…`
  [[nodiscard]] std::vector<std::string> command(const std::string& url,
                                                 const std::vector<std::string>& flags) const;
  /// Servers answer only during this call. At all other times the data below is the test's.
  Finished run_client(const std::vector<std::string>& words);
  Finished report_to(const std::string& url, const std::vector<std::string>& flags = {});
  Finished report(const std::vector<std::string>& flags = {}) {
    return report_to(server.url(), flags);
  }

  [[nodiscard]] std::vector<report::Request> reports() const;
  [[nodiscard]] std::vector<std::string> downloaded() const;
  /// What a sound server would say, unless an answer is queued below.
  MockAnswer respond(const MockRequest& request);

  TempDir home;
  Launch launch;
  std::string host_file;
  SigningKey key = SigningKey::generate();
  report::Reply reply;
  std::map<std::string, std::string> contents;
  /// Given, each once, in place of the next sound answers. An empty entry lets a sound one through.
  std::deque<std::optional<MockAnswer>> report_answers;
  std::deque<std::optional<MockAnswer>> file_answers;
  std::mutex data_mutex;
  MockServer server;
  std::unique_lock<std::mutex> data_lock{data_mutex};
};

}  // namespace hostfit::test
