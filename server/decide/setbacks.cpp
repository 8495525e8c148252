#include "decide/setbacks.hpp"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <array>
#include <chrono>
#include <cstddef>

#include "model/sources.hpp"

namespace hostfit::server {
namespace {

struct SetbackWords {
  std::string_view tag;
  std::string_view what_happened;
  std::string_view advice;
};

constexpr std::string_view ask_the_doctor =
    "`hostfit doctor` shows whether the machine is at fault, and a new driver or a mended build "
    "is tried at once";

/// In the order of `Setback`.
constexpr auto setback_words = std::to_array<SetbackWords>({
    {"keeps_failing", "it keeps failing on this host", ask_the_doctor},
    {"invalid_results", "several of its last results from this host were invalid",
     "check the machine for overclocking and overheating"},
    {"cannot_start", "this machine could not start it, which is no fault of the version",
     "see that BOINC's data folder is not full, read-only or mounted noexec, and that no virus "
     "scanner blocks its programs"},
    {"paused", "its files keep failing to download",
     "check that this machine can download from the project"},
    {"paused", "its last trials were aborted or lost", "let the next trial run to its end"},
});

const SetbackWords& words_for(Setback setback) {
  return setback_words.at(static_cast<std::size_t>(setback));
}

}  // namespace

std::string_view tag_of(Setback setback) { return words_for(setback).tag; }

Reason reason_for(const Hold& hold) {
  const SetbackWords& words = words_for(hold.setback);
  return {std::string(words.tag), std::string(words.what_happened)};
}

std::string way_out_of(const Hold& hold, const Host& host) {
  return fmt::format(
      "it is tried again after {}, or at once if you {}; {}", minute_text(hold.until),
      traits_of(host.source).is_own_client ? "run `hostfit report` with --try-again"
                                           : "remove this project in BOINC and add it again",
      words_for(hold.setback).advice);
}

std::string minute_text(UnixTime time) {
  return fmt::format("{:%Y-%m-%d %H:%M} UTC",
                     fmt::gmtime(std::chrono::system_clock::to_time_t(time)));
}

}  // namespace hostfit::server
