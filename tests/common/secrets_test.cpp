#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "readings.hpp"

namespace hostfit::test {
namespace {

std::string all_said_of(const std::string& text) {
  std::vector<Diagnostic> notes;
  std::string said;
  try {
    read_host(text, "host", &notes);
  } catch (const InputError& error) {
    said = error.what();
  }
  for (const Diagnostic& note : notes) said += note.message;
  return said;
}

TEST(Secrets, NoMessageQuotesOneWhateverPartOfTheFileIsLost) {
  // Each secret is a run of one digit, so that any part of it shows.
  const std::string key(32, '7');
  const std::vector<std::string> files{
      "<scheduler_request><hostid>5</hostid><authenticator>" + key +
          "</authenticator><http_user_passwd>7777 7777</http_user_passwd><rpc_seqno>1</rpc_seqno>"
          "<host_info><p_ncpus>2</p_ncpus></host_info></scheduler_request>",
      R"({"cpu": {}, "authenticator": ")" + key + R"(", "gpus": []})",
      "account key: " + key + "\n"};
  for (const std::string& file : files) {
    for (std::size_t from = 0; from < file.size(); ++from) {
      for (std::size_t to = from + 1; to <= file.size(); to += 1 + (from % 3)) {
        const std::string damaged = file.substr(0, from) + file.substr(to);
        const std::string said = all_said_of(damaged);
        // Some cuts make a secret's end a part of the name of a tag.
        if (said.find("7777") == std::string::npos) continue;
        ASSERT_THAT(damaged, testing::ContainsRegex("</?[a-z_]+7777")) << said;
      }
    }
  }
}

TEST(Secrets, AFileThatHoldsOnlyAPasswordIsNotQuoted) {
  EXPECT_THAT(error_for("hunter2\n"), testing::Not(testing::HasSubstr("hunter2")));
}

}  // namespace
}  // namespace hostfit::test
