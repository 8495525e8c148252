#include "protocol/messages.hpp"

#include <fmt/format.h>

#include "formats/json_record.hpp"
#include "protocol/message_fields.hpp"
#include "support/text.hpp"

namespace hostfit::report {
namespace {

/// Every key of a record is optional, but any JSON object must not pass for a message.
template <class Message>
Message read_message(std::string_view text, std::string_view source, const char* needed_key) {
  const Json json = parse_json(text, source);
  Message message;
  try {
    JsonForm::read(json, message, {});
  } catch (const JsonValueError& error) {
    throw error.located(text, source);
  }
  if (JsonForm::find(json, needed_key) == nullptr) {
    throw InputError({std::string(source), 0, fmt::format("\"{}\" is missing", needed_key)});
  }
  return message;
}

/// As in `select --json`, some keys stay when they are null or empty.
Json select_style_json(const Record auto& record) {
  Json object = Json::object();
  visit_fields(record, [&](std::string_view key, const auto& value) {
    if (key == "version" || key == "plan_class" || key == "cmdline") {
      object[std::string(key)] = JsonForm::write(value);
    } else {
      JsonForm::put(object, key, JsonForm::write(value));
    }
  });
  return object;
}

}  // namespace

std::optional<DeviceAddress> address_of(const Gpu* gpu, const OpenclDevice* opencl) {
  if (gpu == nullptr && opencl == nullptr) return std::nullopt;
  DeviceAddress address;
  if (opencl != nullptr) {
    address = {opencl->name,         opencl->icd,  opencl->platform_name,
               opencl->device_index, opencl->uuid, opencl->pci_address};
  }
  if (gpu != nullptr) {
    if (address.name.empty()) address.name = gpu->name;
    if (address.uuid.empty()) address.uuid = gpu->uuid;
    if (!address.pci_address) address.pci_address = gpu->pci_address;
  }
  return address;
}

std::string write_request(const Request& request) { return to_json_line(JsonForm::write(request)); }

Request read_request(std::string_view text, std::string_view source) {
  auto request = read_message<Request>(text, source, "host");
  if (request.host_key.size() != 2 * host_key_bytes || !from_hex(request.host_key)) {
    throw InputError({std::string(source), 0,
                      fmt::format("\"host_key\" must be {} hex digits", 2 * host_key_bytes)});
  }
  request.host_key = to_lower(request.host_key);
  if (request.host.platforms.empty()) request.host.platforms = infer_platforms(request.host);
  for (TrialOutcome& outcome : request.outcomes) {
    std::string& tail = outcome.stderr_tail;
    if (tail.size() > max_stderr_bytes) tail.erase(0, tail.size() - max_stderr_bytes);
  }
  return request;
}

Json offer_to_json(const Offer& offer) {
  Json object = select_style_json(offer);
  Json& losers = object["losers"] = Json::array();
  for (const Rival& loser : offer.losers) {
    // Readers refuse longer lists, and the nearest losers come first.
    if (losers.size() < max_host_devices) losers.push_back(select_style_json(loser));
  }
  return object;
}

Json outcome_to_json(const TrialOutcome& outcome) { return JsonForm::write(outcome); }

std::string write_reply(const Reply& reply) {
  Json object = JsonForm::write(Reply{reply.project, reply.public_key, {}, reply.acknowledged});
  for (const Offer& offer : reply.selections) object["selections"].push_back(offer_to_json(offer));
  return to_json_line(object);
}

Reply read_reply(std::string_view text, std::string_view source) {
  return read_message<Reply>(text, source, "selections");
}

std::string read_refusal(std::string_view text) {
  try {
    const Json body = parse_json(text, {});
    const Json* message = JsonForm::find(body, "error");
    return message != nullptr && message->is_string() ? message->get<std::string>() : "";
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace hostfit::report
