#include <sys/mman.h>
#include <unistd.h>

#include <memory>

#include "binaries/needs.hpp"
#include "support/descriptor.hpp"
#include "targets.hpp"

namespace hostfit::fuzz {
namespace {

/// The input is the main program, and also the job file and a library beside it.
void feed_binary(std::string_view input) {
  const Descriptor file(memfd_create("input", MFD_CLOEXEC));
  require(write(file.get(), input.data(), input.size()) == static_cast<ssize_t>(input.size()),
          "the input can be written");
  const auto binary = std::make_shared<const binaries::Binary>(binaries::read_binary(file.get()));
  const std::vector<binaries::ShippedFile> files{
      {"app", "", binary}, {"job.xml", "", binary}, {"helper.dll", "libc.so.6", binary}};
  for (const Need& need : needs_of(files, 0, "x86_64-pc-linux-gnu").needs) {
    require(!to_string(need).empty() && !need.evidence.empty(), "a need has words and evidence");
  }
}

}  // namespace

std::vector<Target> binary_targets() { return {{"binary", feed_binary, {"tests/data/binaries"}}}; }

}  // namespace hostfit::fuzz
