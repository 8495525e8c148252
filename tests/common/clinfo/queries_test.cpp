#include "formats/opencl/queries.hpp"

#include <gmock/gmock.h>

#include <map>

#include "formats/opencl/decoder.hpp"
#include "harness/files.hpp"
#include "hostfit/common/host_io.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace {

TEST(OpenclQueries, HaveTheNumbersOfKhronossHeaders) {
  if (!std::filesystem::exists("/usr/include/CL/cl_ext.h")) GTEST_SKIP() << "no OpenCL headers";
  const std::string headers =
      test::contents_of("/usr/include/CL/cl.h") + test::contents_of("/usr/include/CL/cl_ext.h");
  std::map<std::string_view, std::optional<std::uint64_t>> defined;
  for (const std::string_view line : split(headers, '\n')) {
    const std::vector<std::string_view> words = split_words(line);
    if (words.size() < 3 || words[0] != "#define" || !words[2].starts_with("0x")) continue;
    defined[words[1]] = parse_unsigned(words[2].substr(2), 16);
  }
  for (const opencl::Query& row : opencl::platform_queries) {
    EXPECT_EQ(defined[row.name], row.parameter) << row.name;
  }
  for (const opencl::Query& row : opencl::device_queries) {
    // NVIDIA's driver answers these, but the headers lack them.
    if (row.name.starts_with("CL_DEVICE_PCI_") && row.name.ends_with("_NV")) continue;
    EXPECT_EQ(defined[row.name], row.parameter) << row.name;
  }
}

std::optional<PciAddress> pasted_address(const std::string& lines) {
  const std::string text =
      "Number of platforms 1\nPlatform Name NVIDIA CUDA\nPlatform Vendor NVIDIA Corporation\n"
      "Platform Name NVIDIA CUDA\nNumber of devices 1\nDevice Name H200\nDevice Type GPU\n" +
      lines + "\nDevice Extensions cl_khr_icd\n";
  return read_host(text, "paste.txt").gpus.at(0).pci_address;
}

// The H200 of tests/data/captures is at 00:06.0 by CUDA and by cl_khr_pci_bus_info, with slot 6.
TEST(OpenclQueries, NvidiasSlotIsTheDeviceNumberFromTheProbeAndFromEveryLayout) {
  const std::optional<PciAddress> address = PciAddress::parse("00:06.0");
  const Answers answers{{"CL_DEVICE_TYPE", "4"},
                        {"CL_DEVICE_NAME", "H200"},
                        {"CL_DEVICE_PCI_BUS_ID_NV", "0"},
                        {"CL_DEVICE_PCI_SLOT_ID_NV", "6"}};
  EXPECT_EQ(opencl::decode_device({}, answers).value().device.pci_address, address);
  EXPECT_EQ(pasted_address("CL_DEVICE_PCI_BUS_ID_NV 0\nCL_DEVICE_PCI_SLOT_ID_NV 6"), address);
  EXPECT_EQ(pasted_address("Device Topology (NV) PCI-E, 0000:00:00.6"), address);
  EXPECT_EQ(pasted_address("Device Topology (NV) PCI-E, 00:03.6"), PciAddress::parse("00:1e.0"));
  EXPECT_EQ(pasted_address("Device Topology (NV) PCI-E, 0000:00:00.1\n"
                           "Device PCI bus info (KHR) PCI-E, 0000:00:06.0"),
            address);
  EXPECT_EQ(pasted_address("Device PCI bus info (KHR) PCI-E, 0000:00:00.0"), std::nullopt);
}

TEST(OpenclQueries, APastedValueBeyondTheLimitIsRefusedWithItsLine) {
  const std::string text =
      "Number of platforms 1\nPlatform Name " + std::string(20'000, 'x') + '\n';
  EXPECT_THAT([&] { read_host(text, "paste.txt"); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("paste.txt:2: a value is")));
}

}  // namespace
}  // namespace hostfit
