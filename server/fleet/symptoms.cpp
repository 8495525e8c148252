#include "fleet/symptoms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "support/text.hpp"

// Loaders, drivers and BOINC's client tell most causes only in words, so those have to be read.
namespace hostfit::server {
namespace {

constexpr std::size_t longest_subject = 100;

/// BOINC's statuses for a passed limit, our client's, a shell's for a signal, and Windows' codes.
constexpr auto telling_statuses = std::to_array<std::pair<std::uint32_t, FailureKind>>({
    {196, FailureKind::disk},
    {197, FailureKind::time},
    {198, FailureKind::memory},
    {124, FailureKind::time},
    {128 + 4, FailureKind::illegal_instruction},
    {0xC000001D, FailureKind::illegal_instruction},
    {0xC0000135, FailureKind::missing_library},
    {0xC0000138, FailureKind::missing_symbol},
    {0xC0000139, FailureKind::missing_symbol},
    {0xC0000017, FailureKind::memory},
    {0xC000012D, FailureKind::memory},
});

/// SIGABRT, SIGBUS, SIGFPE and SIGSEGV, the status of BOINC's handler for them, and Windows' codes.
constexpr auto crash_statuses = std::to_array<std::uint32_t>(
    {128 + 6, 128 + 7, 128 + 8, 128 + 11, 193, 0xC0000005, 0xC00000FD, 0xC0000374, 0xC0000409});

/// Words after which a loader names what it lacks.
constexpr auto naming_phrases = std::to_array<std::pair<std::string_view, FailureKind>>({
    {"undefined symbol: ", FailureKind::missing_symbol},
    {"Symbol not found: ", FailureKind::missing_symbol},
    {"cannot locate symbol \"", FailureKind::missing_symbol},
    {"error while loading shared libraries: ", FailureKind::missing_library},
    {"Error loading shared library ", FailureKind::missing_library},
    {"Library not loaded: ", FailureKind::missing_library},
    {": library \"", FailureKind::missing_library},
});

/// In lower case, with bars between them. The first row that has a phrase in the output counts.
/// BOINC's wrapper gives its app's status in hex.
constexpr auto telling_phrases = std::to_array<std::pair<FailureKind, std::string_view>>({
    {FailureKind::missing_symbol, ": symbol not found|0xc0000139"},
    {FailureKind::missing_library, "0xc0000135"},
    {FailureKind::no_kernel_image,
     "no kernel image|no_binary_for_gpu|nobinaryforgpu|nokernelimage|invalid device function|"
     "unable to find code object"},
    {FailureKind::old_driver,
     "driver version is insufficient|insufficientdriver|unsupported toolchain|"
     "unsupported_ptx_version|unsupportedptxversion"},
    {FailureKind::kernel_build,
     "cl_build_program_failure|cl_compile_program_failure|cl_link_program_failure|clbuildprogram|"
     "nvrtc_error_compilation|ptx jit compilation failed"},
    {FailureKind::illegal_instruction,
     "illegal instruction|sigill|got signal 4\n|0xc000001d|app exit status: 0x4\n|"
     "app exit status: 0x84\n"},
    {FailureKind::memory,
     "out of memory|bad_alloc|cannot allocate memory|memoryerror|out_of_memory|out_of_host_memory|"
     "cl_mem_object_allocation_failure|cudaerrormemoryallocation|hiperroroutofmemory|"
     "maximum memory exceeded"},
    {FailureKind::time, "time exceeded|exceeded elapsed time limit|launch timed out"},
    {FailureKind::disk, "maximum disk usage exceeded"},
    {FailureKind::crash, "got signal |segmentation|sigsegv|sigabrt|0xc0000005"},
});

/// The name that `text` starts with, without its folders.
std::string name_at(std::string_view text) {
  text = text.substr(0, text.find_first_of(" \t\r\n:,\"'"));
  text.remove_prefix(text.rfind('/') + 1);
  return std::string(text.substr(0, longest_subject));
}

/// The highest symbol version, such as GLIBC_2.34, that the loader misses. It lists them all.
std::string missed_version(std::string_view output, std::string_view prefix) {
  std::optional<Version> highest;
  for (const std::string_view line : split(output, '\n')) {
    const std::size_t at = line.find(prefix);
    if (at == std::string_view::npos) continue;
    if (!contains(line, "not found") && !contains(line, "not defined")) continue;
    highest = std::max(highest, Version::from_prefix(line.substr(at + prefix.size())));
  }
  return highest ? std::string(prefix) + to_string(*highest) : std::string();
}

std::optional<Symptom> loaders_complaint(std::string_view output) {
  for (const std::string_view prefix : name_list(glibc_symbol_prefix, "GLIBCXX_", "CXXABI_")) {
    std::string version = missed_version(output, prefix);
    if (!version.empty()) return Symptom{FailureKind::missing_symbol, std::move(version)};
  }
  for (const auto& [phrase, kind] : naming_phrases) {
    const std::size_t at = output.find(phrase);
    if (at == std::string_view::npos) continue;
    return Symptom{kind, name_at(output.substr(at + phrase.size()))};
  }
  return std::nullopt;
}

struct FailureWords {
  std::string_view title;
  std::string_view advice;
};

constexpr std::array<FailureWords, names_of(FailureKind{}).size()> failure_words{{
    {"a missing library", "Ship the library with the version, or link it statically."},
    {"a missing symbol", "Build on an older system, or link statically."},
    {"an illegal instruction", "Compile for an older CPU, and never with -march=native."},
    {"no kernel image for the card", "Compile the kernels for more generations of cards."},
    {"a driver that is too old for the build", "Build with an older toolkit."},
    {"a kernel that does not build", ""},
    {"too little memory", "If the jobs need that much, raise their rsc_memory_bound."},
    {"the time limit", "If the jobs take that long, raise their rsc_fpops_bound."},
    {"the disk limit", "If the jobs need that much, raise their rsc_disk_bound."},
    {"an invalid result", ""},
    {"a crash", ""},
    {"an error", ""},
}};

}  // namespace

Symptom symptom_of(const TrialOutcome& outcome) {
  if (outcome.invalid) return {FailureKind::invalid_result};
  const auto status = static_cast<std::uint32_t>(outcome.exit_status);
  for (const auto& [telling, kind] : telling_statuses) {
    if (status == telling) return {kind};
  }
  if (std::optional<Symptom> complaint = loaders_complaint(outcome.detail)) return *complaint;
  const std::string output = to_lower(outcome.detail) + '\n';
  const auto is_in_output = [&](std::string_view phrase) { return contains(output, phrase); };
  for (const auto& [kind, phrases] : telling_phrases) {
    if (std::ranges::any_of(split(phrases, '|'), is_in_output)) return {kind};
  }
  if (std::ranges::count(crash_statuses, status) > 0) return {FailureKind::crash};
  return {FailureKind::other, fmt::format("exit status {}", outcome.exit_status)};
}

std::string text_of(const Symptom& symptom) {
  const std::string_view title = failure_words.at(static_cast<std::size_t>(symptom.kind)).title;
  return symptom.subject.empty() ? std::string(title)
                                 : fmt::format("{} ({})", title, symptom.subject);
}

std::string_view advice_for(const Symptom& symptom) {
  return failure_words.at(static_cast<std::size_t>(symptom.kind)).advice;
}

}  // namespace hostfit::server
