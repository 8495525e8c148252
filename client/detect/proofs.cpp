#include "detect/proofs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "detect/cause_search.hpp"
#include "detect/disturbance.hpp"
#include "detect/locations.hpp"
#include "detect/opencl_device.hpp"
#include "detect/proof_cache.hpp"
#include "detect/surroundings.hpp"
#include "formats/opencl/answers.hpp"
#include "model/enum_names.hpp"
#include "probe/protocol.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

namespace fs = std::filesystem;
namespace key = probe::key;

/// A device can break in ways that change no file, so even then a proof is not believed for long.
constexpr std::chrono::hours proof_lifetime{24};

/// A device that is about to be proved.
struct Candidate {
  RawDriver& driver;
  DevicePlace place;
  ListedDevice listed;
};

/// All whose change calls for new speeds. Clock and memory size are left out: with some drivers
/// they differ from run to run.
std::string subject_of(const Candidate& candidate, const Cpu& cpu) {
  const OpenclDevice& device = candidate.listed.device;
  // Drivers count all of the CPU, but run on what a mask or a quota leaves of it.
  const std::string usable_cpu = candidate.listed.kind == DeviceKind::cpu
                                     ? fmt::format("{} x {}", cpu.count.value_or(0), cpu.model)
                                     : "";
  return printable(
      fmt::format("{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}", device.name, device.driver_version,
                  candidate.place.library, device.platform_name, device.platform_version,
                  candidate.place.device, static_cast<int>(candidate.listed.kind), device.available,
                  device.uuid, device.pci_address ? to_string(*device.pci_address) : "",
                  device.compute_units.value_or(0), usable_cpu));
}

bool has_succeeded(const Answers& proof) {
  return proof.contains(key::verified) && !proof.contains(cut_short_key);
}

bool is_lower_bound(const KeptProof& proof) { return proof.answers.contains(disturbed_key); }

void look_for_cause(const Candidate& candidate, const ProofRun& failed, Probe& probe) {
  std::vector<Cause>& causes = candidate.driver.causes;
  const bool hung = text_in(failed.answers, cut_short_key) == name_of(DriverStatus::timeout);
  if (hung || lacks_compiler(failed.answers)) return;
  // Some drivers load their compiler only now.
  const bool was_building = text_in(failed.answers, key::step) == name_of(ProofStep::build_program);
  if (was_building && !failed.seen.cxx_library.empty()) {
    const ProofRun as_c = probe.prove(candidate.place, ProofDepth::check, {.as_c_program = true});
    const auto cause = cxx_library_to_blame(failed.seen, as_c.seen, "");
    if (cause && has_succeeded(as_c.answers)) return causes.push_back(*cause);
  }
  if (std::ranges::any_of(causes, stops_all_apps)) return;
  const auto retry = [&](const Variation& variation) {
    return has_succeeded(probe.prove(candidate.place, ProofDepth::check, variation).answers);
  };
  for (Cause& cause : folders_to_blame(candidate.place.library, retry)) {
    causes.push_back(std::move(cause));
  }
  const bool was_running = text_in(failed.answers, key::step) == name_of(ProofStep::run_kernel);
  if (!was_running || std::ranges::any_of(causes, stops_all_apps)) return;
  if (const auto cause = linker_to_blame(candidate.place.library, retry)) causes.push_back(*cause);
}

class Prover {
 public:
  Prover(RawMachine& raw, const Host& listed, const DetectOptions& options, Probe& probe)
      : raw_(raw),
        host_(listed),
        options_(options),
        probe_(probe),
        cache_(options.no_cache ? fs::path() : cache_folder()) {}

  void prove_all() {
    for (RawDriver& driver : raw_.drivers) {
      for (std::size_t place = 0; place < driver.listing.platforms.size(); ++place) {
        prove_platform(driver, place);
      }
    }
    if (const auto speed = amount_in<Flops>(scalar_speed(), key::flops)) {
      raw_.cpu_fpops = speed->value;
    }
    cache_.save();
  }

 private:
  void prove_platform(RawDriver& driver, std::size_t place) {
    RawPlatform& platform = driver.listing.platforms[place];
    for (std::uint32_t index = 0; index < platform.devices.size(); ++index) {
      if (std::ranges::count(driver.causes, CauseKind::old_cxx_library, &Cause::kind) > 0) return;
      std::optional<ListedDevice> listed = read_opencl_device(platform, platform.devices[index]);
      if (!listed || omission_of(*listed)) continue;
      listed->device.icd = driver.icd;
      listed->device.device_index = index;
      if (options_.proves && !options_.proves(host_, listed->device)) continue;
      const Candidate candidate{driver, {driver.library, place, index}, std::move(*listed)};
      const std::string subject = subject_of(candidate, host_.cpu);
      const auto [done, is_new] = done_.try_emplace(subject);
      if (is_new) done->second = proof_for(candidate, subject);
      platform.devices[index].proof = done->second;
    }
  }

  Answers proof_for(const Candidate& candidate, const std::string& subject) {
    const KeptProof* const kept = cache_.find(subject);
    const DeviceRivalry rivalry = rivalry_for(candidate.listed);
    const bool measures = kept == nullptr || options_.refresh || may_do_better(*kept, rivalry);
    if (!measures && !options_.recheck && still_holds(*kept, candidate)) {
      raw_.oldest_proof = std::max(raw_.oldest_proof, age_of(kept->proved));
      return kept->answers;
    }
    ProofRun run =
        probe_.prove(candidate.place, measures ? ProofDepth::measure : ProofDepth::check);
    if (!run.seen.started) return {};
    if (measures && run.answers.contains(key::verified) &&
        was_disturbed(run.answers, candidate.listed, rivalry)) {
      run.answers.emplace(disturbed_key, "");
    }
    if (!has_succeeded(run.answers)) {
      // Failures are not kept, so that a volunteer who mends a fault sees that at once.
      cache_.forget(subject);
      if (!run.answers.contains(key::verified)) look_for_cause(candidate, run, probe_);
      return std::move(run.answers);
    }
    KeptProof proof = measures ? with_best_speeds(std::move(run.answers), kept, rivalry) : *kept;
    proof.proved = cache_.now();
    proof.inputs = std::move(run.seen.inputs);
    proof.state = state_of(proof.inputs, candidate);
    cache_.keep(subject, proof);
    return std::move(proof.answers);
  }

  /// A disturbed measurement replaces only a lower one, and none falls below a lower bound.
  KeptProof with_best_speeds(Answers answers, const KeptProof* kept, DeviceRivalry rivalry) const {
    KeptProof proof{.answers = std::move(answers), .time = cache_.now(), .last_try = cache_.now()};
    const bool tried_before = kept != nullptr && is_lower_bound(*kept);
    const bool was_faster = kept != nullptr && number_in(kept->answers, key::flops) >
                                                   number_in(proof.answers, key::flops);
    if (!is_lower_bound(proof)) {
      if (tried_before && was_faster) {
        proof.answers[std::string(key::flops)] = text_in(kept->answers, key::flops);
      }
      return proof;
    }
    proof.tries = tried_before ? kept->tries + 1 : 1;
    proof.fewest_rivals =
        tried_before ? std::min(kept->fewest_rivals, rivalry.rivals) : rivalry.rivals;
    if (was_faster) {
      proof.answers = kept->answers;
      proof.time = kept->time;
    }
    return proof;
  }

  [[nodiscard]] std::chrono::seconds age_of(std::int64_t time) const {
    return std::chrono::seconds(cache_.now() - time);
  }

  [[nodiscard]] bool may_do_better(const KeptProof& kept, DeviceRivalry now) const {
    if (!is_lower_bound(kept)) return false;
    // Measuring adds little to a proof that is due anyway.
    return options_.recheck ||
           is_worth_measuring_again({kept.tries, kept.fewest_rivals, age_of(kept.last_try)}, now);
  }

  [[nodiscard]] bool still_holds(const KeptProof& kept, const Candidate& candidate) const {
    return age_of(kept.proved) < proof_lifetime && kept.state == state_of(kept.inputs, candidate);
  }

  [[nodiscard]] std::string state_of(const ProofInputs& inputs, const Candidate& candidate) const {
    std::string state = surroundings(inputs.variables) + stamp_of(candidate.place.library) +
                        text_in(cuda_card_of(candidate.listed), key::compute_mode);
    for (const std::string& file : inputs.files) state += stamp_of(file);
    return fmt::format("{:x}", std::hash<std::string>()(state));
  }

  /// Empty for a device that CUDA does not list.
  [[nodiscard]] Answers cuda_card_of(const ListedDevice& listed) const {
    if (!raw_.cuda || raw_.cuda->platforms.empty() || !listed.device.pci_address) return {};
    for (const RawDevice& card : raw_.cuda->platforms.front().devices) {
      const auto address = PciAddress::parse(text_in(card.answers, key::pci_address));
      if (address == listed.device.pci_address) return card.answers;
    }
    return {};
  }

  [[nodiscard]] DeviceRivalry rivalry_for(const ListedDevice& listed) const {
    if (listed.kind == DeviceKind::cpu) return {rivals_for_cpu(), host_.cpu.count.value_or(1)};
    const std::optional<PciAddress>& address = listed.device.pci_address;
    const std::uint32_t percent = small_number_in(cuda_card_of(listed), key::busy_percent)
                                      .value_or(address ? busy_percent_of_card(*address) : 0);
    constexpr std::uint32_t quarters = 4;
    return {(percent * quarters + 50) / 100, quarters};
  }

  Answers scalar_speed() {
    const std::string subject = printable("cpu|" + host_.cpu.model);
    const KeptProof* const kept = cache_.find(subject);
    if (kept != nullptr && !options_.refresh) return kept->answers;
    Answers answers = probe_.measure_cpu();
    const std::int64_t now = cache_.now();
    if (answers.contains(key::flops)) {
      cache_.keep(subject, {.answers = answers, .time = now, .proved = now, .last_try = now});
    }
    return answers;
  }

  RawMachine& raw_;
  const Host& host_;
  const DetectOptions& options_;
  Probe& probe_;
  ProofCache cache_;
  std::map<std::string, Answers> done_;  ///< A repeated platform's devices are proved once.
};

}  // namespace

void prove_machine(RawMachine& raw, const Host& listed, const DetectOptions& options,
                   Probe& probe) {
  Prover(raw, listed, options, probe).prove_all();
}

}  // namespace hostfit::client
