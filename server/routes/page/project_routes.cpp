#include <fmt/format.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <vector>

#include "catalog/project_files.hpp"
#include "catalog/rules.hpp"
#include "fleet/diff.hpp"
#include "hostfit/plan_classes/lint.hpp"
#include "protocol/crypto.hpp"
#include "routes/page/host_view.hpp"
#include "routes/page/project_view.hpp"
#include "routes/page/routes.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::server::web {
namespace {

std::string class_file_name(const Project& project) {
  return project.class_file.filename().string();
}

}  // namespace

http::Response get_project(const PageCall& call) {
  Json object = project_to_json(*call.project, call.experience);
  object["is_gateway"] = call.gateway != nullptr;
  object["has_admin_token"] = call.has_admin_token;
  return answer(object);
}

http::Response get_class_file(const PageCall& call) {
  const std::filesystem::path& file = call.project->class_file;
  Json object = Json::object();
  object["name"] = file.filename().string();
  object["text"] = nullptr;
  object["hex"] = nullptr;
  if (!std::filesystem::exists(file)) return answer(object);
  // The editor keeps the very bytes of each line that is not edited.
  const std::string bytes = read_file(file, max_project_file_bytes);
  const std::vector<unsigned char> octets(bytes.begin(), bytes.end());
  object["hex"] = fmt::format("{:02x}", fmt::join(octets, ""));
  object["text"] = DecodedText(bytes, file.filename().string()).view();
  return answer(object);
}

std::string_view posted_classes(const PageCall& call) {
  if (call.request.body.size() > max_project_file_bytes) {
    throw InputError({class_file_name(*call.project), 0,
                      fmt::format("is longer than {} MiB", max_project_file_bytes >> 20U)});
  }
  return call.request.body;
}

Draft::Draft(const PageCall& call) : project_(call.project), text_(posted_classes(call)) {
  const std::string_view compare = call.request.parameter("compare").value_or("versions");
  if (compare != "versions" && compare != "classes") {
    throw InputError(
        fmt::format("compare must be versions or classes, not {}", in_quotes(compare)));
  }
  basis_ = compare == "classes" ? Basis::classes : Basis::versions;
}

Project Draft::drafted() const {
  return with_classes(served(), ClassSet::read(text_, class_file_name(served()), served().dialect));
}

std::string Draft::key() const {
  return fmt::format("{} {}", names_of(basis_).at(static_cast<std::size_t>(basis_)),
                     sha256_hex(text_));
}

const AppVersion& version_at(const Project& project, std::string_view path) {
  for (const App& app : project.apps) {
    for (const AppVersion& version : app.versions) {
      if (path_of({app.name, version.number, version.platform, version.plan_class}) == path) {
        return version;
      }
    }
  }
  throw InputError(fmt::format("the project has no version {}", in_quotes(path)));
}

http::Response post_lint(const PageCall& call) {
  Json object = Json::object();
  Json& findings = object["findings"] = Json::array();
  for (const LintFinding& finding : lint_classes(posted_classes(call))) {
    Json& item = findings.emplace_back();
    item["line"] = finding.line;
    item["severity"] = to_string(finding.severity);
    item["code"] = finding.code;
    item["message"] = finding.message;
    item["fix"] = finding.fix;
  }
  return answer(object);
}

}  // namespace hostfit::server::web
