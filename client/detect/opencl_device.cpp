#include "detect/opencl_device.hpp"

#include "formats/opencl/decoder.hpp"
#include "model/enum_names.hpp"
#include "probe/protocol.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

namespace key = probe::key;

template <class Amount>
std::optional<Amount> measured(const Answers& proof, std::string_view name) {
  const std::optional<Amount> amount = amount_in<Amount>(proof, name);
  return amount > Amount{} ? amount : std::nullopt;
}

void read_proof(const Answers& proof, OpenclDevice& device) {
  if (proof.empty()) return;
  device.verified = proof.contains(key::verified);
  if (*device.verified) {
    device.measured_flops = measured<Flops>(proof, key::flops);
    device.measured_double_flops = measured<Flops>(proof, key::double_flops);
    device.measured_bandwidth = measured<BytesPerSecond>(proof, key::bandwidth);
    device.measured_is_lower_bound = proof.contains(disturbed_key);
    return;
  }
  device.failed_step =
      enum_from_name<ProofStep>(text_in(proof, key::step)).value_or(ProofStep::create_context);
  device.error = text_in(proof, proof.contains(key::error) ? key::error : ending_key);
  device.build_log = trim(text_in(proof, key::build_log));
}

}  // namespace

std::optional<ListedDevice> read_opencl_device(const RawPlatform& platform, const RawDevice& raw) {
  std::optional<ListedDevice> listed = opencl::decode_device(platform.answers, raw.answers);
  if (!listed) return listed;
  // Apps for an FPGA come ready built, so a proof from source says nothing of one.
  const bool cannot_be_proved =
      listed->kind == DeviceKind::accelerator && lacks_compiler(raw.proof);
  if (!cannot_be_proved) read_proof(raw.proof, listed->device);
  return listed;
}

bool lacks_compiler(const Answers& proof) {
  return text_in(proof, key::error) == no_compiler_error;
}

}  // namespace hostfit::client
