#include <algorithm>

#include "facts/facts.hpp"
#include "model/sources.hpp"
#include "support/text.hpp"

// VirtualBox, WSL and Docker.
namespace hostfit::engine {
namespace {

bool client_is_below(const Facts& facts, double number) {
  return facts.client_version.presence != Presence::unknown && facts.client_version.value < number;
}

void derive_virtualbox(Facts& facts) {
  const std::string_view text = facts.host->virtualbox_version;
  const std::optional<Version> version = version_at(text, 3);
  // The `virtualbox` condition refuses such a host, so its version need not be blamed as well.
  facts.virtualbox_version = Figure::without_value(Presence::waived);
  if (text.empty()) {
    // An export's summary of the client names VirtualBox whenever it is there.
    const bool told = tells_boinc_summary(*facts.host);
    facts.virtualbox =
        told ? Trait::lacks("not installed") : facts.no_virtualisation("not installed");
  } else if (contains(text, "unusable")) {
    facts.virtualbox = Trait::lacks("installed but unusable");
  } else if (!version) {
    facts.virtualbox = Trait::lacks("of a version that cannot be read");
  } else {
    facts.virtualbox = client_is_below(facts, 70000)
                           ? Trait::lacks("out of reach of a BOINC client before 7.0")
                           : Trait::has("installed");
    facts.virtualbox_version = Figure::of(in_base_100(*version, 3));
  }
}

Trait vm_acceleration(const Facts& facts) {
  const Cpu& cpu = facts.host->cpu;
  if (cpu.vm_extensions_disabled) return Trait::lacks("turned off");
  const bool offered = facts.exact()
                           ? contains(cpu.features, "vmx") || contains(cpu.features, "svm")
                           : facts.features.has_vm_extensions();
  if (!offered && !facts.features_known) return Trait::unknown();
  return offered ? Trait::has("on") : Trait::lacks("not offered by the CPU");
}

void derive_wsl(Facts& facts) {
  const Host& host = *facts.host;
  facts.wsl = host.wsl.empty() ? facts.no_virtualisation("not installed")
                               : Trait::lacks("without a distro that the volunteer allows");
  facts.wsl_libc = facts.no_figure();
  for (const WslDistro& distro : host.wsl) {
    if (facts.exact() || !distro.disallowed) {
      for (const WslGpu& gpu : distro.gpus) facts.wsl_gpus.push_back(&gpu);
    }
    if (distro.disallowed) continue;
    facts.wsl = Trait::has("installed");
    if (const std::optional<Version> libc = version_at(distro.libc_version, 2)) {
      facts.wsl_libc = Figure::of(std::max(facts.wsl_libc.value, in_base_100(*libc, 2)));
    }
  }
  if (host.client.dont_use_wsl) facts.wsl = Trait::lacks("turned off in the client's settings");
}

bool offers_docker(const WslDistro& distro) {
  return !distro.disallowed && !distro.docker_version.empty();
}

Trait docker(const Facts& facts, bool found) {
  const BoincClient& client = facts.host->client;
  if (client.dont_use_docker) return Trait::lacks("turned off in the client's settings");
  if (facts.os == Os::windows && client.dont_use_wsl) {
    return Trait::lacks("out of reach, since WSL is turned off in the client's settings");
  }
  if (!found) {
    return facts.no_virtualisation(facts.os == Os::windows ? "in no allowed WSL distro"
                                                           : "not installed");
  }
  if (facts.os == Os::macos && client_is_below(facts, 80206)) {
    return Trait::lacks("out of reach of a BOINC client before 8.2.6 on macOS");
  }
  return Trait::has("available");
}

void derive_docker(Facts& facts) {
  const Host& host = *facts.host;
  if (facts.os != Os::windows) {
    facts.docker = facts.docker_through_boinc_distro = docker(facts, !host.docker_version.empty());
    facts.boinc_distro_version = Figure::without_value(Presence::waived);
    return;
  }
  facts.docker = docker(facts, std::ranges::any_of(host.wsl, offers_docker));
  facts.docker_through_boinc_distro = docker(facts, true);
  const auto own = std::ranges::find(host.wsl, "boinc-buda-runner", &WslDistro::name);
  const bool counts = own != host.wsl.end() && (facts.exact() || offers_docker(*own));
  facts.boinc_distro_version = counts ? facts.figure(own->version) : facts.no_figure();
}

}  // namespace

Trait Facts::no_virtualisation(const char* state) const {
  return lists_virtualisation(*host) ? Trait::lacks(state) : Trait::unknown();
}

void derive_virtualisation(Facts& facts) {
  derive_virtualbox(facts);
  facts.vm_acceleration = vm_acceleration(facts);
  derive_wsl(facts);
  derive_docker(facts);
}

}  // namespace hostfit::engine
