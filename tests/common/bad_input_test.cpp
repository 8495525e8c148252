#include <gmock/gmock.h>

#include "common/readings.hpp"
#include "harness/files.hpp"
#include "harness/paths.hpp"
#include "hostfit/common/host_io.hpp"
#include "hostfit/common/scheduler_request.hpp"

namespace hostfit::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

TEST(BadHost, NamesFileLineAndCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"<host_info>\n<p_ncpus>4</p_n", "host:2: is cut short: <host_info> is never closed"},
      {"\n<plan_classes></plan_classes>", "host:2: the root <plan_classes> holds no <host_info>"},
      {"<host_info>\n\n<p_ncpus>four</p_ncpus></host_info>",
       "host:3: <p_ncpus> holds \"four\", which is not a whole number"},
      {"<host_info><p_ncpus>1e9</p_ncpus></host_info>",
       "host:1: <p_ncpus> holds \"1e9\", which is not a whole number"},
      {"<a>\n<host_info>\n<m_nbytes>8 GB</m_nbytes></host_info></a>",
       "host:3: <m_nbytes> holds \"8 GB\", which is not a number"},
      {"<scheduler_request>\n<hostid>me</hostid><host_info/></scheduler_request>",
       "host:2: <hostid> holds \"me\", which is not a whole number"},
      {"<host_info>\n<p_model>x\n<os_name>y</os_name></host_info>",
       "host:2: <p_model> is not closed by </p_model>"},
      {"<scheduler_request>\n<host_info>\n<p_ncpus>1</p_ncpus></scheduler_request>",
       "host:2: <host_info> is not closed by </host_info>"},
      {"<host_info></host_info>\n<other/>",
       "host:2: <other> follows the end of <host_info>; a file has one root"},
      {"<host_info></host_info>\n<host_info></host_info>",
       "host:1: <host_info> ends here, yet more follows"},
      {"{\"gpus\": [\n{\"name\": \"a\"},\n{\"peak_flops\": \"fast\"}]}",
       "host:3: /gpus/1/peak_flops is \"fast\", which is not a number"},
      {"{\"cpu\":\n{\"count\": -1\n}}",
       "host:2: /cpu/count is -1, which is not a whole number from 0 to 4294967295"},
  };
  for (const auto& [text, message] : cases) EXPECT_EQ(error_for(text), message);
}

TEST(BadHost, OtherKindsOfFileAreRefused) {
  EXPECT_THAT(error_for(""), AllOf(StartsWith("host:1: "), HasSubstr("empty")));
  EXPECT_THAT(error_for("name,cores\nalpha,4\n"), StartsWith("host:1: "));
  EXPECT_THAT(error_for(std::string("<\0h\0", 4)), HasSubstr("UTF-8"));
  EXPECT_THAT(error_for("{\"name\": \"left-pad\"}"), HasSubstr("is not a host"));
  EXPECT_THAT(error_for("{\"hostfit_capture\": 1}"), HasSubstr("detect --from FILE"));
  EXPECT_THAT(error_for("{\n\"gpus\": ["), StartsWith("host:2: is not valid JSON"));
  EXPECT_THAT(
      [] { read_scheduler_request("<host_info/>", "body"); },
      ThrowsMessage<InputError>("body:1: the root is <host_info>, not <scheduler_request>"));
  EXPECT_THAT([] { read_host_file("no/such/file"); },
              ThrowsMessage<InputError>("no/such/file: cannot open: No such file or directory"));
}

TEST(BadHost, InputPastALimitIsRefused) {
  EXPECT_THAT(error_for(host_info_with(std::string(max_host_bytes, ' '))),
              HasSubstr("limit of 16 MiB"));
  for (const char* level : {"<a>", "<a><b>", "<a><b><c>"}) {
    EXPECT_THAT(error_for(host_info_with(repeated(level, 50000))), HasSubstr("limit of 32 levels"))
        << level;
  }
  EXPECT_THAT(error_for(host_info_with(repeated("<a>", 40) + repeated("</a>", 40))),
              HasSubstr("limit of 32 levels"));
  EXPECT_THAT(error_for("{\"gpus\":" + repeated("[", 50000)), HasSubstr("limit of 32 levels"));
  EXPECT_THAT(
      error_for(host_info_with(
          "<coprocs>" + repeated("<coproc_ati><count>1</count></coproc_ati>", 257) + "</coprocs>")),
      HasSubstr("limit of 256"));
  EXPECT_THAT(error_for("{\"gpus\":[" + repeated("{},", 256) + "{}]}"), HasSubstr("limit of 256"));
}

TEST(BadHost, EveryCutOfARequestIsRefused) {
  const std::string whole =
      contents_of(source_path("tests/data/exchanges/client-8.3.0/failures/2-request.xml"));
  for (std::size_t length = 0; length < whole.size() - 2; length += 37) {
    EXPECT_THAT(error_for(whole.substr(0, length)), StartsWith("host:")) << length;
  }
}

}  // namespace
}  // namespace hostfit::test
