#include "report/sent_host.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "model/disclosure.hpp"

namespace hostfit::client {
namespace {

constexpr std::string_view stand_in_start = "00000000-0000-0000-0000-";
constexpr std::size_t counter_digits = 12;

void look_up(const std::map<std::string, std::string>& real, std::string& text) {
  if (const auto found = real.find(text); found != real.end()) text = found->second;
}

}  // namespace

SentHost::SentHost(const Host& own) : sent_(disclosed(own)) {
  const auto number = [&](const std::vector<OpenclDevice>& real, std::vector<OpenclDevice>& sent) {
    for (std::size_t at = 0; at < real.size(); ++at) sent[at].uuid = stand_in_for(real[at].uuid);
  };
  for (std::size_t at = 0; at < own.gpus.size(); ++at) {
    sent_.gpus[at].uuid = stand_in_for(own.gpus[at].uuid);
    number(own.gpus[at].opencl, sent_.gpus[at].opencl);
  }
  number(own.opencl_cpu_prop, sent_.opencl_cpu_prop);
  for (std::size_t at = 0; at < own.drivers.size(); ++at) {
    icds_.emplace(sent_.drivers[at].icd, own.drivers[at].icd);
  }
}

std::string SentHost::stand_in_for(const std::string& uuid) {
  // A host file may hold anything here, and it must stay one argument that is no option.
  const bool is_plain = uuid.find_first_not_of("0123456789abcdefABCDEF-GPU") == std::string::npos;
  if (uuid.empty() || uuid.front() == '-' || !is_plain) return {};
  const auto known =
      std::ranges::find_if(uuids_, [&](const auto& entry) { return entry.second == uuid; });
  if (known != uuids_.end()) return known->first;
  std::string stand_in = fmt::format("{}{:0{}}", stand_in_start, uuids_.size() + 1, counter_digits);
  uuids_.emplace(stand_in, uuid);
  return stand_in;
}

report::Offer SentHost::restored(report::Offer offer) const {
  std::string arguments;
  for (std::string_view rest = offer.cmdline; !rest.empty();) {
    const std::size_t length = stand_in_start.size() + counter_digits;
    const auto found = rest.starts_with(stand_in_start)
                           ? uuids_.find(std::string(rest.substr(0, length)))
                           : uuids_.end();
    arguments += found != uuids_.end() ? std::string_view(found->second) : rest.substr(0, 1);
    rest.remove_prefix(found != uuids_.end() ? length : 1);
  }
  offer.cmdline = std::move(arguments);
  look_up(uuids_, offer.device_uuid);
  if (offer.device) {
    look_up(uuids_, offer.device->uuid);
    look_up(icds_, offer.device->icd);
  }
  return offer;
}

}  // namespace hostfit::client
