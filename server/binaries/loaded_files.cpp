#include "binaries/loaded_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "binaries/known_libraries.hpp"
#include "support/text.hpp"

namespace hostfit::binaries {
namespace {

std::string_view opened_as(const ShippedFile& file) {
  return base_name(file.open_name.empty() ? file.name : file.open_name);
}

/// The image that a machine of the platform would choose.
const Image* image_for(const Binary& binary, std::string_view platform) {
  const auto best = std::ranges::min_element(binary.images, {}, [&](const Image& image) {
    return platform_fit(image.platform, platform);
  });
  return best == binary.images.end() ? nullptr : &*best;
}

bool has_guest(std::span<const ShippedFile> files, const ShippedFile& main) {
  const auto is_guests = [](const ShippedFile& file) {
    return contains_word("vbox_job.xml Dockerfile Containerfile", opened_as(file));
  };
  return std::ranges::any_of(files, is_guests) || contains(main.name, "vboxwrapper") ||
         contains(main.name, "docker_wrapper") || contains(main.name, "wsl_wrapper");
}

class Loader {
 public:
  Loader(std::span<const ShippedFile> files, std::string_view platform,
         std::vector<Remark>& remarks)
      : files_(files), platform_(platform), remarks_(remarks) {
    for (const ShippedFile& file : files) {
      by_name_.emplace(to_lower(file.name), &file);
      if (opened_as(file) != file.name) by_name_.emplace(to_lower(opened_as(file)), &file);
    }
  }

  std::vector<LoadedFile> from(const ShippedFile& main) {
    load(main, true, true);
    if (has_guest(files_, main)) {
      remarks_.push_back({Remark::Kind::note, main.name,
                          "starts a virtual machine or container, whose programs are not read"});
      return std::move(loaded_);
    }
    start_tasks();
    const Image* const program = loaded_.front().image;
    const std::string_view machine = program != nullptr ? program->platform : platform_;
    for (const ShippedFile& file : files_) {
      const Image* const image = image_for(*file.binary, machine);
      if (image != nullptr && (file.binary->format == Format::gpu_code || machine.empty() ||
                               platform_fit(image->platform, machine) == PlatformFit::native)) {
        load(file, image->role == Role::program, false);
      }
    }
    return std::move(loaded_);
  }

 private:
  /// Windows and macOS ignore the case of names.
  [[nodiscard]] std::vector<const ShippedFile*> named(std::string_view path, bool any_case) const {
    const std::string_view name = base_name(path);
    std::vector<const ShippedFile*> found;
    for (auto [each, end] = by_name_.equal_range(to_lower(name)); each != end; ++each) {
      const ShippedFile& file = *each->second;
      if (any_case || file.name == name || opened_as(file) == name) found.push_back(&file);
    }
    return found;
  }

  /// A loader passes over a library for another machine, and goes on to the host's own.
  const ShippedFile* shipped_library(std::string_view name, const LoadedFile& user) {
    const Binary& binary = *user.file->binary;
    for (const ShippedFile* file : named(name, binary.format != Format::elf)) {
      const Image* const image = image_for(*file->binary, user.image->platform);
      if (image == nullptr) return file;
      const PlatformTraits own = traits_of_platform(user.image->platform);
      const PlatformTraits other = traits_of_platform(image->platform);
      if (file->binary->format == binary.format && own.cpu == other.cpu && own.bits == other.bits) {
        return file;
      }
      remarks_.push_back(
          {Remark::Kind::wrong_machine, file->name,
           fmt::format("is for {}, so {} cannot load it", image->platform, user.file->name)});
    }
    return nullptr;
  }

  void enter(const ShippedFile& file, std::string_view platform, bool is_started, bool is_sure) {
    if (!seen_.insert(&file).second) return;
    loaded_.push_back({&file, image_for(*file.binary, platform), is_started, is_sure});
  }

  void load(const ShippedFile& file, bool is_started, bool is_sure) {
    std::size_t next = loaded_.size();
    enter(file, platform_, is_started, is_sure);
    for (; next < loaded_.size(); ++next) {
      const Image* const image = loaded_[next].image;
      if (image == nullptr) continue;
      for (const LinkedLibrary& library : image->libraries) {
        const ShippedFile* const shipped = shipped_library(library.name, loaded_[next]);
        if (shipped == nullptr) {
          loaded_[next].from_host.push_back(&library);
        } else if (!library.optional) {
          enter(*shipped, image->platform, false, is_sure);
        }
      }
    }
  }

  /// Whether a task's program may be the host's own, or come out of an archive.
  [[nodiscard]] bool may_be_elsewhere(std::string_view task) const {
    return task.starts_with('/') || contains(task, ":") ||
           std::ranges::any_of(files_, [](const ShippedFile& file) {
             return to_lower(opened_as(file)).ends_with(".zip");
           });
  }

  /// BOINC's wrapper runs each task of the file that it opens as job.xml.
  void start_tasks() {
    const std::vector<const ShippedFile*> jobs = named("job.xml", false);
    if (jobs.empty()) return;
    const ShippedFile& job = *jobs.front();
    for (const Flaw& flaw : job.binary->flaws) {
      remarks_.push_back({Remark::Kind::flawed, job.name, flaw.text});
    }
    for (const std::string& task : job.binary->tasks) {
      const std::vector<const ShippedFile*> programs =
          named(task, loaded_.front().file->binary->format != Format::elf);
      if (programs.empty() || task.starts_with('/')) {
        remarks_.push_back({may_be_elsewhere(task) ? Remark::Kind::note : Remark::Kind::flawed,
                            job.name,
                            fmt::format("runs {}, which is not among the files", in_quotes(task))});
      } else {
        load(*programs.front(), true, true);
      }
    }
  }

  std::span<const ShippedFile> files_;
  std::string_view platform_;
  std::vector<Remark>& remarks_;
  std::multimap<std::string, const ShippedFile*> by_name_;
  std::set<const ShippedFile*> seen_;
  std::vector<LoadedFile> loaded_;
};

}  // namespace

std::vector<LoadedFile> loaded_files(std::span<const ShippedFile> files, std::size_t main,
                                     std::string_view platform, std::vector<Remark>& remarks) {
  return Loader(files, platform, remarks).from(files[main]);
}

}  // namespace hostfit::binaries
