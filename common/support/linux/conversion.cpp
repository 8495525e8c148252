#include "support/conversion.hpp"

#include <iconv.h>

#include <cstdint>
#include <memory>

#include "hostfit/common/errors.hpp"

namespace hostfit {

std::size_t append_as_utf8(std::string& text, std::string_view bytes, const Encoding& encoding) {
  if (bytes.empty()) return 0;
  iconv_t converter = iconv_open("UTF-8", encoding.name);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InputError(std::string("this system's C library cannot convert ") + encoding.name +
                     "; save the file as UTF-8");
  }
  const std::unique_ptr<void, int (*)(iconv_t)> closer(converter, iconv_close);
  constexpr std::size_t most_growth = 3;
  std::size_t unread = bytes.size();
  std::size_t room = most_growth * unread;
  text.resize(text.size() + room);
  char* from = const_cast<char*>(&bytes.front());
  char* to = &text[text.size() - room];
  iconv(converter, &from, &unread, &to, &room);
  // Some converters hold a letter back, in case an accent follows.
  iconv(converter, nullptr, nullptr, &to, &room);
  text.resize(text.size() - room);
  return bytes.size() - unread;
}

}  // namespace hostfit
