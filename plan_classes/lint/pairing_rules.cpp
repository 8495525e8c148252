#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

#include "lint/rules.hpp"
#include "support/text.hpp"

// Tags that are sound alone, but that no machine meets together.
namespace hostfit::engine {
namespace {

bool may_offer(Driver driver, Vendor card) {
  if (driver == Driver::nvidia) return card == Vendor::nvidia;
  if (driver == Driver::amd) return card == Vendor::amd;
  if (driver == Driver::intel) return card == Vendor::intel;
  return driver != Driver::arm && driver != Driver::qualcomm;
}

void review_driver_for_card(Review& review) {
  if (review.target.kind != Target::Kind::vendor || !review.acts(tags::opencl_driver)) return;
  const Setting& setting = *review.settings.find(tags::opencl_driver);
  const auto fits = [&](Driver each) { return may_offer(each, review.target.vendor); };
  if (std::ranges::any_of(setting.drivers, fits)) return;
  review.error(
      setting.line, "no-host",
      fmt::format("the OpenCL driver {} offers no GPU of the type {}, so no host can match",
                  in_quotes(setting.text), in_quotes(review.settings.text(tags::gpu_type))),
      "name the driver of the GPU's own maker, or remove <opencl_driver>");
}

void review_system_for_wsl(Review& review) {
  const Setting* const setting = review.settings.find(tags::os_name_regex);
  if (setting == nullptr || setting->regex == nullptr || !review.acts(tags::wsl)) return;
  const auto finds_any = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(
        names, [&](std::string_view each) { return setting->regex->found_in(Text(each)); });
  };
  if (contains(setting->text, "Windows") ||
      finds_any(
          {"Microsoft Windows 10", "Microsoft Windows 11", "Microsoft Windows Server 2022"}) ||
      !finds_any({"Linux", "Linux Ubuntu", "Linux Debian", "Darwin", "Android", "FreeBSD"})) {
    return;
  }
  review.error(
      setting->line, "no-host",
      fmt::format(
          "a host with WSL gives Windows as its OS name, which {} misses, so no host can match",
          in_quotes(setting->text)),
      "remove <os_name_regex>, or <wsl/> for a class that is not for Windows");
}

}  // namespace

void review_pairings(Review& review) {
  review_driver_for_card(review);
  review_system_for_wsl(review);
}

}  // namespace hostfit::engine
