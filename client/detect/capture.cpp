#include "detect/capture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/json_record.hpp"
#include "support/text.hpp"

namespace hostfit::client {

void visit_fields(Like<RawDevice> auto& device, auto&& field) {
  field("answers", device.answers);
  field("proof", device.proof);
}

void visit_fields(Like<RawPlatform> auto& platform, auto&& field) {
  field("answers", platform.answers);
  field("devices", platform.devices);
}

void visit_fields(Like<ProbeListing> auto& listing, auto&& field) {
  field("status", listing.status);
  field("detail", listing.detail);
  field("loader_missing", listing.loader_missing);
  field("platforms", listing.platforms);
}

void visit_fields(Like<Cause> auto& cause, auto&& field) {
  field("kind", cause.kind);
  field("subject", cause.subject);
  field("variable", cause.variable);
  field("working", cause.working);
  field("words", cause.words);
}

void visit_fields(Like<RawDriver> auto& driver, auto&& field) {
  field("icd", driver.icd);
  field("library", driver.library);
  field("listing", driver.listing);
  field("causes", driver.causes);
}

void visit_fields(Like<Capture> auto& capture, auto&& field) {
  field("drivers", capture.raw.drivers);
  field("together", capture.raw.together);
  field("cuda", capture.raw.cuda);
  field("cpu_fpops", capture.raw.cpu_fpops);
  field("loader", capture.raw.loader);
  field("loader_folders", capture.raw.loader_folders);
  field("probe_error", capture.raw.probe_error);
  field("system", capture.system);
}

namespace {

constexpr const char* version_key = "hostfit_capture";

void check_version(const Json& json, std::string_view file) {
  const Json* version = json.is_object() ? JsonForm::find(json, version_key) : nullptr;
  if (version == nullptr || !version->is_number_unsigned()) {
    throw InputError({std::string(file), 1, "is not a capture; `hostfit capture FILE` makes one"});
  }
  if (*version > capture_version) {
    throw InputError({std::string(file), 1,
                      fmt::format("is a capture of version {}, which needs a newer hostfit",
                                  to_json_line(*version))});
  }
}

}  // namespace

std::string write_capture(const Capture& capture) {
  Json json{{version_key, capture_version}, {"written_by", "hostfit " HOSTFIT_VERSION}};
  json.update(JsonForm::write(capture));
  return std::string(trim(to_json_indented(json))) + '\n';
}

Capture read_capture(std::string_view text, std::string_view file) {
  // Such as an event log, whose fault is not that it is bad JSON.
  const Json json = contains(text, "{") ? parse_json(text, file) : Json();
  check_version(json, file);
  Capture capture;
  try {
    JsonForm::read(json, capture, {});
  } catch (const JsonValueError& error) {
    throw error.located(text, file);
  }
  return capture;
}

}  // namespace hostfit::client
