#include "routes/boinc/client_terms.hpp"

#include <array>
#include <cmath>
#include <tuple>
#include <utility>

#include "model/resources.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

/// What a client keeps of a version's command line.
constexpr std::size_t max_cmdline_bytes = 255;

/// The client guesses a GPU version's interface from letters in its class's name, and aborts jobs
/// for one that the GPU lacks: "native" asks for ATI's CAL. In capitals they ask for nothing.
std::string class_name_for_client(std::string name, const Gpu& gpu) {
  const std::array<std::tuple<std::string_view, std::string_view, bool>, 3> interfaces{{
      {"opencl", "OPENCL", gpu.have_opencl.value_or(!gpu.opencl.empty())},
      {"cuda", "CUDA", gpu.cuda && gpu.cuda->usable.value_or(true)},
      {"ati", "ATI", gpu.cal && gpu.cal->usable.value_or(true)},
  }};
  for (const auto& [letters, capitals, present] : interfaces) {
    if (present && contains(name, letters)) break;
    for (std::size_t at = 0; (at = name.find(letters)) != std::string::npos;) {
      name.replace(at, letters.size(), capitals);
    }
  }
  return name;
}

}  // namespace

Terms terms_of(const Assignment& assignment) {
  const Choice& choice = assignment.choice;
  const double flops = choice.verdict.usage.projected_flops.value;
  Terms terms{choice.plan_class(), choice.command_line(), assignment.trial_arguments,
              std::isfinite(flops) && flops >= 1 ? flops : 1e9};
  if (choice.version != nullptr && choice.verdict.gpu != nullptr) {
    terms.plan_class = class_name_for_client(terms.plan_class, *choice.verdict.gpu);
  }
  // The program gets the job's arguments and then the version's, and the job's are never cut.
  if (terms.version_arguments.size() > max_cmdline_bytes && !assignment.trial_name.empty()) {
    terms.job_arguments.append(" ").append(terms.version_arguments);
    terms.version_arguments.clear();
  }
  return terms;
}

std::string_view coprocessor_type(const Gpu& gpu, const Host& host) {
  const bool is_old_nvidia = gpu.vendor == Vendor::nvidia && host.client.version < Version::of(7);
  return is_old_nvidia ? find_resource(gpu.vendor)->old_boinc_type : boinc_type_of(gpu);
}

}  // namespace hostfit::server
