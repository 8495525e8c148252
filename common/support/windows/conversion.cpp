#include "support/conversion.hpp"

#include <cstring>

#include "support/windows/win32.hpp"

namespace hostfit {

// Windows does not say where a fault is, so a text is taken whole or not at all.
std::size_t append_as_utf8(std::string& text, std::string_view bytes, const Encoding& encoding) {
  if (bytes.empty()) return 0;
  std::wstring wide(bytes.size(), L'\0');
  std::size_t taken = bytes.size();
  if (encoding.code_page == utf16_little.code_page || encoding.code_page == utf16_big.code_page) {
    wide.resize(bytes.size() / sizeof(wchar_t));
    taken = wide.size() * sizeof(wchar_t);
    std::memcpy(wide.data(), &bytes.front(), taken);
    if (encoding.code_page == utf16_big.code_page) {
      for (wchar_t& unit : wide) unit = static_cast<wchar_t>(__builtin_bswap16(unit));
    }
  } else {
    const int size = static_cast<int>(bytes.size());
    wide.resize(MultiByteToWideChar(encoding.code_page, MB_ERR_INVALID_CHARS, &bytes.front(), size,
                                    wide.data(), size));
  }
  if (WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide.data(), static_cast<int>(wide.size()),
                          nullptr, 0, nullptr, nullptr) == 0) {
    return 0;
  }
  text += win32::narrow(wide);
  return taken;
}

}  // namespace hostfit
