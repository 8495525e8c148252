#include "cli/lint_builds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "binaries/known_libraries.hpp"
#include "engine/build_needs.hpp"
#include "model/platforms.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

/// The libstdc++ that the oldest common systems with a given glibc have.
Version libstdcxx_beside(const Version& glibc) {
  // CentOS 7, Ubuntu 16.04, RHEL 8, Debian 11, RHEL 9, Ubuntu 22.04 and Ubuntu 24.04.
  constexpr auto systems = std::to_array<std::pair<std::uint32_t, std::uint32_t>>(
      {{17, 19}, {23, 21}, {28, 25}, {31, 28}, {34, 29}, {36, 30}, {39, 33}});
  for (const auto& [glibc_minor, patch] : systems) {
    if (glibc <= Version::of(2, glibc_minor)) return Version::of(3, 4, patch);
  }
  return Version::of(3, 5);
}

class VersionLint {
 public:
  VersionLint(const AppVersion& version, std::vector<LocatedFinding>& all)
      : version_(version), folder_(traits_of_platform(version.platform)), all_(all) {}

  void run(Dialect dialect) {
    const binaries::Needs& needs = version_.needs;
    for (const Need& need : needs.needs) {
      if (need.certain) check(need);
    }
    for (const binaries::Remark& remark : needs.remarks) check(remark);
    for (const AppFile& file : version_.files) check_copy(file);

    const bool for_boinc = dialect == Dialect::boinc_exact;
    const auto is_unknown_code = [](const Need& need) {
      return need.kind == NeedKind::interpreter || need.kind == NeedKind::whole_file;
    };
    // Only hostfit sends a trial, so a version that offers one is not meant for BOINC's scheduler.
    const BuildKnowledge knowledge{
        .is_complete = needs.certain(NeedKind::machine) != nullptr && needs.remarks.empty() &&
                       !version_.is_wrapper && version_.waived_needs.empty() &&
                       std::ranges::none_of(needs.needs, is_unknown_code),
        .minds_systems = for_boinc || !version_.trial};
    for (LintFinding& finding : lint_class_of_build(version_.rules.get(), needs.needs, knowledge)) {
      if (for_boinc && finding.code == "class-too-loose") finding.severity = Severity::error;
      finding.plan_class = version_.plan_class;
      all_.push_back({version_.folder.string(), std::move(finding)});
    }
  }

 private:
  void add(Severity severity, std::string code, std::string message, std::string fix) {
    all_.push_back(
        {version_.folder.string(),
         {0, severity, std::move(code), version_.plan_class, std::move(message), std::move(fix)}});
  }

  void check(const Need& need) {
    if (need.file == "version.xml") return;
    switch (need.kind) {
      case NeedKind::whole_file:
        return add(Severity::error, "broken-program",
                   fmt::format("no host can run {}, for {}", need.file, need.evidence),
                   "put the program itself here, whole and unchanged");
      case NeedKind::machine:
        return check_machine(need);
      case NeedKind::glibc:
      case NeedKind::musl:
        return check_c_library(need);
      case NeedKind::library:
        return add(Severity::error, "missing-library",
                   fmt::format("{} needs {}, which is not shipped, and which many volunteers lack",
                               need.file, need.value),
                   "ship it in this folder, or link it statically");
      case NeedKind::libstdcxx:
        return check_libstdcxx(need);
      case NeedKind::interpreter:
        return check_interpreter(need);
      default:
        return;
    }
  }

  void check_machine(const Need& need) {
    PlatformFit best = PlatformFit::never;
    const std::vector<std::string_view> images = split_words(need.value);
    for (const std::string_view image : images) {
      best = std::min(best, platform_fit(image, version_.platform));
    }
    const std::string message =
        fmt::format("{} is built for {}, but its folder is for {}", need.file,
                    fmt::join(images, " and "), version_.platform);
    // A static program for Linux needs nothing of the system around the kernel.
    const bool is_static = folder_.os != Os::windows && folder_.os != Os::macos &&
                           !version_.needs.mentions(NeedKind::glibc);
    if (best == PlatformFit::never) {
      add(Severity::error, "wrong-platform", message,
          "put the right file here, or rename the folder");
    } else if (best == PlatformFit::perhaps && !is_static && folder_.os != Os::unknown &&
               folder_.cpu != CpuFamily::unknown) {
      add(Severity::warning, "wrong-platform", message,
          "it runs only on hosts that have added support for such programs");
    }
  }

  void check_c_library(const Need& need) {
    const bool is_for_musl = need.kind == NeedKind::musl;
    if (folder_.os != Os::gnu_linux || is_for_musl == version_.platform.ends_with("musl")) return;
    add(Severity::error, "wrong-platform",
        fmt::format("{} needs {}, but hosts of {} have {}", need.file, to_string(need),
                    version_.platform, is_for_musl ? "glibc" : "musl"),
        "link it statically, or rename the folder");
  }

  void check_libstdcxx(const Need& need) {
    const Need* const glibc = version_.needs.certain(NeedKind::glibc);
    if (glibc == nullptr || version_in(need) <= libstdcxx_beside(version_in(*glibc))) return;
    add(Severity::warning, "missing-library",
        fmt::format("{} needs {}, which some systems with {} lack, and no host tells its version",
                    need.file, to_string(need), to_string(*glibc)),
        "link it with -static-libstdc++, or ship libstdc++.so.6");
  }

  void check_interpreter(const Need& need) {
    if (folder_.os == Os::windows) {
      add(Severity::error, "wrong-platform",
          fmt::format("{} is a script for {}, which Windows cannot start", need.file, need.value),
          "ship a program instead");
    } else if (!contains_word("sh bash /bin/sh /bin/bash /system/bin/sh", need.value)) {
      add(Severity::warning, "missing-library",
          fmt::format("{} is a script for {}, which some volunteers lack", need.file, need.value),
          "ship the interpreter, and start it from a script for /bin/sh");
    }
  }

  /// Under a logical name, BOINC's client leaves only a line of text that points to the file.
  void check_copy(const AppFile& library) {
    if (library.copy_file || library.open_name.empty() || library.open_name == library.name) return;
    const auto links_it = [&](const binaries::Image& image) {
      return std::ranges::any_of(image.libraries, [&](const binaries::LinkedLibrary& each) {
        return equals_any_case(binaries::base_name(each.name),
                               binaries::base_name(library.open_name));
      });
    };
    const auto user = std::ranges::find_if(version_.files, [&](const AppFile& file) {
      return file.binary && std::ranges::any_of(file.binary->images, links_it);
    });
    if (user == version_.files.end()) return;
    add(Severity::warning, "missing-library",
        fmt::format("{} links {}, but under that name BOINC's client may leave only a note of "
                    "where {} is",
                    user->name, library.open_name, library.name),
        "add <copy_file/> to the library's <file> in version.xml");
  }

  void check(const binaries::Remark& remark) {
    using Kind = binaries::Remark::Kind;
    const std::string message = remark.file + " " + remark.text;
    if (remark.kind == Kind::flawed) {
      add(Severity::warning, "unreadable-program", message,
          "what cannot be read refuses no host, so give any needs in version.xml");
    } else if (remark.kind == Kind::not_a_program) {
      add(Severity::error, "broken-program", message, "no host can start it");
    } else if (remark.kind == Kind::wrong_machine) {
      add(Severity::error, "wrong-platform", message, "ship the library for the program's machine");
    }
  }

  const AppVersion& version_;
  PlatformTraits folder_;
  std::vector<LocatedFinding>& all_;
};

}  // namespace

std::vector<LocatedFinding> lint_builds(const Project& project, Dialect dialect) {
  std::vector<LocatedFinding> all;
  for (const App& app : project.apps) {
    for (const AppVersion& version : app.versions) {
      if (version.deprecated || !version.fault.empty() || version.number < app.min_version)
        continue;
      VersionLint(version, all).run(dialect);
    }
  }
  return all;
}

}  // namespace hostfit::server
