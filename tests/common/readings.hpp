#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "hostfit/common/host_io.hpp"

namespace hostfit::test {

/// The message with which a host in a file named "host" is refused.
inline std::string error_for(const std::string& text) {
  try {
    read_host(text, "host");
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

inline std::string repeated(std::string_view piece, std::size_t times) {
  std::string text;
  text.reserve(piece.size() * times);
  for (; times > 0; --times) text += piece;
  return text;
}

inline std::string host_info_with(const std::string& inside) {
  return "<host_info>" + inside + "</host_info>";
}

}  // namespace hostfit::test
