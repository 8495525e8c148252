#include "survey/install.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string_view>
#include <system_error>

#include "binaries/needs.hpp"
#include "catalog/download.hpp"
#include "catalog/project.hpp"
#include "formats/survey_report.hpp"
#include "model/platforms.hpp"
#include "protocol/crypto.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;

constexpr std::uint32_t first_survey_version = 100;

/// Clients keep files by name, so each name holds a digest of the file.
struct SurveyFile {
  std::string name;
  std::string_view bytes;
  std::string tags;  ///< For version.xml.
  fs::perms permissions = world_executable;
};

struct CheckedClient {
  std::string platform;
  std::vector<SurveyFile> files;
  std::vector<std::string> libraries;  ///< Those that a volunteer's machine may lack.
};

binaries::Needs needs_of_program(const ClientFiles& client, const std::string& name,
                                 std::string_view bytes) {
  const auto binary = std::make_shared<const binaries::Binary>(
      binaries::read_binary(Download::of_bytes(bytes).held->get()));
  if (binary->images.size() != 1 || binary->images.front().role != binaries::Role::program ||
      !binary->flaws.empty()) {
    throw InputError({client.origin, 0, fmt::format("its {} is not a whole program", name)});
  }
  const std::vector<binaries::ShippedFile> files{{name, "", binary}};
  return binaries::needs_of(files, 0, "");
}

std::string platform_in(const binaries::Needs& needs) {
  const Need* const machine = needs.certain(NeedKind::machine);
  return machine != nullptr ? machine->value : "";
}

CheckedClient check_client(const ClientFiles& client) {
  const binaries::Needs program = needs_of_program(client, "hostfit", client.program);
  const binaries::Needs probe = needs_of_program(client, "hostfit-probe", client.probe);
  CheckedClient checked{.platform = platform_in(program)};
  const Os os = traits_of_platform(checked.platform).os;
  if (platform_in(probe) != checked.platform || (os != Os::gnu_linux && os != Os::windows)) {
    throw InputError({client.origin, 0, "its programs are not both for Linux or for Windows"});
  }
  if (!contains(client.program, survey_mark)) {
    throw InputError({client.origin, 0, "holds a client of a release that has no survey"});
  }
  for (const binaries::Needs* needs : {&program, &probe}) {
    for (const Need& need : needs->needs) {
      if (need.kind == NeedKind::library && need.certain) checked.libraries.push_back(need.value);
    }
  }
  const std::string_view ending = os == Os::windows ? ".exe" : "";
  const auto named = [](std::string_view stem, std::string_view bytes, std::string_view end) {
    return fmt::format("hostfit_survey_{}{:.12}{}", stem, sha256_hex(bytes), end);
  };
  checked.files = {
      {named("", client.program, ending), client.program, "<main_program/>"},
      {named("probe_", client.probe, ending), client.probe,
       fmt::format("<logical_name>hostfit-probe{}</logical_name><copy_file/>", ending)}};
  if (!client.licenses.empty()) {
    checked.files.push_back(
        {named("licenses_", client.licenses, ".txt"), client.licenses, "", world_readable});
  }
  return checked;
}

void write_build(const fs::path& folder, const CheckedClient& client) {
  fs::create_directories(folder);
  std::string description = "<version>\n";
  for (const SurveyFile& file : client.files) {
    write_file(folder / file.name, file.bytes, file.permissions);
    description +=
        fmt::format("  <file><physical_name>{}</physical_name>{}</file>\n", file.name, file.tags);
  }
  write_file(folder / "version.xml", description + "</version>\n");
}

bool is_build_of(const AppVersion& version, const CheckedClient& client) {
  return std::ranges::all_of(client.files, [&](const SurveyFile& file) {
    const fs::path path = version.folder / file.name;
    std::error_code absent;
    return fs::file_size(path, absent) == file.bytes.size() &&
           read_file(path, file.bytes.size()) == file.bytes;
  });
}

SurveyBuild place_build(const Project& project, const CheckedClient& client) {
  std::vector<const AppVersion*> former;
  if (project.survey) {
    for (const AppVersion& version : project.survey->versions) {
      if (version.platform == client.platform) former.push_back(&version);
    }
  }
  if (!former.empty() && is_build_of(*former.front(), client)) {
    return {client.platform, former.front()->folder, false};
  }
  const std::uint32_t number = former.empty() ? first_survey_version : former.front()->number + 1;
  const fs::path folder = project.folder / survey_folder / version_text(number) / client.platform;

  // A running server takes a folder that is moved into place as whole.
  const fs::path staging = project.folder / ".survey.new";
  fs::remove_all(staging);
  fs::path outermost = folder;
  while (!fs::exists(outermost.parent_path())) outermost = outermost.parent_path();
  write_build((staging / folder.lexically_relative(outermost)).lexically_normal(), client);
  fs::rename(staging, outermost);
  for (const AppVersion* version : former) {
    fs::remove_all(version->folder);
    std::error_code holds_others;
    fs::remove(version->folder.parent_path(), holds_others);
  }
  return {client.platform, folder};
}

}  // namespace

SurveyInstall install_survey(const fs::path& project, const std::vector<ClientFiles>& clients) {
  const Project loaded = load_project(project, Dialect::corrected);
  SurveyInstall install;
  std::vector<CheckedClient> checked;
  std::set<std::string> platforms;
  for (const ClientFiles& client : clients) {
    const CheckedClient& each = checked.emplace_back(check_client(client));
    if (!platforms.insert(each.platform).second) {
      throw InputError({client.origin, 0, "is a second client for " + each.platform});
    }
    const std::set<std::string> libraries(each.libraries.begin(), each.libraries.end());
    if (libraries.empty()) continue;
    install.warnings.push_back(fmt::format(
        "the client in {} needs {}, so its survey fails on machines without them; for volunteers, "
        "add the portable client's archive",
        client.origin, fmt::join(libraries, ", ")));
  }
  try {
    for (const CheckedClient& each : checked) install.builds.push_back(place_build(loaded, each));
  } catch (const fs::filesystem_error& error) {
    throw InputError({error.path1().string(), 0, "cannot be written: " + error.code().message()});
  }
  return install;
}

}  // namespace hostfit::server
