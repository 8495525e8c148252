#include "binaries/x86/returns.hpp"

#include <algorithm>
#include <string_view>

#include "binaries/x86/function_flow.hpp"
#include "support/text.hpp"

namespace hostfit::binaries::x86 {
namespace {

/// The common functions of the C and C++ libraries that return, or end the run as a failure.
constexpr std::string_view returning_imports =
    "malloc calloc realloc free aligned_alloc posix_memalign _Znwm _Znam _ZdlPv _ZdlPvm _ZdaPv "
    "memcpy memmove memset memcmp strlen strcmp strncmp strcpy strncpy strchr strrchr strstr "
    "atoi atol atof strtol strtoll strtoul strtoull strtod getenv getopt getopt_long "
    "printf fprintf sprintf snprintf __printf_chk __fprintf_chk __sprintf_chk __snprintf_chk "
    "puts fputs putchar fputc fopen fclose fflush fread fwrite fgets setvbuf "
    "time clock clock_gettime gettimeofday rand srand sqrt sqrtf sin cos exp log pow "
    "abort __assert_fail __stack_chk_fail";

}  // namespace

bool Returns::comes_back(const Instruction& call, int depth) {
  if (call.slot != 0) {
    const auto import = layout_.imports.find(call.slot);
    return import != layout_.imports.end() && contains_word(returning_imports, import->second);
  }
  constexpr int deepest = 8;
  constexpr std::uint64_t most_work = 50'000;
  // A function that calls itself finds this first answer.
  const auto [answer, is_new] = known_.emplace(call.target, false);
  if (!is_new || call.target == 0 || depth > deepest || work_ > most_work) return answer->second;
  const std::uint64_t before = decoder_.calls();
  const auto calls = calls_before_return(decoder_, layout_, call.target);
  work_ += decoder_.calls() - before;
  answer->second = calls && std::ranges::all_of(*calls, [&](const Instruction& each) {
                     return comes_back(each, depth + 1);
                   });
  return answer->second;
}

}  // namespace hostfit::binaries::x86
