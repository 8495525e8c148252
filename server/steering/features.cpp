#include <algorithm>
#include <array>

#include "engine/exporting.hpp"
#include "steering/steering.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

/// A scheduler drops a longer list whole. Since release 8 it holds 8,191 bytes, but copies the list
/// and up to 512 bytes of the CPU's model into a buffer of that same size.
std::size_t room_for_features(int scheduler_version) {
  constexpr int first_roomy_version = 800;
  return scheduler_version >= first_roomy_version ? 7600 : 1023;
}

/// BOINC itself looks for these, anywhere in the list.
constexpr auto sought_words = std::to_array<std::string_view>({"vmx", "svm", "pni"});

}  // namespace

std::string marked_features(std::string_view features, const Marks& marks, int scheduler_version) {
  const std::string own = without_marks(features);
  const std::size_t room = room_for_features(scheduler_version);
  std::string text;
  const auto add = [&](std::string_view word, std::size_t limit) {
    if (text.size() + 1 + word.size() > limit) return;
    text.append(text.empty() ? "" : " ").append(word);
  };
  // The room that is kept for the sought words, each with its space.
  const std::size_t common_room = room - (4 * sought_words.size());
  for (const std::string& name : marks.classes) add(mark_of(name), common_room);
  for (const std::string_view word : split_words(own)) add(word, common_room);
  for (const std::string_view word : sought_words) {
    if (contains(own, word) && !contains(text, word)) add(word, room);
  }
  return text;
}

}  // namespace hostfit::server
