#include "report/project_memory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/json_record.hpp"
#include "protocol/crypto.hpp"
#include "protocol/message_fields.hpp"
#include "report/os.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

namespace fs = std::filesystem;

constexpr int file_format = 1;
constexpr std::size_t max_file_bytes = std::size_t{4} << 20U;
/// Against a server that never acknowledges. The oldest go first.
constexpr std::size_t max_kept_outcomes = 32;

std::string id_of(const std::string& url) { return sha256_hex(url).substr(0, 16); }

fs::path file_of(const fs::path& state_folder, const std::string& url) {
  return state_folder / "projects" / (id_of(url) + ".json");
}

}  // namespace

struct KeptOutcome {
  std::string host_key;
  report::TrialOutcome outcome;

  bool operator==(const KeptOutcome&) const = default;
};

void visit_fields(Like<KeptOutcome> auto& kept, auto&& field) {
  field("host_key", kept.host_key);
  field("outcome", kept.outcome);
}

struct ProjectMemory::Contents {
  int format = file_format;
  std::string url;
  std::string host_key;
  std::string public_key;
  std::vector<KeptOutcome> outcomes;

  bool operator==(const Contents&) const = default;
};

void visit_fields(Like<ProjectMemory::Contents> auto& contents, auto&& field) {
  field("format", contents.format);
  field("url", contents.url);
  field("host_key", contents.host_key);
  field("public_key", contents.public_key);
  field("outcomes", contents.outcomes);
}

ProjectMemory::ProjectMemory(const fs::path& state_folder, std::string url)
    : url_(std::move(url)), file_(file_of(state_folder, url_)) {
  if (make_folder(file_.parent_path())) fs::permissions(file_.parent_path(), fs::perms::owner_all);
  change([&](Contents& contents) {
    if (contents.host_key.empty()) contents.host_key = random_hex(report::host_key_bytes);
    machine_key_ = contents.host_key;
  });
}

bool ProjectMemory::exists(const fs::path& state_folder, const std::string& url) {
  std::error_code ignored;
  return fs::exists(file_of(state_folder, url), ignored);
}

std::string ProjectMemory::id() const { return id_of(url_); }

std::string ProjectMemory::host_key(const std::string& identity) const {
  return identity.empty() ? machine_key_ : sha256_hex(machine_key_ + identity);
}

void ProjectMemory::pin_key(const std::string& public_key) {
  change([&](Contents& contents) { contents.public_key = public_key; });
}

std::string ProjectMemory::pin_first_key(const std::string& offered) {
  std::string pinned;
  change([&](Contents& contents) {
    if (contents.public_key.empty()) contents.public_key = offered;
    pinned = contents.public_key;
  });
  return pinned;
}

std::vector<report::TrialOutcome> ProjectMemory::outcomes(const std::string& host_key) const {
  // On Windows, a file cannot be opened while another hostfit replaces it.
  const FolderLock lock(file_.parent_path());
  std::vector<report::TrialOutcome> outcomes;
  for (const KeptOutcome& kept : load().outcomes) {
    if (kept.host_key == host_key) outcomes.push_back(kept.outcome);
  }
  return outcomes;
}

void ProjectMemory::keep_outcome(const std::string& host_key, const report::TrialOutcome& outcome) {
  change([&](Contents& contents) {
    std::vector<KeptOutcome>& kept = contents.outcomes;
    kept.push_back({host_key, outcome});
    if (kept.size() > max_kept_outcomes) kept.erase(kept.begin());
  });
}

void ProjectMemory::forget_outcomes(const std::string& host_key,
                                    const std::vector<std::string>& trials) {
  change([&](Contents& contents) {
    std::erase_if(contents.outcomes, [&](const KeptOutcome& kept) {
      return kept.host_key == host_key && std::ranges::count(trials, kept.outcome.trial) > 0;
    });
  });
}

// A damaged file is never replaced unasked: that would quietly unpin the project's key.
ProjectMemory::Contents ProjectMemory::load() const {
  if (!fs::exists(file_)) return {.url = url_};
  const std::string text = read_file(file_, max_file_bytes);
  const std::string_view way_out = "; restore the file, or delete it to start afresh as a new host";
  Contents contents;
  try {
    contents = read_json<Contents>(text, file_.string());
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}{}", error.what(), way_out));
  }
  if (contents.format > file_format) {
    throw InputError({file_.string(), 0, "was written by a newer hostfit; please upgrade"});
  }
  if (contents.host_key.size() != 2 * report::host_key_bytes) {
    throw InputError({file_.string(), 0, fmt::format("holds no host key{}", way_out)});
  }
  return contents;
}

void ProjectMemory::change(const std::function<void(Contents&)>& edit) {
  const FolderLock lock(file_.parent_path());
  const Contents before = load();
  Contents after = before;
  edit(after);
  if (after != before)
    write_file(file_, to_json_indented(JsonForm::write(after)) + "\n", owner_only);
}

}  // namespace hostfit::client
