#include "binaries/needs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "binaries/gpu_needs.hpp"
#include "binaries/known_libraries.hpp"
#include "binaries/loaded_files.hpp"
#include "support/text.hpp"

namespace hostfit::binaries {
namespace {

/// Adds the needs of one file. None is certain unless every run loads the file.
class FileNeeds {
 public:
  FileNeeds(const LoadedFile& loaded, std::string_view platform, Needs& needs)
      : loaded_(loaded),
        binary_(*loaded.file->binary),
        needs_(needs),
        os_(traits_of_platform(platform).os) {}

  void add_all() {
    add_flaws();
    if (binary_.format == Format::script) add_interpreter();
    if (loaded_.image == nullptr || binary_.format == Format::gpu_code) return;
    const Image& image = *loaded_.image;
    os_ = traits_of_platform(image.platform).os;
    if (loaded_.is_started && loaded_.is_sure) add_machine();
    if (loaded_.is_started) add_loader(image);
    if (image.system && os_ == Os::windows) add_version(NeedKind::windows, *image.system, true);
    // macOS only warns of a library that was built for a later release.
    if (image.system && os_ == Os::macos) {
      add_version(NeedKind::macos, *image.system, loaded_.is_started);
    }
    for (const LinkedLibrary* library : loaded_.from_host) add_library(*library);
    for (const InstructionSet& set : image.instruction_sets) {
      const bool certain = set.use == InstructionSet::Use::always ||
                           (set.use == InstructionSet::Use::throughout && loaded_.is_started);
      add(NeedKind::cpu_feature, set.feature, set.evidence, certain);
    }
  }

 private:
  void add(NeedKind kind, std::string value, std::string evidence, bool certain = true) {
    needs_.add({kind, std::move(value), certain && loaded_.is_sure, loaded_.file->name,
                std::move(evidence), loaded_.image != nullptr && loaded_.image->has_own_folders});
  }

  void add_version(NeedKind kind, const LeastVersion& least, bool certain) {
    add(kind, to_string(least.version), least.because, certain);
  }

  void remark(Remark::Kind kind, std::string text) {
    needs_.remarks.push_back({kind, loaded_.file->name, std::move(text)});
  }

  void add_flaws() {
    const std::string& name = loaded_.file->name;
    if (binary_.format == Format::empty) add(NeedKind::whole_file, name, "it is empty");
    for (const Flaw& flaw : binary_.flaws) {
      // A fat file that has lost one image may still hold the one that the host takes.
      if (flaw.kind == Flaw::Kind::cut_off && loaded_.is_sure &&
          (binary_.format != Format::mach_o || binary_.images.size() <= 1)) {
        add(NeedKind::whole_file, name, "it " + flaw.text);
      } else {
        remark(Remark::Kind::flawed, flaw.text);
      }
    }
    if (!loaded_.is_sure || !binary_.flaws.empty()) return;
    if (binary_.format == Format::data) {
      remark(Remark::Kind::note,
             "is in no format that is read here, so it is taken to need nothing");
    } else if (binary_.format == Format::elf && loaded_.image != nullptr &&
               loaded_.image->role == Role::other) {
      add(NeedKind::whole_file, name, "it is an object file that was never linked, or a core dump");
    } else if (loaded_.is_started && binary_.format != Format::empty &&
               binary_.format != Format::script &&
               (loaded_.image == nullptr || loaded_.image->role != Role::program)) {
      remark(Remark::Kind::not_a_program, fmt::format("is not a program ({})", kind_of(binary_)));
    }
  }

  void add_interpreter() {
    const std::vector<std::string_view> words = split_words(binary_.interpreter);
    if (words.empty()) return;
    auto program = words.begin();
    if (base_name(*program) == "env") {
      const auto named = std::find_if(program + 1, words.end(), [](std::string_view word) {
        return !word.starts_with('-') && !contains(word, "=");
      });
      if (named != words.end()) program = named;
    }
    add(NeedKind::interpreter, std::string(*program), "its first line names it");
    if (!binary_.interpreter.ends_with('\r')) return;
    const std::string fault = "has Windows's line ends, so its first line names no program";
    // After an option, the stray byte is the interpreter's to judge, and some overlook it.
    const bool spoils_name = program + 1 == words.end() && words.size() <= 2 &&
                             binary_.interpreter.ends_with(std::string(*program) + '\r');
    if (spoils_name && loaded_.is_sure && os_ != Os::windows) {
      add(NeedKind::whole_file, loaded_.file->name, "it " + fault);
    } else {
      remark(Remark::Kind::not_a_program, fault);
    }
  }

  void add_machine() {
    std::string platforms;
    for (const Image& image : binary_.images) {
      if (!contains_word(platforms, image.platform)) {
        platforms += (platforms.empty() ? "" : " ") + image.platform;
      }
    }
    const bool all_read = binary_.format != Format::mach_o || binary_.flaws.empty();
    add(NeedKind::machine, platforms, "its header says so", all_read && !is_damaged());
  }

  [[nodiscard]] bool is_damaged() const {
    return std::ranges::find(binary_.flaws, Flaw::Kind::damaged, &Flaw::kind) !=
           binary_.flaws.end();
  }

  void add_loader(const Image& image) {
    // A loader that is named by a relative path is shipped, and brings its own C library.
    if (!image.loader.starts_with('/')) return;
    const std::string evidence = "its loader is " + image.loader;
    if (!is_usual_loader(image.loader)) {
      add(NeedKind::library, image.loader, "it is the program's loader");
    } else if (image.c_library == CLibrary::musl) {
      add(NeedKind::musl, "", evidence);
    } else if (image.c_library == CLibrary::glibc) {
      add(NeedKind::glibc, "2.0", evidence);
    }
  }

  void add_library(const LinkedLibrary& library) {
    const bool certain = !library.optional;
    const std::string links = (certain ? "it links " : "it may load ") + library.name;
    const auto asks_for = [&](const LeastVersion& least) {
      return LeastVersion{least.version,
                          fmt::format("it asks {} for {}", library.name, least.because)};
    };
    if (library.glibc) add_version(NeedKind::glibc, asks_for(*library.glibc), certain);
    if (library.libstdcxx) add_version(NeedKind::libstdcxx, asks_for(*library.libstdcxx), certain);
    switch (kind_of_library(library.name, os_)) {
      case LibraryKind::of_system:
        if (const auto windows = windows_with_library(library.name);
            windows && os_ == Os::windows) {
          add_version(NeedKind::windows, {*windows, links}, certain);
        }
        return;
      case LibraryKind::universal_runtime:
        return add(NeedKind::windows, "10.0",
                   "it links the universal C runtime, which older ones get as an update", false);
      case LibraryKind::opencl:
        return add(NeedKind::opencl, "", links, certain);
      case LibraryKind::cuda_driver:
        return add(NeedKind::cuda_driver, "", links, certain);
      case LibraryKind::other:
        return add(NeedKind::library, library.name, links + ", which is not shipped with it",
                   certain);
    }
  }

  const LoadedFile& loaded_;
  const Binary& binary_;
  Needs& needs_;
  Os os_;
};

/// The features of those functions in shipped libraries that every run of a program calls.
void add_call_needs(const LoadedFile& program, std::span<const LoadedFile> loaded, Needs& needs) {
  if (program.image == nullptr || !program.is_sure) return;
  for (const LoadedFile& library : loaded) {
    if (library.image == nullptr || !library.is_sure) continue;
    for (const std::string& function : program.image->always_calls) {
      const auto found = library.image->call_needs.find(function);
      if (found == library.image->call_needs.end()) continue;
      for (const std::string& feature : found->second) {
        needs.add({NeedKind::cpu_feature, feature, true, library.file->name,
                   fmt::format("every run of {} calls its function {}, which uses it",
                               program.file->name, function)});
      }
    }
  }
}

/// Whether `a` leaves nothing for `b` to say.
bool says_as_much(const Need& a, const Need& b) {
  if (a.kind != b.kind || (b.certain && !a.certain)) return false;
  return traits_of(a.kind).value == NeedKindTraits::Value::version ? version_in(a) >= version_in(b)
                                                                   : a.value == b.value;
}

}  // namespace

void Needs::add(Need need) {
  if (std::ranges::any_of(needs, [&](const Need& known) { return says_as_much(known, need); })) {
    return;
  }
  std::erase_if(needs, [&](const Need& known) { return says_as_much(need, known); });
  const auto order = [](const Need& each) { return std::tuple(each.kind, !each.certain); };
  const auto place = std::ranges::upper_bound(needs, order(need), {}, order);
  needs.insert(place, std::move(need));
}

const Need* Needs::certain(NeedKind kind) const {
  const auto found = std::ranges::find(needs, kind, &Need::kind);
  return found != needs.end() && found->certain ? &*found : nullptr;
}

bool Needs::mentions(NeedKind kind) const {
  return std::ranges::find(needs, kind, &Need::kind) != needs.end();
}

Needs needs_of(std::span<const ShippedFile> files, std::size_t main, std::string_view platform) {
  Needs needs;
  const std::vector<LoadedFile> loaded = loaded_files(files, main, platform, needs.remarks);
  for (const LoadedFile& each : loaded) {
    FileNeeds(each, platform, needs).add_all();
    if (each.is_started) add_call_needs(each, loaded, needs);
  }
  add_gpu_needs(loaded, needs);
  return needs;
}

}  // namespace hostfit::binaries
