#include "report/trust.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "hostfit/common/errors.hpp"
#include "model/enum_names.hpp"
#include "model/resources.hpp"
#include "protocol/signatures.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

using Words = std::vector<std::string_view>;

/// The words by which this host's own report names its devices.
struct OwnWords {
  Words resources{cpu_resource};
  Words names;
  Words platforms;
  Words uuids;
  Words drivers;

  explicit OwnWords(const Host& host) {
    for (const std::string_view driver : names_of(Driver{})) drivers.push_back(driver);
    for (const OpenclDevice& device : host.opencl_cpu_prop) add(device);
    for (const Gpu& gpu : host.gpus) {
      resources.push_back(resource_name(gpu));
      names.push_back(gpu.name);
      uuids.push_back(gpu.uuid);
      for (const OpenclDevice& device : gpu.opencl) add(device);
    }
  }

  void add(const OpenclDevice& device) {
    names.push_back(device.name);
    platforms.push_back(device.platform_name);
    uuids.push_back(device.uuid);
  }
};

/// Each way in which `line` can begin with a value of the placeholder; nothing for any other name.
std::optional<Words> values_of(std::string_view placeholder, std::string_view line,
                               const OwnWords& own) {
  constexpr auto most_digits = std::to_array<std::pair<std::string_view, std::size_t>>(
      {{"{ncpus}", 4}, {"{opencl_device}", 4}, {"{memory_mb}", 8}});
  Words values;
  if (placeholder == "{opencl_driver}") {
    values = own.drivers;
  } else if (placeholder == "{device_uuid}") {
    values = own.uuids;
    values.emplace_back("unknown");
  } else {
    const auto* const number = std::ranges::find_if(
        most_digits, [&](const auto& row) { return row.first == placeholder; });
    if (number == most_digits.end()) return std::nullopt;
    for (std::size_t at = 0; at < std::min(line.size(), number->second) && is_digit(line[at]);
         ++at) {
      values.push_back(line.substr(0, at + 1));
    }
  }
  std::erase_if(values,
                [&](std::string_view value) { return value.empty() || !line.starts_with(value); });
  return values;
}

bool fills_form(std::string_view line, std::string_view form, const OwnWords& own) {
  for (; !form.empty(); form.remove_prefix(1), line.remove_prefix(1)) {
    const std::string_view name = form.front() == '{' ? form.substr(0, form.find('}') + 1) : "";
    if (const std::optional<Words> values = values_of(name, line, own)) {
      return std::ranges::any_of(*values, [&](std::string_view value) {
        return fills_form(line.substr(value.size()), form.substr(name.size()), own);
      });
    }
    if (!line.starts_with(form.front())) return false;
  }
  return line.empty();
}

}  // namespace

void require_signatures(const ProjectKeys& keys, const report::Offer& offer) {
  if (keys.offered.empty()) {
    throw ServiceError(fmt::format(
        "the project's signing key has changed: it was {}, and now its files are unsigned",
        keys.pinned));
  }
  if (keys.offered != keys.pinned) {
    throw ServiceError(fmt::format(
        "the project's signing key has changed, so somebody may be posing as the project.\n"
        "  It was {}. Ask the project whether its key is now\n"
        "  {}, and if so, add --trust-key {}",
        keys.pinned, keys.offered, keys.offered));
  }
  for (const report::OfferedFile& file : offer.files) {
    if (!report::is_signed_by(keys.pinned, file)) {
      throw ServiceError(
          fmt::format("{} lacks a good signature by the project's key", in_quotes(file.name)));
    }
  }
}

report::Offer vetted_for_running(const ProjectKeys& keys, report::Offer offer, const Host& host) {
  if (!keys.signs()) {
    throw ServiceError(
        "the project's files are unsigned, and nothing unsigned is run; its admin can make keys "
        "with `hostfit-server init`");
  }
  if (offer.signature.empty()) {
    throw ServiceError(
        "the project has signed the files, but not the version with its arguments, and nothing "
        "unsigned is run; its admin needs a newer hostfit-server");
  }
  if (!report::is_signed_by(keys.pinned, offer)) {
    throw ServiceError(
        "the version's name, files or arguments are not those that the project signed");
  }
  const OwnWords own(host);
  const auto is_filled = [&](const std::string& form) {
    return fills_form(offer.cmdline, form, own);
  };
  if (std::ranges::none_of(offer.cmdline_forms, is_filled)) {
    throw ServiceError(fmt::format("the arguments {} are not those that the project signed",
                                   in_quotes(offer.cmdline)));
  }

  const auto keep_if_in = [](const Words& known, std::string& text) {
    if (std::ranges::count(known, text) == 0) text.clear();
  };
  keep_if_in(own.resources, offer.resource);
  keep_if_in(own.drivers, offer.opencl_driver);
  if (offer.device) {
    keep_if_in(own.names, offer.device->name);
    keep_if_in(own.platforms, offer.device->platform_name);
    keep_if_in(own.uuids, offer.device->uuid);
  }
  return offer;
}

}  // namespace hostfit::client
