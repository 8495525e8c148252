#include "boinc_db/served_loading.hpp"

#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "catalog/boinc_listing.hpp"
#include "catalog/rule_files.hpp"
#include "support/json.hpp"

namespace hostfit::server {

// They are found by the types' namespace, and so cannot be private to this file.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ListedVersion, number, platform, plan_class, deprecated, beta,
                                   min_client, max_client)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ListedApp, name, friendly_name, deprecated, beta, min_version,
                                   homogeneous_app_version, versions)

namespace {

constexpr std::string_view loading_memo = "loading";
constexpr std::string_view rules_memo = "rules";

void update_memo(Store& store, std::string_view name, std::string_view text) {
  if (text != store.memo(name).value_or("")) store.save_memo(name, text);
}

std::string memo_of(const Loading& loading) {
  if (!loading.sent_by_boinc && !loading.database) return {};
  nlohmann::json memo{{"sent_by_boinc", loading.sent_by_boinc}};
  if (loading.database) memo["apps"] = loading.database->apps;
  return to_json_line(memo);
}

}  // namespace

void save_served_loading(Store& store, const Loading& loading) {
  update_memo(store, loading_memo, memo_of(loading));
}

Loading served_loading(const Store& store) {
  const std::string text = store.memo(loading_memo).value_or("");
  if (text.empty()) return {};
  try {
    const nlohmann::json memo = nlohmann::json::parse(text);
    Loading loading{.sent_by_boinc = memo.at("sent_by_boinc").get<bool>()};
    if (memo.contains("apps")) {
      loading.database = std::make_shared<const BoincListing>(
          BoincListing{memo.at("apps").get<std::vector<ListedApp>>()});
    }
    return loading;
  } catch (const nlohmann::json::exception&) {
    return {};  // It is only a copy, which the next server to start writes anew.
  }
}

void save_served_rules(Store& store, const RuleFiles& rules) {
  update_memo(store, rules_memo, encode_rule_files(rules));
}

std::shared_ptr<const RuleFiles> served_rules(const Store& store) {
  std::optional<RuleFiles> rules = decode_rule_files(store.memo(rules_memo).value_or(""));
  return rules ? std::make_shared<RuleFiles>(std::move(*rules)) : nullptr;
}

}  // namespace hostfit::server
