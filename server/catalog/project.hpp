#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "binaries/needs.hpp"
#include "hostfit/plan_classes/engine.hpp"

namespace hostfit::server {

struct BoincListing;
struct FileFacts;
struct RuleFiles;
struct Seal;

/// BOINC's scheduler reads the first. So does hostfit, unless the project has the second.
inline constexpr std::string_view boinc_class_file = "plan_class_spec.xml";
inline constexpr std::string_view hostfit_class_file = "hostfit_classes.xml";

/// The survey's builds lie in this folder of the project, laid out like those of one app.
inline constexpr std::string_view survey_folder = "survey";
inline constexpr std::string_view survey_app_name = "hostfit_survey";

struct AppFile {
  std::string name;       ///< Unique in the project: all files share one download folder.
  std::string open_name;  ///< The name by which the app opens it, if that differs.
  std::filesystem::path path;
  std::uint64_t size = 0;
  bool main_program = false;
  bool executable = false;
  bool copy_file = false;
  std::vector<std::string> mirrors;
  std::shared_ptr<const FileFacts> facts;  ///< Null unless something needed the file's bytes.
  std::string boinc_signature;             ///< From its `.sig` file, and checked.
  std::shared_ptr<const binaries::Binary> binary;  ///< Null unless the version's needs were read.
};

/// The offer of one short run of a version.
struct Trial {
  std::string command_line;
};

struct AppVersion {
  std::string app;
  std::uint32_t number = 0;  ///< 108 for 1.08.
  std::string platform;
  std::string plan_class;
  /// Its class, with its certain needs as further conditions. Null when it has neither.
  std::shared_ptr<const PlanClass> rules;
  std::filesystem::path folder;  ///< Empty when only BOINC's database knows the version.
  std::vector<AppFile> files;
  bool beta = false;
  bool deprecated = false;
  bool is_hidden = false;  ///< It is `deprecated` only because BOINC loads a higher one instead.
  std::optional<Version> min_client;
  std::optional<Version> max_client;
  /// The share of hosts that may have it, from 0 to 100: version.xml's, or else its class's.
  std::optional<double> rollout_percent;
  bool has_own_rollout = false;  ///< Whether that figure is version.xml's.
  std::optional<Trial> trial;
  std::string api_version;
  std::string file_prefix;
  bool dont_throttle = false;
  bool needs_network = false;
  bool is_wrapper = false;
  std::vector<Need> added_needs;     ///< By version.xml,
  std::vector<Need> waived_needs;    ///< where one without a value stands for all of its kind.
  binaries::Needs needs;             ///< None under `Dialect::boinc_exact`.
  std::uint64_t download_bytes = 0;  ///< Of all its files; 0 in a tree without programs.
  /// Differs whenever the files or the trial's arguments do. A host's trials count only for the
  /// content that it ran. Empty without `Loading::content_ids`, and when there are no files to run.
  std::string content_id;
  std::shared_ptr<const Seal>
      seal;           ///< What `hostfit-server sign` left in its folder, if anything.
  std::string fault;  ///< Why it cannot be sent to anyone; empty when it can.
  /// The place in `App::versions` of the next higher version of this platform and class.
  std::optional<std::size_t> successor;
};

/// The places in `App::versions` of one platform's versions.
struct PlatformVersions {
  std::string platform;
  std::vector<std::size_t> places;
};

struct App {
  std::string name;
  std::string friendly_name;
  std::uint32_t min_version = 0;
  bool beta = false;
  /// BOINC sends all copies of a job with the version that the first had, even a retired one.
  bool homogeneous_app_version = false;
  std::vector<AppVersion> versions;  ///< The highest number first, then by folder name.
  std::vector<PlatformVersions> by_platform;
  std::vector<AppVersion> waiting;  ///< Left out of `versions`, since they may still be arriving.
};

/// A project folder, as read at one moment.
struct Project {
  std::filesystem::path folder;
  std::string name;  ///< `long_name` in config.xml, else the folder's name.
  Dialect dialect = Dialect::corrected;
  Settings settings;
  bool prefer_primary_platform = false;
  ClassSet classes;
  /// Where the classes are read from, whether or not the file is there.
  std::filesystem::path class_file;
  std::shared_ptr<const RuleFiles> rule_files;  ///< What the above was made from.
  /// The text of plan_class_spec.xml, which BOINC's scheduler reads. Empty when it cannot be read.
  std::optional<std::string> boinc_classes;
  std::shared_ptr<const BoincListing> database;  ///< As in `Loading`.
  std::vector<App> apps;                         ///< By name.
  std::optional<App> survey;  ///< hostfit's client as a job, if the project offers it.
  /// Faulty classes, and versions that cannot be sent. Each costs only itself.
  std::vector<Diagnostic> faults;
  std::vector<Diagnostic> warnings;  ///< Folders that were passed over, and likely mistakes.
  /// No version has any of its files, and all are judged as if they had. `serve` would send none.
  bool lacks_programs = false;
};

struct Loading {
  /// As `serve` does, withhold every version of a tree without programs.
  bool strict = false;
  /// Fill in `AppVersion::content_id`, which takes reading every file. Only stored trials need it.
  bool content_ids = false;
  /// BOINC's server signs and sends its own copies of the apps' files, so a version here may lack
  /// files or signatures.
  bool sent_by_boinc = false;
  std::shared_ptr<const BoincListing> database;
};

/// Throws `InputError` when the folder is no project, or a file that all of it depends on is bad.
Project load_project(const std::filesystem::path& folder, Dialect dialect, Loading loading = {});

/// Throws `InputError`, which lists the apps, when there is none of that name.
const App& find_app(const Project& project, std::string_view name);

/// The platforms for which there is a version that can be sent.
std::vector<std::string> offered_platforms(const Project& project);

/// "1.08" for 108.
std::string version_text(std::uint32_t number);
/// "1.08 x86_64-pc-linux-gnu (opencl_nvidia)".
std::string label_of(std::uint32_t number, std::string_view platform, std::string_view plan_class);
std::string label_of(const AppVersion& version);

}  // namespace hostfit::server
