#include "detect/proof_cache.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "formats/json_record.hpp"
#include "hostfit/common/errors.hpp"
#include "support/files.hpp"
#include "support/json.hpp"

namespace hostfit::client {

void visit_fields(Like<KeptProof> auto& proof, auto&& field) {
  field("time", proof.time);
  field("answers", proof.answers);
  field("proved", proof.proved);
  field("state", proof.state);
  field("files", proof.inputs.files);
  field("variables", proof.inputs.variables);
  field("tries", proof.tries);
  field("fewest_rivals", proof.fewest_rivals);
  field("last_try", proof.last_try);
}

namespace {

/// Raised whenever the kernels change what they measure, or entries what they promise.
constexpr int cache_version = 2;
constexpr std::size_t max_cache_bytes = std::size_t{4} << 20U;

}  // namespace

std::string stamp_of(const std::string& file) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::file_status status = fs::status(file, ignored);
  const auto rights = static_cast<unsigned>(status.permissions());
  if (!fs::is_regular_file(status)) return fmt::format("{};", rights);
  return fmt::format("{} {} {};", rights, fs::file_size(file, ignored),
                     fs::last_write_time(file, ignored).time_since_epoch().count());
}

ProofCache::ProofCache(const std::filesystem::path& folder)
    : file_(folder.empty() ? folder : folder / "proofs.json"),
      now_(std::chrono::system_clock::to_time_t(std::chrono::system_clock::now())) {
  std::error_code ignored;
  if (std::filesystem::exists(file_, ignored)) load();
}

void ProofCache::load() {
  const auto is_recent = [&](std::int64_t time) {
    return time <= now_ && time > now_ - std::chrono::seconds(lifetime).count();
  };
  try {
    const Json json = parse_json(read_file(file_, max_cache_bytes), file_.string());
    if (json.at("version") != cache_version) return;
    for (const auto& [subject, kept] : json.at("proofs").items()) {
      KeptProof proof;
      JsonForm::read(kept, proof, {.most_entries = max_cache_bytes});
      if (is_recent(proof.time) && is_recent(proof.proved) && is_recent(proof.last_try)) {
        entries_[subject] = std::move(proof);
      }
    }
  } catch (const std::exception&) {
    entries_.clear();
  }
}

const KeptProof* ProofCache::find(const std::string& subject) const {
  const auto found = entries_.find(subject);
  return found != entries_.end() ? &found->second : nullptr;
}

void ProofCache::keep(const std::string& subject, KeptProof proof) {
  entries_[subject] = std::move(proof);
  changed_ = true;
}

void ProofCache::forget(const std::string& subject) {
  if (entries_.erase(subject) > 0) changed_ = true;
}

void ProofCache::save() const {
  if (!changed_ || file_.empty()) return;
  Json proofs = Json::object();
  for (const auto& [subject, proof] : entries_) proofs[subject] = JsonForm::write(proof);
  std::error_code ignored;
  std::filesystem::create_directories(file_.parent_path(), ignored);
  try {
    write_file(file_, to_json_indented({{"version", cache_version}, {"proofs", proofs}}),
               owner_only);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the next run proves again.
  }
}

}  // namespace hostfit::client
