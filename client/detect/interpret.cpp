#include "detect/interpret.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "detect/cuda_cards.hpp"
#include "detect/opencl_device.hpp"
#include "formats/host_limits.hpp"
#include "formats/opencl/answers.hpp"
#include "hostfit/common/host_io.hpp"
#include "model/enum_names.hpp"
#include "probe/protocol.hpp"

namespace hostfit::client {
namespace {

/// The listing of all drivers at once, unless a driver that dies even alone spoiled it.
const ProbeListing* fair_joint_listing(const RawMachine& raw, std::vector<std::string>& remarks) {
  if (!raw.together) return nullptr;
  const auto culprit = std::ranges::find_if(raw.drivers, died, &RawDriver::listing);
  if (raw.together->status == DriverStatus::ok || culprit == raw.drivers.end()) {
    return &*raw.together;
  }
  remarks.push_back(fmt::format("{} also stops any app that loads all drivers", culprit->icd));
  return nullptr;
}

bool offers(const ProbeListing& listing, const RawPlatform& wanted, const RawDevice& device) {
  // An app that dies while it lists gets no device at all.
  if (died(listing)) return false;
  const auto name_of = [](const RawDevice& raw) { return text_in(raw.answers, "CL_DEVICE_NAME"); };
  return std::ranges::any_of(listing.platforms, [&](const RawPlatform& platform) {
    return platform.answers == wanted.answers &&
           std::ranges::count(platform.devices, name_of(device), name_of) > 0;
  });
}

/// A proof that never finished is the driver's fault as well as the device's.
void note_unfinished_proof(const Answers& proof, const OpenclDevice& device, DriverReport& report,
                           std::vector<std::string>& remarks) {
  const auto status = enum_from_name<DriverStatus>(text_in(proof, cut_short_key));
  const std::string cause = text_in(proof, status ? ending_key : probe::key::error);
  if (device.verified == true && !cause.empty()) {
    remarks.push_back(fmt::format("{}: a measurement is missing: {}", device.name, cause));
  } else if (status && report.status == DriverStatus::ok && !proof.contains(probe::key::error)) {
    report.status = *status;
    report.detail = fmt::format("{} while proving {}", cause, device.name);
  }
}

/// A cause that lies outside the driver takes the place of how the driver then failed.
void apply_cause(const Cause& cause, DriverReport& report, std::span<ListedDevice> devices) {
  const std::string words = describe(cause);
  if (cause.kind == CauseKind::not_read_by_loader && report.status != DriverStatus::ok) return;
  report.detail = words;
  if (!stops_all_apps(cause)) return;
  report.status = DriverStatus::failed;
  report.hidden = false;
  for (ListedDevice& listed : devices) {
    OpenclDevice& device = listed.device;
    if (device.verified == true && cause.kind != CauseKind::old_cxx_library) continue;
    device.verified = false;
    device.failed_step = device.failed_step.value_or(ProofStep::create_context);
    device.error = "the driver " + words;
    device.hidden = false;
  }
}

class Interpreter {
 public:
  explicit Interpreter(Detection& detection)
      : detection_(detection), joint_(fair_joint_listing(detection.raw, detection.host.remarks)) {}

  void add_driver(const RawDriver& driver) {
    const ProbeListing& listing = driver.listing;
    DriverReport report{driver.icd, driver.library, listing.status, listing.detail};
    if (listing.loader_missing) detection_.loader_error = listing.detail;
    const std::size_t listed_before = detection_.listed.size();
    for (const RawPlatform& platform : listing.platforms) add_platform(platform, report);
    if (report.status == DriverStatus::ok && detection_.listed.size() == listed_before) {
      if (listing.has_devices()) {
        report.status = DriverStatus::failed;
        report.detail = "lists a device, but gives no name or type for it";
      } else {
        report.detail = "offers no device" + (listing.detail.empty() ? "" : ": " + listing.detail);
      }
    }
    for (Cause cause : driver.causes) {
      cause.icd = driver.icd;
      apply_cause(cause, report, std::span(detection_.listed).subspan(listed_before));
      detection_.causes.push_back(std::move(cause));
    }
    detection_.host.drivers.push_back(std::move(report));
  }

 private:
  void add_platform(const RawPlatform& platform, DriverReport& report) {
    ++platforms_;
    for (std::uint32_t index = 0; index < platform.devices.size(); ++index) {
      const RawDevice& raw = platform.devices[index];
      std::optional<ListedDevice> listed = read_opencl_device(platform, raw);
      if (!listed || detection_.listed.size() == max_host_devices) continue;
      listed->platform = platforms_;
      OpenclDevice& device = listed->device;
      device.icd = report.icd;
      device.device_index = index;
      device.hidden = joint_ != nullptr && !offers(*joint_, platform, raw);
      report.hidden = report.hidden || device.hidden;
      note_unfinished_proof(raw.proof, device, report, detection_.host.remarks);
      if (lacks_compiler(raw.proof)) {
        detection_.causes.push_back(
            {.kind = CauseKind::no_compiler, .icd = report.icd, .subject = device.name});
      }
      detection_.listed.push_back(std::move(*listed));
    }
  }

  Detection& detection_;
  const ProbeListing* joint_;
  std::size_t platforms_ = 0;
};

}  // namespace

Detection interpret(Host system_facts, RawMachine raw) {
  Detection detection{.raw = std::move(raw), .host = std::move(system_facts)};
  Host& host = detection.host;
  detection.loader = detection.raw.loader;
  detection.loader_folders = detection.raw.loader_folders;
  detection.probe_error = detection.raw.probe_error;
  if (!detection.probe_error.empty()) {
    host.remarks.push_back("Drivers could not be asked, because " + detection.probe_error);
  }
  if (detection.raw.cpu_fpops) host.cpu.fpops = Flops{*detection.raw.cpu_fpops};
  if (detection.raw.cuda) add_cuda_cards(host, *detection.raw.cuda);
  Interpreter interpreter(detection);
  for (const RawDriver& driver : detection.raw.drivers) interpreter.add_driver(driver);
  detection.left_out = add_opencl_devices(host, detection.listed);
  for (Gpu& gpu : host.gpus) complete_cuda_facts(gpu);
  // What we write must stay within what we read.
  cut_to_limits(host);
  return detection;
}

}  // namespace hostfit::client
