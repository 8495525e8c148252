#include "detect/proof_cache.hpp"

#include <nlohmann/json.hpp>

#include "formats/opencl/answers.hpp"
#include "hostfit/common/errors.hpp"
#include "probe/protocol.hpp"
#include "support/files.hpp"
#include "support/json.hpp"

namespace hostfit::client {
namespace {

/// Raised whenever the kernels change what they measure.
constexpr int cache_version = 1;
constexpr std::size_t max_cache_bytes = std::size_t{4} << 20U;

bool is_full_success(const Answers& answers) {
  return number_in(answers, probe::key::flops) && !answers.contains(cut_short_key);
}

}  // namespace

ProofCache::ProofCache(const std::filesystem::path& folder)
    : file_(folder.empty() ? folder : folder / "proofs.json"),
      now_(std::chrono::system_clock::to_time_t(std::chrono::system_clock::now())) {}

void ProofCache::load() {
  try {
    const Json json = parse_json(read_file(file_, max_cache_bytes), file_.string());
    if (json.at("version") != cache_version) return;
    for (const auto& [subject, kept] : json.at("proofs").items()) {
      Entry entry{kept.at("time").get<std::int64_t>(), kept.at("answers").get<Answers>()};
      const bool fresh =
          entry.time <= now_ && entry.time > now_ - std::chrono::seconds(lifetime).count();
      if (fresh && is_full_success(entry.answers)) entries_[subject] = std::move(entry);
    }
  } catch (const std::exception&) {
    entries_.clear();
  }
}

Answers ProofCache::get(const std::string& subject, const std::function<Answers()>& find_out) {
  auto found = entries_.find(subject);
  if (found == entries_.end()) {
    found = entries_.emplace(subject, Entry{now_, find_out()}).first;
    changed_ = true;
  }
  return found->second.answers;
}

void ProofCache::save() const {
  if (!changed_ || file_.empty()) return;
  Json proofs = Json::object();
  for (const auto& [subject, entry] : entries_) {
    if (!is_full_success(entry.answers)) continue;
    proofs[subject] = {{"time", entry.time}, {"answers", entry.answers}};
  }
  std::error_code ignored;
  std::filesystem::create_directories(file_.parent_path(), ignored);
  try {
    write_file(file_, to_json_indented({{"version", cache_version}, {"proofs", proofs}}),
               owner_only);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the next run proves again.
  }
}

}  // namespace hostfit::client
