#include "catalog/seal.hpp"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>
#include <tuple>

#include "catalog/file_cache.hpp"
#include "catalog/project_files.hpp"
#include "engine/internals.hpp"
#include "protocol/signatures.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;

constexpr int seal_format = 1;

std::string sha256_of_version_xml(const AppVersion& version) {
  const fs::path file = version.folder / description_file;
  return fs::is_regular_file(file) ? sha256_of_file(file) : "";
}

}  // namespace

report::Offer description_of(const AppVersion& version) {
  report::Offer offer{.app = version.app,
                      .version = version.number,
                      .platform = version.platform,
                      .plan_class = version.plan_class};
  for (const AppFile& file : version.files) {
    offer.files.push_back({.name = file.name,
                           .open_name = file.open_name,
                           .size = file.facts->stamp.size,
                           .sha256 = file.facts->sha256,
                           .main_program = file.main_program,
                           .executable = file.executable});
  }
  if (version.trial) offer.trial = {.command_line = version.trial->command_line};
  offer.cmdline_forms =
      version.rules ? command_line_forms(*version.rules) : std::vector<std::string>{""};
  return offer;
}

Seal make_seal(const AppVersion& version, const SigningKey& key) {
  Seal seal{description_of(version), sha256_of_version_xml(version)};
  report::sign_offer(key, seal.signed_offer);
  return seal;
}

std::shared_ptr<const Seal> read_seal(const fs::path& folder) {
  const fs::path file = folder / seal_file;
  if (!fs::is_regular_file(file)) return nullptr;
  const std::string text = read_file(file, report::max_reply_bytes);
  const auto unreadable = [&] {
    return InputError({file.string(), 0,
                       "its signatures are damaged, or of a later release of hostfit; run "
                       "`hostfit-server sign`"});
  };
  try {
    const Json json = parse_json(text, {});
    if (json.at("format") != seal_format) throw unreadable();
    return std::make_shared<const Seal>(Seal{report::offer_from_json(json.at("version")),
                                             json.at("version_xml_sha256").get<std::string>()});
  } catch (const InputError&) {
    throw unreadable();
  } catch (const Json::exception&) {
    throw unreadable();
  }
}

std::string seal_text(const Seal& seal) {
  Json version = report::offer_to_json(seal.signed_offer);
  for (const char* of_one_host :
       {"resource", "avg_ncpus", "gpu_usage", "gpu_ram", "mem_usage", "projected_flops",
        "peak_flops", "cmdline", "devices", "losers"}) {
    version.erase(of_one_host);
  }
  const Json json{{"format", seal_format},
                  {"version_xml_sha256", seal.version_xml_sha256},
                  {"version", std::move(version)}};
  return to_json_indented(json) + '\n';
}

bool have_same_name(const report::Offer& a, const report::Offer& b) {
  return std::tie(a.app, a.version, a.platform, a.plan_class) ==
         std::tie(b.app, b.version, b.platform, b.plan_class);
}

std::string first_changed_file(const report::Offer& before, const report::Offer& after) {
  std::map<std::string_view, std::string_view> unmatched;
  for (const report::OfferedFile& file : before.files) unmatched[file.name] = file.sha256;
  for (const report::OfferedFile& file : after.files) {
    const auto match = unmatched.find(file.name);
    if (match == unmatched.end() || match->second != file.sha256) return file.name;
    unmatched.erase(match);
  }
  return unmatched.empty() ? "" : std::string(unmatched.begin()->first);
}

bool is_as_sealed(const AppVersion& version) {
  if (!version.seal || !version.fault.empty()) return false;
  const report::Offer& sealed = version.seal->signed_offer;
  const report::Offer now = description_of(version);
  return have_same_name(now, sealed) && first_changed_file(sealed, now).empty() &&
         version.seal->version_xml_sha256 == sha256_of_version_xml(version);
}

fs::path signature_file_of(const fs::path& file) { return file.string() + ".sig"; }

std::string read_boinc_signature(const fs::path& file, std::string_view md5,
                                 const ProjectKeys& keys) {
  const fs::path beside = signature_file_of(file);
  if (!fs::is_regular_file(beside)) return {};
  const std::string text = read_text_file(beside, max_key_file_bytes);
  if (std::optional<std::string> signature = keys.boinc_public->verified(md5, text)) {
    return std::move(*signature);
  }
  for (const KeyChange& change : keys.key_changes) {
    if (change.old_key.verified(md5, text)) return {};
  }
  throw InputError({beside.string(), 0,
                    fmt::format("{} does not match its signature; if it was changed on purpose, "
                                "run `hostfit-server sign`",
                                in_quotes(file.filename().string()))});
}

}  // namespace hostfit::server
