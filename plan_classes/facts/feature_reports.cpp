#include "facts/feature_reports.hpp"

#include <algorithm>
#include <array>
#include <deque>

#include "model/sources.hpp"
#include "support/text.hpp"

namespace hostfit::engine {
namespace {

constexpr double never_listed = 1e9;

struct FeatureReportRow {
  std::string_view names;
  std::string_view builds_on;
  int level;
  double windows_client;
  double linux_kernel;
  bool is_listed_by_macs;
};

// The clients' versions are from the history of BOINC's client/hostinfo_win.cpp. A Mac lists only
// what the first leaf of cpuid holds. A row builds only on an earlier one.
constexpr auto feature_report_rows = std::to_array<FeatureReportRow>({
    {"sse", "", 1, 0, 0, true},
    {"sse2", "sse", 1, 0, 0, true},
    {"pni", "sse2", 2, 61200, 0, true},
    {"cx16", "sse2", 2, 61200, 0, true},
    {"ssse3", "pni", 2, 61200, 0, true},
    {"popcnt", "pni", 2, 61200, 20632, true},
    {"sse4_1", "ssse3", 2, 61200, 20632, true},
    {"sse4_2", "sse4_1", 2, 61200, 20632, true},
    {"sse4a", "pni", 0, 61200, 20632, false},
    {"aes", "sse4_2", 0, 61200, 20632, true},
    {"pclmulqdq", "sse4_2", 0, 80000, 20632, true},
    {"movbe", "ssse3", 3, 70400, 20632, true},
    {"abm", "popcnt", 3, never_listed, 20632, false},
    {"avx", "sse4_2", 3, 70400, 20632, true},
    {"fma f16c", "avx", 3, 70400, 30000, true},
    {"rdrand", "sse4_2", 0, 70400, 30000, true},
    {"fma4 xop tbm", "avx", 0, 70400, 30000, false},
    {"bmi1", "sse4_2", 3, 70400, 30300, false},
    {"bmi2", "movbe", 3, 70400, 30300, false},
    {"avx2", "fma", 3, 70400, 30300, false},
    {"adx", "bmi2", 0, 80000, 31500, false},
    {"rdseed", "rdrand", 0, never_listed, 31500, false},
    {"sha_ni", "movbe", 0, never_listed, 40400, false},
    {"gfni", "movbe", 0, 80000, 41500, false},
    {"vaes vpclmulqdq", "avx2", 0, 80000, 41500, false},
    {"avx_vnni", "avx2", 0, never_listed, 51200, false},
    {"avx512f", "avx2", 4, 80000, 31500, false},
    {"avx512cd avx512bw avx512dq avx512vl", "avx512f", 4, 80000, 40700, false},
    {"avx512er avx512ifma avx512vbmi avx512_vbmi2 avx512_vnni avx512_bitalg avx512_vpopcntdq",
     "avx512f", 0, 80000, 41500, false},
    {"avx512_bf16 avx512_fp16 amx_tile", "avx512f", 0, never_listed, 51600, false},
});

const FeatureReport* find_among(const std::deque<FeatureReport>& reports, std::string_view name) {
  const auto found = std::ranges::find_if(
      reports, [&](const FeatureReport& report) { return report.feature.word == name; });
  return found == reports.end() ? nullptr : &*found;
}

/// Older clients keep the list in 256 or 1,024 bytes, and a later feature may have been cut off.
bool may_be_cut(std::string_view list) {
  return (list.size() >= 253 && list.size() <= 256) || (list.size() >= 1021 && list.size() <= 1024);
}

bool would_list(const Facts& facts, const FeatureReport& report) {
  const bool is_own_client = traits_of(facts.host->source).is_own_client;
  switch (facts.os) {
    case Os::windows:
      // A report that does not name its client is taken to be from the oldest still in use.
      return is_own_client || (facts.client_version.known() ? facts.client_version.value : 70400) >=
                                  report.windows_client;
    case Os::macos:
      return report.is_listed_by_macs;
    case Os::gnu_linux:
    case Os::android:
      return (is_own_client || !may_be_cut(facts.host->cpu.features)) &&
             (!facts.os_number.known() || facts.os_number.value >= report.linux_kernel);
    default:
      return false;
  }
}

}  // namespace

const FeatureReport* find_feature_report(std::string_view name) {
  static const auto reports = [] {
    std::deque<FeatureReport> all;
    for (const FeatureReportRow& row : feature_report_rows) {
      for (const std::string_view each : split_words(row.names)) {
        all.push_back({Feature::named(each, Dialect::corrected), find_among(all, row.builds_on),
                       row.level, row.windows_client, row.linux_kernel, row.is_listed_by_macs});
      }
    }
    return all;
  }();
  return find_among(reports, name);
}

bool is_known_to_lack(const Facts& facts, const FeatureReport& report) {
  if (!facts.features_known || facts.features.has(report.feature)) return false;
  // A list without these is empty, or is that of an ARM machine which translates x86 programs.
  static const std::array of_x86{Feature::named("sse2", Dialect::corrected),
                                 Feature::named("mmx", Dialect::corrected),
                                 Feature::named("fpu", Dialect::corrected)};
  if (std::ranges::none_of(of_x86, [&](const Feature& each) { return facts.features.has(each); })) {
    return false;
  }
  return would_list(facts, report) ||
         (report.builds_on != nullptr && is_known_to_lack(facts, *report.builds_on));
}

}  // namespace hostfit::engine
