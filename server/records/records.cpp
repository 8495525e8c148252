#include "records/records.hpp"

namespace hostfit::server {

UnixTime current_time() {
  return std::chrono::time_point_cast<std::chrono::seconds>(std::chrono::system_clock::now());
}

}  // namespace hostfit::server
