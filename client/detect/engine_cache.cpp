#include "detect/engine_cache.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <utility>

#include "detect/locations.hpp"
#include "system/linux/containers.hpp"

namespace hostfit::client {
namespace {

/// Short, since a daemon can stop without changing a file.
constexpr std::chrono::minutes engine_answer_lifetime{15};

std::string subject_of_engine(ContainerEngine engine) {
  return fmt::format("engine|{}", to_string(engine));
}

std::string state_of_engine(const std::string& program) {
  std::string state = program + surroundings({"HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME",
                                              "XDG_DATA_HOME", "CONTAINER_HOST", "DOCKER_HOST"});
  for (const char* file : {program.c_str(), "/etc/subuid", "/etc/containers/containers.conf",
                           "/etc/containers/storage.conf"}) {
    state += stamp_of(file);
  }
  return fmt::format("{:x}", std::hash<std::string>()(state));
}

}  // namespace

EngineCache::EngineCache(const DetectOptions& options) {
  if (options.no_cache) return;
  const System machine = System::live();
  for (const ContainerEngine engine : {ContainerEngine::podman, ContainerEngine::docker}) {
    const std::optional<std::string> program = machine.ask("program", to_string(engine));
    if (!program) continue;
    if (!cache_) cache_.emplace(cache_folder());
    std::string state = state_of_engine(*program);
    const KeptProof* const kept = cache_->find(subject_of_engine(engine));
    if (kept != nullptr && !options.refresh && !options.recheck && kept->state == state &&
        std::chrono::seconds(cache_->now() - kept->proved) < engine_answer_lifetime) {
      answers_.insert(kept->answers.begin(), kept->answers.end());
    } else {
      due_.emplace(engine, std::move(state));
    }
  }
}

void EngineCache::keep(const System& system) {
  if (!cache_) return;
  for (const auto& [engine, state] : due_) cache_->forget(subject_of_engine(engine));
  const std::int64_t now = cache_->now();
  for (const InstalledEngine& installed : find_container_engines(system)) {
    // A refusal comes quickly, and a volunteer who mends its cause should see that at once.
    const bool is_slow =
        installed.fault == EngineFault::none || installed.fault == EngineFault::hangs;
    const auto due = due_.find(installed.engine);
    if (!is_slow || due == due_.end()) continue;
    KeptProof kept{.time = now, .proved = now, .state = due->second, .last_try = now};
    const std::string_view program = to_string(installed.engine);
    for (const char* verb : {"version", "engine-fault"}) {
      kept.answers[fmt::format("{} {}", verb, program)] = system.ask(verb, program).value_or("");
    }
    cache_->keep(subject_of_engine(installed.engine), std::move(kept));
  }
  cache_->save();
}

}  // namespace hostfit::client
