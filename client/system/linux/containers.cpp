#include "system/linux/containers.hpp"

#include "support/text.hpp"

namespace hostfit::client {
namespace {

/// From "Docker version 24.0.7, build afdd53b" or "podman version 5.2.2".
std::string engine_version(std::string_view output, std::string_view engine) {
  const std::vector<std::string_view> words = split_words(output);
  if (words.size() < 3 || !equals_any_case(words[0], engine)) return {};
  const std::string_view version = words[2].substr(0, words[2].find(','));
  return Version::from_prefix(version) ? std::string(version) : "";
}

EngineFault fault_named(std::string_view answer) {
  if (answer.empty()) return EngineFault::none;
  if (answer == "hangs") return EngineFault::hangs;
  return answer == "no-user-ids" ? EngineFault::no_user_ids : EngineFault::fails;
}

}  // namespace

std::vector<InstalledEngine> find_container_engines(const System& system) {
  std::vector<InstalledEngine> found;
  for (const ContainerEngine engine : {ContainerEngine::podman, ContainerEngine::docker}) {
    // Podman needs no daemon. Docker is of use only to those who may talk to its daemon.
    if (engine == ContainerEngine::docker && !system.ask("writable", "/var/run/docker.sock")) {
      continue;
    }
    const std::string_view program = to_string(engine);
    const std::string version =
        engine_version(system.ask("version", program).value_or(""), program);
    if (version.empty()) continue;
    const EngineFault fault = fault_named(system.ask("engine-fault", program).value_or(""));
    found.push_back({engine, version, fault});
    if (fault == EngineFault::none) break;
  }
  return found;
}

}  // namespace hostfit::client
