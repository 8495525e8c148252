#include "facts/text.hpp"

#include <array>
#include <cstring>
#include <random>

namespace hostfit::engine {
namespace {

using Pair = std::array<std::uint64_t, 2>;

const Pair& seeds() {
  static const Pair values = [] {
    std::random_device device;
    std::uniform_int_distribution<std::uint64_t> any;
    return Pair{any(device), any(device)};
  }();
  return values;
}

/// The two halves of the 128-bit product, one over the other.
std::uint64_t fold(std::uint64_t a, std::uint64_t b) {
#ifdef __SIZEOF_INT128__
  return (a * b) ^ static_cast<std::uint64_t>((static_cast<__uint128_t>(a) * b) >> 64U);
#else
  constexpr std::uint64_t low = 0xFFFFFFFF;
  const std::uint64_t first = ((a >> 32U) * (b & low)) + (((a & low) * (b & low)) >> 32U);
  const std::uint64_t second = ((a & low) * (b >> 32U)) + (first & low);
  return (a * b) ^ (((a >> 32U) * (b >> 32U)) + (first >> 32U) + (second >> 32U));
#endif
}

}  // namespace

std::uint64_t combine(std::uint64_t a, std::uint64_t b) {
  const Pair& seed = seeds();
  return fold(a ^ seed[0], b ^ seed[1]);
}

std::uint64_t hash_of(std::string_view text) {
  if (text.empty()) return 0;
  const Pair& seed = seeds();
  std::uint64_t hash = fold(text.size() ^ seed[0], seed[1]);
  // A long text, such as a list of features, goes through two chains that the CPU runs at once.
  if (std::array<std::uint64_t, 4> words{}; text.size() >= 2 * sizeof words) {
    std::uint64_t other = seed[1];
    for (; text.size() >= sizeof words; text.remove_prefix(sizeof words)) {
      std::memcpy(words.data(), text.data(), sizeof words);
      hash = fold(words[0] ^ seed[0], words[1] ^ hash);
      other = fold(words[2] ^ seed[0], words[3] ^ other);
    }
    hash = fold(hash ^ seed[0], other ^ seed[1]);
  }
  for (Pair words; text.size() >= sizeof words; text.remove_prefix(sizeof words)) {
    std::memcpy(words.data(), text.data(), sizeof words);
    hash = fold(words[0] ^ seed[0], words[1] ^ hash);
  }
  Pair last{};
  text.copy(reinterpret_cast<char*>(last.data()), sizeof last);
  return combine(fold(last[0] ^ seed[0], last[1] ^ hash), 0);
}

}  // namespace hostfit::engine
