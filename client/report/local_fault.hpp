#pragma once

#include <fmt/format.h>

#include <string_view>

#include "hostfit/common/errors.hpp"

namespace hostfit::client {

/// This machine keeps a program from being fetched or started, through no fault of the version.
class LocalFault : public ServiceError {
 public:
  /// `remedy` is a whole sentence.
  LocalFault(std::string_view cause, std::string_view remedy)
      : ServiceError(fmt::format("{}.\n  {}", cause, remedy)) {}
};

}  // namespace hostfit::client
