#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "detect/raw_machine.hpp"
#include "detect/surroundings.hpp"

namespace hostfit::client {

/// A proof that succeeded, with its speeds. Times are in seconds since 1970.
struct KeptProof {
  Answers answers;
  std::int64_t time = 0;  ///< When the speeds were measured.

  std::int64_t proved = 0;  ///< When the device was last seen to work.
  ProofInputs inputs;
  std::string state;  ///< A digest of the inputs and the surroundings at that time.

  // For speeds that are only lower bounds.
  std::uint32_t tries = 0;
  std::uint32_t fewest_rivals = 0;
  std::int64_t last_try = 0;
};

/// Changes when the file is replaced, removed or locked. Folders change all the time.
std::string stamp_of(const std::string& file);

/// Proofs from earlier runs, by what they are about. A cache that cannot be read or written is no
/// error.
class ProofCache {
 public:
  static constexpr std::chrono::days lifetime{30};

  /// An empty `folder` keeps nothing.
  explicit ProofCache(const std::filesystem::path& folder);

  [[nodiscard]] std::int64_t now() const { return now_; }

  /// Null when there is none.
  [[nodiscard]] const KeptProof* find(const std::string& subject) const;
  void keep(const std::string& subject, KeptProof proof);
  void forget(const std::string& subject);
  void save() const;

 private:
  void load();

  std::filesystem::path file_;
  std::int64_t now_;
  std::map<std::string, KeptProof> entries_;
  bool changed_ = false;
};

}  // namespace hostfit::client
