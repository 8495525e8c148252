#include "table/host_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "judging/candidates.hpp"
#include "model/sources.hpp"
#include "table/checks.hpp"

namespace hostfit::engine {
namespace {

/// Written on the stack, since judging must not allocate. BOINC keeps no more than this either.
class HostSummary {
 public:
  explicit HostSummary(const Facts& facts) {
    const Version client = units::program_version.unpack(facts.client_version.value);
    add("[BOINC|{}.{}.{}]", client.parts[0], client.parts[1], client.parts[2]);
    const std::span<const Device> gpus = gpus_of(facts);
    for (const Vendor vendor : {Vendor::nvidia, Vendor::amd, Vendor::intel}) {
      const auto card = std::ranges::find(gpus, vendor, &Device::vendor);
      if (card != gpus.end()) add_card(*card);
    }
    for (const Device& card : gpus) {
      const bool is_other = card.vendor == Vendor::apple || card.vendor == Vendor::other;
      if (is_other && card.first_of_gpu && card.opencl != nullptr) add_card(card);
    }
    const Host& host = *facts.host;
    if (host.virtualbox_version.empty()) return;
    add("[vbox|{}|{:d}|{:d}]", host.virtualbox_version, facts.features.has_vm_extensions(),
        !host.cpu.vm_extensions_disabled);
  }

  [[nodiscard]] std::string_view text() const { return {text_.data(), size_}; }

 private:
  template <class... Values>
  void add(fmt::format_string<const Values&...> pattern, const Values&... values) {
    const std::size_t room = text_.size() - size_;
    size_ += std::min(room, fmt::format_to_n(text_.data() + size_, room, pattern, values...).size);
  }

  void add_card(const Device& card) {
    const Gpu& gpu = *card.gpu;
    const auto whole = [](const Figure& figure) { return static_cast<std::int64_t>(figure.value); };
    const std::int64_t memory = whole(card.memory.front());
    const std::int64_t opencl = whole(card.opencl_version);
    if (card.vendor == Vendor::nvidia) {
      add("[CUDA|{}|{}|{}MB|{}|{}]", card.name.view, gpu.count, memory, whole(card.driver_number),
          opencl);
    } else if (card.vendor == Vendor::amd) {
      add("[CAL|{}|{}|{}MB|{}|{}]", card.name.view, gpu.count, memory,
          gpu.cal ? gpu.cal->version : std::string_view(), opencl);
    } else if (card.vendor == Vendor::intel) {
      add("[INTEL|{}|{}|{}MB||{}]", card.name.view, gpu.count, memory, opencl);
    } else {
      add("[opencl_gpu|{}|{}|{}MB|{}]", card.type_name.view, gpu.count, memory, opencl);
    }
  }

  std::array<char, 255> text_{};
  std::size_t size_ = 0;
};

bool can_sum_up(const Subject& subject) { return tells_boinc_summary(*subject.facts.host); }

}  // namespace

Outcome judge_summary(const Setting& setting, const Subject& subject) {
  if (!can_sum_up(subject)) return Outcome::unknown;
  return pass_if(setting.regex->found_in(Text(HostSummary(subject.facts).text())));
}

std::string have_summary(const Setting& /*setting*/, const Subject& subject) {
  return can_sum_up(subject) ? printable(HostSummary(subject.facts).text()) : never_reported;
}

}  // namespace hostfit::engine
