#include "binaries/emulation.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <span>
#include <system_error>
#include <thread>

#include "hostfit/common/errors.hpp"
#include "model/platforms.hpp"
#include "support/text.hpp"

namespace hostfit::binaries {
namespace {

namespace fs = std::filesystem;

struct EmulatedCpu {
  std::string_view title;
  std::string_view model;  ///< For qemu's -cpu.
  std::string_view adds;   ///< The features that the next row lacks.
  unsigned bits = 64;      ///< The widest program that it runs.
};

// Newest first. qemu has no AVX-512.
constexpr auto emulated_cpus = std::to_array<EmulatedCpu>({
    {"qemu's newest CPU", "max", "adx rdseed sha_ni vaes sse4a"},
    {"Haswell (2013)", "Haswell", "avx2 fma bmi1 bmi2 movbe f16c rdrand"},
    {"Sandy Bridge (2011)", "SandyBridge", "avx aes pclmulqdq"},
    {"Nehalem (2008)", "Nehalem", "sse4_2 sse4_1 popcnt"},
    {"Core 2 (2006)", "core2duo", "ssse3 pni cx16"},
    {"the first x86-64 CPUs (2003)", "qemu64,-pni,-cx16,-lahf-lm", "sse2"},
    {"Pentium III (1999)", "pentium3", "sse", 32},
    {"Pentium II (1997)", "pentium2", "", 32},
});

struct RunEnding {
  enum class Kind : std::uint8_t { ran, illegal_instruction, failed, timed_out };

  Kind kind;
  std::string text;
};

RunEnding ending_of(int status) {
  if (WIFSIGNALED(status)) {
    if (WTERMSIG(status) == SIGILL) {
      return {RunEnding::Kind::illegal_instruction, "met an illegal instruction"};
    }
    return {RunEnding::Kind::failed, fmt::format("was ended by signal {}", WTERMSIG(status))};
  }
  if (WEXITSTATUS(status) == 0) return {RunEnding::Kind::ran, "ran"};
  return {RunEnding::Kind::failed, fmt::format("exited with status {}", WEXITSTATUS(status))};
}

std::string find_emulator(std::string_view name) {
  const char* const folders = std::getenv("PATH");
  for (const std::string_view folder : split(folders != nullptr ? folders : "/usr/bin", ':')) {
    const fs::path path = fs::absolute(fs::path(folder) / name);
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  throw InputError(fmt::format("--try needs {}, which Debian's package qemu-user has", name));
}

/// Copies of the files, in a folder that is removed with the object.
class TrialFolder {
 public:
  TrialFolder() : path_(fs::temp_directory_path() / "hostfit-try-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) {
      throw InputError({path_, 0, "cannot make it: " + std::generic_category().message(errno)});
    }
  }
  TrialFolder(const TrialFolder&) = delete;
  TrialFolder& operator=(const TrialFolder&) = delete;
  ~TrialFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::string& path() const { return path_; }

  void add(const TrialRun::File& file) const {
    const fs::path copy = fs::path(path_) / file.name;
    fs::create_directories(copy.parent_path());
    fs::copy_file(file.path, copy, fs::copy_options::skip_existing);
    fs::permissions(copy, fs::perms::owner_all);
  }

 private:
  std::string path_;
};

/// The program gets none of our environment, and dies with us.
[[noreturn]] void become(const std::vector<char*>& command, const std::string& folder) {
  const rlimit no_core{0, 0};
  const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  const std::array<char*, 1> environment{nullptr};
  if (setsid() >= 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && chdir(folder.c_str()) == 0 &&
      setrlimit(RLIMIT_CORE, &no_core) == 0) {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing, stream);
    execve(command.front(), command.data(), environment.data());
  }
  _exit(126);
}

RunEnding wait_for(pid_t child, std::chrono::seconds time_limit) {
  const auto deadline = std::chrono::steady_clock::now() + time_limit;
  siginfo_t ended{};
  // It is not reaped yet, so that the id of its group still names what it started.
  while (waitid(P_PID, static_cast<id_t>(child), &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         ended.si_pid == 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  kill(-child, SIGKILL);
  kill(child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  if (ended.si_pid != 0) return ending_of(status);
  return {RunEnding::Kind::timed_out, fmt::format("had not ended after {} s", time_limit.count())};
}

class Emulator {
 public:
  Emulator(const TrialRun& trial, const Needs& needs, unsigned bits)
      : trial_(trial),
        needs_(needs),
        bits_(bits),
        qemu_(find_emulator(bits == 64 ? "qemu-x86_64" : "qemu-i386")) {}

  Emulated settle() {
    const auto* passed = emulated_cpus.begin();
    const RunEnding::Kind on_newest = run(passed->title, passed->model);
    if (on_newest != RunEnding::Kind::ran) return failed_on_newest(on_newest);
    // Nothing is known of what else the newest CPU lacks.
    disprove([](std::string_view feature) { return feature.starts_with("avx512"); });
    for (const auto* cpu = passed + 1; cpu != emulated_cpus.end() && cpu->bits >= bits_; ++cpu) {
      const RunEnding::Kind ending = run(cpu->title, cpu->model);
      if (ending == RunEnding::Kind::timed_out) return doubting("a run took too long");
      if (ending != RunEnding::Kind::ran) return narrow_down(*passed);
      passed = cpu;
      disprove([&](std::string_view feature) {
        return std::ranges::none_of(std::span(cpu, emulated_cpus.end()), [&](const auto& older) {
          return contains_word(older.adds, feature);
        });
      });
    }
    return std::move(result_);
  }

 private:
  RunEnding::Kind run(std::string_view title, std::string_view model) {
    const TrialFolder folder;
    for (const TrialRun::File& file : trial_.files) folder.add(file);
    std::vector<std::string> words{qemu_,
                                   "-cpu",
                                   std::string(model),
                                   "-E",
                                   "LD_LIBRARY_PATH=" + folder.path(),
                                   "./" + trial_.files[trial_.main].name};
    words.insert(words.end(), trial_.arguments.begin(), trial_.arguments.end());
    std::vector<char*> command(words.size() + 1);
    std::ranges::transform(words, command.begin(), [](std::string& word) { return word.data(); });
    const pid_t child = fork();
    if (child < 0)
      throw ServiceError("cannot start qemu: " + std::generic_category().message(errno));
    if (child == 0) become(command, folder.path());
    RunEnding ending = wait_for(child, trial_.time_limit);
    result_.runs.push_back({std::string(title), std::move(ending.text)});
    return ending.kind;
  }

  [[nodiscard]] bool is_in_files(std::string_view feature) const {
    return std::ranges::any_of(needs_.needs, [&](const Need& need) {
      return need.kind == NeedKind::cpu_feature && need.value == feature;
    });
  }

  /// Notes the certain needs among the features that a successful run went without.
  void disprove(const auto& was_missing) {
    for (const Need& need : needs_.needs) {
      if (need.kind == NeedKind::cpu_feature && need.certain && need.file != "version.xml" &&
          was_missing(need.value) && std::ranges::count(result_.disproved, need.value) == 0) {
        result_.disproved.push_back(need.value);
      }
    }
  }

  Emulated doubting(std::string doubt) {
    result_.doubt = std::move(doubt);
    result_.features.clear();
    return std::move(result_);
  }

  Emulated failed_on_newest(RunEnding::Kind ending) {
    if (ending == RunEnding::Kind::illegal_instruction) {
      return doubting("it uses instructions that qemu lacks, such as those of AVX-512");
    }
    return doubting("it must exit with status 0, in time, on the newest CPU");
  }

  /// Takes from the oldest CPU that ran the program each feature that the next older one lacks.
  Emulated narrow_down(const EmulatedCpu& cpu) {
    for (const std::string_view feature : split_words(cpu.adds)) {
      if (!is_in_files(feature)) continue;
      std::string flag(feature);
      std::ranges::replace(flag, '_', flag.starts_with("sse4") ? '.' : '-');
      if (run(fmt::format("{} without {}", cpu.title, feature),
              fmt::format("{},-{}", cpu.model, flag)) != RunEnding::Kind::ran) {
        result_.features.emplace_back(feature);
      } else {
        disprove([&](std::string_view each) { return each == feature; });
      }
    }
    // A program that fails at random, or slowly, would seem to need whatever was missing.
    if (run(cpu.title, cpu.model) != RunEnding::Kind::ran) return doubting("its runs differ");
    if (result_.features.empty()) return doubting("no one feature makes the difference");
    return std::move(result_);
  }

  const TrialRun& trial_;
  const Needs& needs_;
  unsigned bits_;
  std::string qemu_;
  Emulated result_;
};

}  // namespace

Emulated try_on_older_cpus(const TrialRun& trial, const Needs& needs) {
  // qemu does not follow a program into another that it starts.
  const bool starts_others = std::ranges::any_of(
      trial.files, [](const TrialRun::File& file) { return file.name == "job.xml"; });
  const Need* const machine = needs.certain(NeedKind::machine);
  const PlatformTraits traits = traits_of_platform(machine != nullptr ? machine->value : "");
  if (traits.os != Os::gnu_linux || traits.cpu != CpuFamily::x86 || starts_others ||
      needs.mentions(NeedKind::interpreter) || needs.mentions(NeedKind::whole_file)) {
    return {.doubt =
                "only a whole x86 program for Linux can be tried, without a wrapper or script"};
  }
  return Emulator(trial, needs, traits.bits).settle();
}

}  // namespace hostfit::binaries
