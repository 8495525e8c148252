#include "formats/host_codec.hpp"
#include "hostfit/common/host_io.hpp"
#include "hostfit/common/scheduler_request.hpp"
#include "hostfit/plan_classes/inspection.hpp"
#include "hostfit/plan_classes/lint.hpp"
#include "protocol/messages.hpp"
#include "protocol/trial_timing.hpp"
#include "targets.hpp"

namespace hostfit::fuzz {
namespace {

void judge(const ClassSet& classes, const Host& host, Dialect dialect) {
  const HostFacts facts(host, dialect);
  for (const std::string& name : classes.names()) {
    const std::shared_ptr<const PlanClass> plan_class = classes.find(name);
    const Verdict verdict = explain(*plan_class, facts, {}).verdict;
    const bool passes = verdict.outcome == Outcome::pass;
    require(passes == reasons(*plan_class, facts, {}).empty(), "a refusal has a reason");
    if (passes) command_line(*plan_class, verdict);
  }
}

void feed_host(std::string_view input) {
  std::vector<Diagnostic> notes;
  const Host host = read_host(input, "input", &notes);
  write_host_xml(host);
  write_host_json(host);
  const std::string encoded = encode_host(host);
  Host decoded;
  try {
    decode_host(encoded, decoded);
  } catch (const InputError&) {
    require(false, "a host that was read can be stored and loaded");
  }
  require(encode_host(decoded) == encoded, "a stored host comes back whole");
}

void feed_judged_host(std::string_view input) {
  static const ClassSet corrected = ClassSet::stock(Dialect::corrected);
  static const ClassSet exact = ClassSet::stock(Dialect::boinc_exact);
  const Host host = read_host(input, "input");
  judge(corrected, host, Dialect::corrected);
  judge(exact, host, Dialect::boinc_exact);
}

void feed_scheduler_request(std::string_view input) {
  std::vector<Diagnostic> notes;
  write_scheduler_request(read_scheduler_request(input, "input", &notes));
}

void feed_host_codec(std::string_view input) {
  Host host;
  decode_host(input, host);
  write_host_json(host);
}

Host sample_host() {
  const OpenclDevice device{.name = "Device",
                            .global_memory = 8 * gibibyte,
                            .device_version = "OpenCL 3.0",
                            .driver_version = "535.54"};
  return {.platforms = {"x86_64-pc-linux-gnu"},
          .cpu = {.vendor = "GenuineIntel", .model = "Xeon", .features = "sse2 avx lm", .count = 8},
          .memory = 16 * gibibyte,
          .os_name = "Linux",
          .os_version = "Debian 12 [6.1.0|libc 2.36]",
          .opencl_cpu_prop = {device},
          .gpus = {{.vendor = Vendor::nvidia, .opencl = {device}, .cuda = CudaFacts{true, 12020}},
                   {.vendor = Vendor::amd, .opencl = {device}}}};
}

void feed_plan_classes(std::string_view input) {
  lint_classes(input);
  for (const Dialect dialect : {Dialect::corrected, Dialect::boinc_exact}) {
    judge(ClassSet::read(input, "input", dialect), sample_host(), dialect);
  }
}

void feed_report_request(std::string_view input) {
  report::write_request(report::read_request(input));
}

void feed_report_reply(std::string_view input) {
  report::read_refusal(input);
  report::write_reply(report::read_reply(input, "input"));
}

void feed_trial_timing(std::string_view input) {
  require(report::read_trial_speed(input).value_or(Flops{1}) > Flops{}, "a speed is positive");
}

}  // namespace

std::vector<Target> format_targets() {
  return {
      {"host_xml", feed_host, {"tests/data/golden/hosts"}},
      {"host_json", feed_host, {"tests/data/formats"}},
      {"clinfo", feed_host},
      {"pasted_host", feed_host, {"tests/data/pastes"}},
      {"judged_host",
       feed_judged_host,
       {"tests/data/golden/hosts", "tests/data/formats", "tests/data/pastes"}},
      {"scheduler_request", feed_scheduler_request, {"tests/data/exchanges"}},
      {"host_codec", feed_host_codec},
      {"plan_classes", feed_plan_classes, {"tests/data/golden/specs"}},
      {"preferences", [](std::string_view input) { read_project_preferences(input, "input"); }},
      {"report_request", feed_report_request},
      {"report_reply", feed_report_reply},
      {"trial_timing", feed_trial_timing},
  };
}

}  // namespace hostfit::fuzz
