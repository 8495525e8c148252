#include <fmt/format.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "catalog/project_files.hpp"
#include "hostfit/plan_classes/lint.hpp"
#include "routes/page/project_view.hpp"
#include "routes/page/routes.hpp"
#include "support/encoding.hpp"

namespace hostfit::server::web {

http::Response get_project(const PageCall& call) {
  Json object = project_to_json(*call.project);
  object["has_admin_token"] = call.has_admin_token;
  return answer(object);
}

http::Response get_class_file(const PageCall& call) {
  const std::filesystem::path file = call.project->folder / class_file_name;
  Json object = Json::object();
  object["text"] =
      std::filesystem::exists(file) ? Json(read_text_file(file, max_project_file_bytes)) : Json();
  return answer(object);
}

std::string_view posted_classes(const PageCall& call) {
  if (call.request.body.size() > max_project_file_bytes) {
    throw InputError(
        {class_file_name, 0, fmt::format("is longer than {} MiB", max_project_file_bytes >> 20U)});
  }
  return call.request.body;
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
