#include "protocol/messages.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/host_limits.hpp"
#include "formats/json_record.hpp"
#include "model/platforms.hpp"
#include "protocol/message_fields.hpp"
#include "support/text.hpp"

namespace hostfit::report {
namespace {

std::size_t entries_in(const Json& json) {
  if (!json.is_structured()) return 0;
  std::size_t count = json.is_array() ? json.size() : 0;
  for (const Json& part : json) count += entries_in(part);
  return count;
}

/// Every key of a record is optional, but any JSON object must not pass for a message.
template <class Message>
Message read_message(std::string_view text, std::string_view source, const char* needed_key,
                     const JsonPath& limits = {}) {
  const Json json = parse_json(text, source);
  if (entries_in(json) > max_reply_entries) {
    throw InputError(
        {std::string(source), 0,
         fmt::format("its lists have more than the limit of {} entries", max_reply_entries)});
  }
  Message message;
  try {
    JsonForm::read(json, message, limits);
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

void keep_first(auto& list, std::size_t most) { list.resize(std::min(list.size(), most)); }

/// The nearest losers and the deciding reasons come first.
void shorten_explanations(Offer& offer, std::size_t most) {
  keep_first(offer.losers, most);
  for (Rival& loser : offer.losers) keep_first(loser.reasons, most);
  keep_first(offer.reasons, std::max<std::size_t>(most, 1));
  keep_first(offer.devices, std::max<std::size_t>(most, 1));
}

}  // namespace

bool is_portable_name(std::string_view name) {
  constexpr std::size_t max_name_bytes = 255;
  return !name.empty() && name.size() <= max_name_bytes && !name.starts_with('.') &&
         name.find_first_of("/\\") == std::string_view::npos && printable(name) == name;
}

std::vector<std::string> split_command_line(std::string_view line) {
  std::vector<std::string> words;
  for (line = trim(line); !line.empty(); line = trim(line)) {
    const char first = line.front();
    const bool quoted = first == '"' || first == '\'';
    if (quoted) line.remove_prefix(1);
    const auto* const end =
        quoted ? std::ranges::find(line, first) : std::ranges::find_if(line, is_space);
    words.emplace_back(line.begin(), end);
    line.remove_prefix(std::min(words.back().size() + 1, line.size()));
  }
  return words;
}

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

std::string write_request(Request request) {
  cut_to_limits(request.host);
  return to_json_line(JsonForm::write(request));
}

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
  for (const Rival& loser : offer.losers) losers.push_back(select_style_json(loser));
  return object;
}

Offer offer_from_json(const Json& json) {
  Offer offer;
  JsonForm::read(json, offer, {.most_entries = max_version_files});
  return offer;
}

Json outcome_to_json(const TrialOutcome& outcome) { return JsonForm::write(outcome); }

std::string write_reply(Reply reply) {
  for (const std::size_t most : {256, 16, 2, 0}) {
    Json object = JsonForm::write(Reply{reply.project, reply.public_key, {}, reply.acknowledged});
    for (Offer& offer : reply.selections) {
      shorten_explanations(offer, most);
      object["selections"].push_back(offer_to_json(offer));
    }
    if (entries_in(object) > max_reply_entries) continue;
    if (std::string text = to_json_line(object); text.size() <= max_reply_bytes) return text;
  }
  throw InputError(
      "the answer would be too large to send; ask about one app at a time, with --app");
}

Reply read_reply(std::string_view text, std::string_view source) {
  return read_message<Reply>(text, source, "selections", {.most_entries = max_reply_entries});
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
