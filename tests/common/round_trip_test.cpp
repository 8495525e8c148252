#include <gmock/gmock.h>

#include "common/arbitrary_host.hpp"
#include "formats/host_codec.hpp"
#include "harness/files.hpp"
#include "harness/paths.hpp"
#include "harness/property.hpp"
#include "hostfit/common/host_io.hpp"
#include "hostfit/common/scheduler_request.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::Not;

/// What a BOINC server makes of our XML: it skips the extra facts.
Host as_boinc_reads(const Host& host) {
  std::string stock;
  const std::string xml = write_host_xml(host);
  for (const std::string_view line : split(xml, '\n')) {
    if (!contains(line, "<hostfit_fact")) stock += line;
  }
  return read_host(stock, "stock.xml");
}

TEST(RoundTrip, AnyHostSurvivesJson) {
  check_property(
      [] {
        const Host host = arbitrary_host();
        RC_ASSERT((read_host(write_host_json(host), "host.json") == host));
      },
      60);
}

TEST(RoundTrip, AnyHostSurvivesXml) {
  check_property(
      [] {
        const Host host = arbitrary_host();
        RC_ASSERT((read_host(write_host_xml(host), "host.xml") == host));
      },
      60);
}

TEST(RoundTrip, AnyHostSurvivesARequest) {
  check_property(
      [] {
        const SchedulerRequest request{.host = arbitrary_host(),
                                       .authenticator = "k&y",
                                       .host_id = 7,
                                       .client_start_time = 1.5e9};
        RC_ASSERT((read_scheduler_request(write_scheduler_request(request), "request") == request));
      },
      30);
}

TEST(RoundTrip, AnyHostSurvivesTheStoredFormEvenIntoAUsedObject) {
  Host reused;
  check_property([&] {
    const Host host = arbitrary_host();
    decode_host(encode_host(host), reused);
    RC_ASSERT((reused == host));
  });
}

TEST(RoundTrip, RecordedRequestsSurviveEveryFormat) {
  for (const char* folder : {"tests/data/golden/hosts", "tests/data/exchanges"}) {
    for (const auto& file : files_in(source_path(folder), ".xml")) {
      std::string text = contents_of(file);
      std::erase(text, '\x01');  // One job prints it, and XML cannot hold it.
      if (!text.starts_with("<scheduler_request>")) continue;
      const SchedulerRequest request = read_scheduler_request(text, "request");
      EXPECT_TRUE(read_scheduler_request(write_scheduler_request(request), "again") == request)
          << file;
      EXPECT_TRUE(read_host(write_host_json(request.host), "json") == request.host) << file;
    }
  }
}

TEST(StoredForm, FirstFormatStillOpens) {
  const std::string hex(trim(contents_of(source_path("tests/data/formats/host-1.hex"))));
  Host stored;
  decode_host(from_hex(hex).value(), stored);
  EXPECT_TRUE(stored == read_host_file(source_path("tests/data/formats/host-1.json")));
  EXPECT_EQ(stored.gpus.size(), 3U);
}

TEST(StoredForm, RecordWithFewerFieldsGetsDefaultsForTheRest) {
  Host host{.os_name = "left over"};
  decode_host(std::string("\x01\x03", 2), host);
  EXPECT_TRUE(host == Host{.source = Source::clinfo});
}

TEST(StoredForm, EveryCutIsRefused) {
  const std::string whole = encode_host(Scrambler(5).host());
  Host host;
  for (std::size_t length = 0; length < whole.size(); length += 7) {
    EXPECT_THROW(decode_host(whole.substr(0, length), host), InputError) << length;
  }
}

OpenclDevice cpu_driver(const std::string& vendor, std::optional<bool> verified, double speed) {
  OpenclDevice device{.name = "CPU", .platform_vendor = vendor, .verified = verified};
  if (speed > 0) device.measured_flops = Flops{speed};
  return device;
}

TEST(StockServer, IsSentTheBestFourCpuPlatformsAndNoFailedOne) {
  const Host host{.opencl_cpu_prop = {cpu_driver("failed", false, 0), cpu_driver("untried", {}, 0),
                                      cpu_driver("slow", true, 1e9), cpu_driver("fast", true, 9e9),
                                      cpu_driver("tied", true, 9.5e9),
                                      cpu_driver("middling", true, 4e9)}};
  const auto is = [](const char* vendor) { return Field(&OpenclDevice::platform_vendor, vendor); };
  EXPECT_THAT(as_boinc_reads(host).opencl_cpu_prop,
              ElementsAre(is("fast"), is("tied"), is("middling"), is("slow")));
}

TEST(StockServer, IsSentEachVendorsBestCardWithACount) {
  const auto card = [](const char* name, double peak) {
    return Gpu{.vendor = Vendor::nvidia,
               .name = name,
               .peak_flops = Flops{peak},
               .opencl = {{.name = name,
                           .global_memory = 8 * gibibyte,
                           .nv_compute_capability = Version::of(8, 6)}}};
  };
  const Host read = as_boinc_reads(
      {.gpus = {card("GT 710", 3e11), card("RTX 3070", 2e13), card("RTX 3070", 2e13)}});
  ASSERT_EQ(read.gpus.size(), 1U);
  EXPECT_EQ(read.gpus[0].name, "RTX 3070");
  EXPECT_EQ(read.gpus[0].count, 2U);
  EXPECT_EQ(read.gpus[0].have_opencl, true);
  EXPECT_EQ(read.gpus[0].cuda->usable, false);
  EXPECT_EQ(read.gpus[0].cuda->compute_capability, Version::of(8, 6));
  EXPECT_EQ(read.gpus[0].cuda->memory, 8 * gibibyte);
}

TEST(StockServer, AStockRequestIsWrittenWithoutExtraFacts) {
  const std::string text =
      contents_of(source_path("tests/data/golden/hosts/linux-three-vendors.xml"));
  EXPECT_THAT(write_scheduler_request(read_scheduler_request(text, "request")),
              Not(HasSubstr("hostfit")));
}

TEST(HostJson, TheContractsKeysAloneDescribeAGpu) {
  const Host host =
      read_host(R"({"gpus": [{"name": "RX 6800", "vendor": "Advanced Micro Devices, Inc.",
      "platform_vendor": "Mesa", "driver_version": "24.0.8", "peak_flops": 1.6e13, "verified": false,
      "failed_step": "build_program", "error": "CL_BUILD_PROGRAM_FAILURE", "from_the_future": 1}]})",
                "host.json");
  ASSERT_EQ(host.gpus.size(), 1U);
  EXPECT_EQ(host.gpus[0].vendor, Vendor::amd);
  EXPECT_EQ(host.gpus[0].peak_flops, Flops{1.6e13});
  ASSERT_EQ(host.gpus[0].opencl.size(), 1U);
  EXPECT_EQ(host.gpus[0].opencl[0].failed_step, ProofStep::build_program);
  EXPECT_EQ(driver_of(host.gpus[0].opencl[0]), Driver::mesa);
}

TEST(HostJson, UnknownFiguresAreNullAndListsAreAlwaysThere) {
  const std::string json = write_host_json({.opencl_cpu_prop = {{.name = "caf\xE9"}}});
  for (const char* part : {R"("peak_flops": null)", R"("verified": null)", R"("gpus": [])",
                           R"("drivers": [])", R"("driver_version": "")", "caf\xEF\xBF\xBD"}) {
    EXPECT_THAT(json, HasSubstr(part));
  }
}

}  // namespace
}  // namespace hostfit::test
