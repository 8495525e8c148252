#include "http/compression.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <memory>
#include <new>

#include "support/text.hpp"

namespace hostfit::server::http {
namespace {

// zlib takes the format as a summand of the window's size.
constexpr int gzip_format = MAX_WBITS + 16;
constexpr int either_format = MAX_WBITS + 32;

z_stream stream_from(std::string_view bytes) {
  return {.next_in = reinterpret_cast<const Bytef*>(std::to_address(bytes.begin())),
          .avail_in = static_cast<uInt>(bytes.size())};
}

void make_room(z_stream& stream, std::string& output, std::size_t size) {
  output.resize(size);
  stream.next_out = reinterpret_cast<Bytef*>(output.data()) + stream.total_out;
  stream.avail_out = static_cast<uInt>(size - stream.total_out);
}

}  // namespace

std::string gzipped(std::string_view bytes) {
  constexpr int usual_memory_level = 8;
  z_stream stream = stream_from(bytes);
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, gzip_format, usual_memory_level,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ending(&stream, deflateEnd);
  std::string packed;
  make_room(stream, packed, deflateBound(&stream, bytes.size()));
  deflate(&stream, Z_FINISH);
  return packed.substr(0, stream.total_out);
}

std::optional<std::string> inflated(std::string_view bytes, std::size_t most) {
  constexpr std::size_t first_guess = std::size_t{32} << 10U;
  z_stream stream = stream_from(bytes);
  if (inflateInit2(&stream, either_format) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ending(&stream, inflateEnd);
  std::string plain;
  int status = Z_OK;
  while (status == Z_OK && stream.avail_out == 0 && plain.size() <= most) {
    make_room(stream, plain, std::min(std::max(first_guess, 2 * plain.size()), most + 1));
    status = inflate(&stream, Z_NO_FLUSH);
  }
  if (status != Z_STREAM_END || stream.avail_in > 0 || stream.total_out > most) return std::nullopt;
  plain.resize(stream.total_out);
  return plain;
}

bool accepts_gzip(const Request& request) {
  for (const std::string_view offer : split(request.header("Accept-Encoding"), ',')) {
    if (!equals_any_case(trim(offer.substr(0, offer.find(';'))), "gzip")) continue;
    const std::size_t weight = offer.find('=');
    return weight == std::string_view::npos || parse_real(offer.substr(weight + 1)) > 0;
  }
  return false;
}

}  // namespace hostfit::server::http
