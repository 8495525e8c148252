// What an admin must know on every page, and the one thing that the page can change.
#include <fmt/format.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "decide/answer_json.hpp"
#include "releases/experience.hpp"
#include "routes/gateway/gateway.hpp"
#include "routes/live_project.hpp"
#include "routes/page/host_view.hpp"
#include "routes/page/routes.hpp"
#include "store/store.hpp"

namespace hostfit::server::web {
namespace {

Json halts_to_json(const Project& project, const Experience& experience) {
  Json halts = Json::array();
  for (const AppVersion* version : halted_versions(project, experience)) {
    const HaltRecord& halt = *experience.last_halt_of(*version);
    Json& item = halts.emplace_back();
    add_version_keys(item, halt.version);
    item["since"] = halt.since.time_since_epoch().count();
    item["reason"] = halt.reason;
  }
  return halts;
}

/// So that a command which the page prints works in any folder.
std::string whole_location(const std::string& location) {
  std::error_code error;
  const std::filesystem::path path = std::filesystem::canonical(location, error);
  return error ? location : path.string();
}

}  // namespace

http::Response get_gateway(const PageCall& call) {
  return answer(call.gateway != nullptr ? gateway::details_of(call.gateway->status()) : Json());
}

http::Response get_status(const PageCall& call) {
  const LiveProject::Status live =
      call.live != nullptr ? call.live->status() : LiveProject::Status{};
  Json object = Json::object();
  object["folder"] = whole_location(call.project->folder.string());
  object["store"] = whole_location(call.store.name());
  // A gateway takes in new versions even while it refuses an edit.
  object["reloads"] = live.reloads + live.refused_reloads;
  object["refused_edit"] = live.refusal;
  object["waiting_versions"] = live.waiting_versions;
  object["boinc_db_failing"] = live.database == DatabaseState::failing;
  object["gateway"] =
      call.gateway != nullptr ? gateway::details_of(call.gateway->status()) : Json();
  try {
    object["hosts"] = call.store.state().hosts;
    object["halts"] = halts_to_json(*call.project, Experience(call.store.halts(), {}));
  } catch (const ServiceError&) {
    // The rest is most needed when something is down.
    object["hosts"] = nullptr;
    object["halts"] = Json::array();
  }
  return answer(object);
}

http::Response post_resume(const PageCall& call) {
  const std::string_view path = call.request.parameter("version").value_or("");
  const AppVersion& version = version_at(*call.project, path);
  const auto is_meant = [&](const AppVersion& halted) { return &halted == &version; };
  if (resume_versions(call.store, *call.project, is_meant).empty()) {
    throw InputError(fmt::format("{} is not halted", path));
  }
  return answer(Json::object());
}

}  // namespace hostfit::server::web
