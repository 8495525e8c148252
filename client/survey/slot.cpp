#include "survey/slot.hpp"

#include <filesystem>
#include <string_view>
#include <utility>

#include "formats/xml/gate.hpp"
#include "hostfit/common/errors.hpp"
#include "hostfit/common/host_io.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

constexpr const char* init_data_file = "init_data.xml";

/// The value of the last element of that name, because the client writes its own tags after the
/// project's preferences. Those need not be well-formed.
std::string last_value_named(std::string_view text, std::string_view name) {
  std::string_view last;
  const char* start = nullptr;
  xml::Scanner scanner(text);
  while (const std::optional<xml::Tag> tag = scanner.next()) {
    if (tag->name != name) continue;
    if (tag->kind == xml::Tag::Kind::close && start != nullptr) last = {start, tag->whole.begin()};
    start = tag->kind == xml::Tag::Kind::open ? scanner.rest().data() : nullptr;
  }
  return xml::value_of(last);
}

/// BOINC writes -1 for "none".
std::uint32_t card_number_in(std::string_view text, std::string_view name) {
  const std::int64_t number = parse_integer(last_value_named(text, name)).value_or(0);
  return std::in_range<std::uint32_t>(number) ? static_cast<std::uint32_t>(number) : 0;
}

/// The client names a project's account file after its folder. The file may be closed to jobs.
std::string url_of_project_in(const std::string& folder) {
  const std::string name = folder.substr(folder.find_last_of("/\\") + 1);
  try {
    return last_value_named(read_file("../../account_" + name + ".xml", max_host_bytes),
                            "master_url");
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace

bool is_in_slot() { return std::filesystem::exists(init_data_file); }

JobSlot read_slot() {
  const std::string text = read_file(init_data_file, max_host_bytes);
  JobSlot slot{.project_url = url_of_project_in(last_value_named(text, "project_dir"))};
  if (std::string type = last_value_named(text, "gpu_type"); !type.empty()) {
    slot.card = {std::move(type), card_number_in(text, "gpu_device_num"),
                 card_number_in(text, "gpu_opencl_dev_index")};
  }
  return slot;
}

}  // namespace hostfit::client
