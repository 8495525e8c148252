#include "formats/host_limits.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "common/readings.hpp"
#include "formats/host_codec.hpp"
#include "formats/json_record.hpp"

namespace hostfit::test {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::SizeIs;
using testing::StartsWith;

Host host_of_cards(std::size_t cards, std::size_t drivers, const OpenclDevice& driver = {}) {
  const Gpu card{.vendor = Vendor::amd, .opencl = std::vector(drivers, driver)};
  return {.platforms = {"x86_64-pc-linux-gnu"}, .gpus = std::vector(cards, card)};
}

std::string request_with(const std::string& inside) {
  return "<scheduler_request><host_info/>" + inside + "</scheduler_request>";
}

TEST(HostLimits, HoldForEveryFormat) {
  const std::string name(max_text_bytes + 1, 'x');
  const std::string refusal = "has 1,025 bytes, which is more than the limit of 1,024";
  EXPECT_THAT(error_for(host_info_with("\n<p_model>" + name + "</p_model>")),
              AllOf(StartsWith("host:2: a text for \"model\""), HasSubstr(refusal)));
  EXPECT_THAT(error_for("{\"gpus\": [\n\n{\"name\": \"" + name + "\"}]}"),
              AllOf(StartsWith("host:3: "), HasSubstr(refusal)));
  EXPECT_THAT(error_for(host_info_with("<hostfit_fact name='os_name' json='\"" + name + "\"'/>")),
              HasSubstr(refusal));
  EXPECT_THAT(error_for("Platform Name P\nNumber of devices 1\nDevice Name " + name +
                        "\nDevice Type GPU\n"),
              HasSubstr("limit of"));
  EXPECT_THROW(read_json<Host>("{\"cpu\": {\"model\": \"" + name + "\"}}", "report"), InputError);
  EXPECT_EQ(error_for(host_info_with("<p_model>" + name.substr(1) + "</p_model><p_features>" +
                                     std::string(max_long_text_bytes, 'x') + "</p_features>")),
            "no error");
}

TEST(HostLimits, BoundTheWholeAndOurOwnHostIsCutToThem) {
  const OpenclDevice wordy{.extensions = std::string(max_long_text_bytes, 'x')};
  const std::vector<std::pair<Host, std::string>> cases = {
      {host_of_cards(1, max_drivers_of_gpu + 1), "limit of 15 entries"},
      {host_of_cards(250, 4), "lists together have more entries than the limit of 1,024"},
      {host_of_cards(33, 1, wordy), "texts together are larger than the limit of 512 KiB"},
      {host_of_cards(1, 1, {.name = std::string(1000, '\xFF')}), "limit of 1,024"},
      {host_of_cards(1, 1, {.name = repeated("显", 500)}), "limit of 1,024"}};
  for (auto [host, refusal] : cases) {
    EXPECT_THAT(error_for(write_host_json(host)), HasSubstr(refusal));
    Host stored;
    decode_host(encode_host(host), stored);
    EXPECT_EQ(stored, host) << "A host that was stored before must open whole.";
    cut_to_limits(host);
    EXPECT_EQ(error_for(write_host_json(host)), "no error");
  }
}

TEST(HostLimits, ShortenMessagesAndNeverRefuseThem) {
  const std::string log = "first error " + repeated("显", 10'000) + " last words";
  Host host = host_of_cards(1, 1, {.verified = false, .build_log = log});
  const std::string kept = read_host(write_host_json(host), "host").gpus[0].opencl[0].build_log;
  EXPECT_THAT(kept, AllOf(StartsWith("first error 显"), HasSubstr("显 [...] 显"),
                          EndsWith("显 last words"), SizeIs(testing::Le(max_log_bytes))));

  host.remarks.assign(max_host_devices, std::string(2000, 'r'));
  hold_to_limits(host);
  EXPECT_THAT(host.remarks, SizeIs(max_host_devices));
  EXPECT_LT(encode_host(host).size(), max_all_messages_bytes + 1024);
}

TEST(RequestLimits, LeaveSurplusResultsForTheNextRequest) {
  const std::string overlong(max_text_bytes + 1, 'x');
  std::vector<Diagnostic> notes;
  const SchedulerRequest request = read_scheduler_request(
      request_with("<result><name>" + overlong + "</name></result><result><name>loud</name>" +
                   "<stderr_out>" + std::string(2 * max_job_output_bytes, 'x') +
                   "end</stderr_out></result>" +
                   repeated("<result><name>r</name></result>", max_results)),
      "request", &notes);
  EXPECT_EQ(request.results.size(), max_results - 1);
  EXPECT_LE(request.results[0].stderr_out.size(), max_job_output_bytes);
  EXPECT_TRUE(request.results[0].stderr_out.ends_with("xend"));
  ASSERT_EQ(notes.size(), 2U);
  EXPECT_EQ(notes[0].message, "<result> entries past the limit of 10,000 are left out");
  EXPECT_THAT(notes[1].message, HasSubstr("left out 1 result with a name past the limit"));
}

TEST(RequestLimits, RefuseOverlongKeys) {
  for (const char* tag : {"authenticator", "cross_project_id", "code_sign_key"}) {
    const std::string key = fmt::format("<{0}>{1}</{0}>", tag, std::string(20'000, 'a'));
    EXPECT_THAT([&] { read_scheduler_request(request_with(key), "request"); },
                testing::ThrowsMessage<InputError>(HasSubstr(tag)));
  }
}

// Each of these is read in a moment. At quadratic cost, it would outlast the test's time limit.
TEST(CostlyInput, OfAJobsOutputIsReadInOnePass) {
  const std::string spaces(2'000'000, ' ');
  const auto results_in = [](const std::string& inside) {
    return read_scheduler_request(request_with("<result><name>r</name>" + inside + "</result>"),
                                  "r")
        .results.size();
  };
  const std::string false_ends = repeated("]]></stderr_out>\n", 50'000);
  EXPECT_EQ(results_in("<stderr_out>" + spaces + "<![CDATA[" + false_ends + spaces), 1U);
  EXPECT_EQ(results_in(repeated("<stderr_out ><![CDATA[]]></stderr_out>", 50'000)), 1U);
}

TEST(CostlyInput, OfAttributesOrUnclosedElementsIsRefused) {
  for (const char* value : {"''", "'>'", " \"'\""}) {
    std::string tag = "\n<x";
    for (int at = 0; at < 20'000; ++at) tag += fmt::format(" a{}={}", at, value);
    EXPECT_EQ(error_for(host_info_with(tag + "></x>")),
              "host:2: a tag has more attributes than the limit of 32");
  }
  EXPECT_THAT(error_for(host_info_with("<a><b><c><d><e><f><g><h>" + std::string(1'000'000, ' '))),
              HasSubstr("and nor are several elements before it"));
}

TEST(CostlyInput, OfJsonUnderALongKeyIsLocatedInOnePass) {
  EXPECT_EQ(error_for("{\"" + std::string(1'000'000, 'k') + "\": [" + repeated("0,", 100'000) +
                      "0],\n\"cpu\": 1}"),
            "host:2: /cpu is 1, which is not an object");
}

TEST(JsonObject, KeepsTheOrderOfItsKeysAndTheLastOfTwoValues) {
  EXPECT_EQ(to_json_line(parse_json(R"({"b": 1, "a": [{}, [], -2.5], "b": null})", "file")),
            R"({"b":null,"a":[{},[],-2.5]})");
}

TEST(NewerClient, HasItsUnknownNamesReadSafely) {
  const Host host = read_json<Host>(R"({"source": "survey", "container_engine": "runc",
      "opencl_cpu_prop": [{"name": "Xeon", "failed_step": "link_program"}],
      "gpus": [{"name": "X1", "maker": "zhaoxin", "platform_vendor": "P", "verified": true,
                "failed_step": "warm_up", "other_drivers": [{"failed_step": "warm_up"}]}],
      "drivers": [{"status": "blocked"}]})",
                                    "report");
  EXPECT_FALSE(is_usable(host.opencl_cpu_prop.at(0)));
  EXPECT_FALSE(is_usable(host.gpus.at(0).opencl.at(0)));
  EXPECT_FALSE(is_usable(host.gpus[0].opencl.at(1)));
  EXPECT_EQ(resource_name(host.gpus[0]), "X1");
  EXPECT_EQ(host.drivers.at(0).status, DriverStatus::failed);
  EXPECT_FALSE(host.container_engine);
  EXPECT_THAT(host.remarks, AllOf(SizeIs(7), testing::Contains(HasSubstr("\"link_program\""))));
  EXPECT_THAT(error_for(R"({"gpus": [{"failed_step": 3}]})"), HasSubstr("is not one of"));
}

}  // namespace
}  // namespace hostfit::test
