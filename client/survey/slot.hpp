#pragma once

#include <cstdint>
#include <optional>
#include <string>

// What BOINC's client tells a job in the job's folder.
namespace hostfit::client {

/// The card that the client has given the job.
struct GivenCard {
  std::string type;  ///< BOINC's type, or the OpenCL vendor where it has none.
  std::uint32_t number = 0;
  std::uint32_t opencl_index = 0;
};

struct JobSlot {
  std::optional<GivenCard> card;  ///< Empty for a CPU job.
  std::string project_url;        ///< Empty when it cannot be read.
};

/// Whether the working folder is a job's.
bool is_in_slot();

/// Throws `InputError` when init_data.xml cannot be read.
JobSlot read_slot();

}  // namespace hostfit::client
