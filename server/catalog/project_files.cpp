#include "catalog/project_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;

std::string text_of(const xml::Element& parent, const char* name) {
  const std::optional<xml::Element> child = parent.child(name);
  return child ? child->text() : std::string();
}

bool flag_of(const xml::Element& parent, const char* name) {
  const std::optional<xml::Element> child = parent.child(name);
  return child && child->flag();
}

std::string required_name(const xml::Element& element) {
  std::string name = text_of(element, "name");
  if (name.empty()) element.fail(fmt::format("<{}> has no <name>", element.name()));
  return name;
}

std::uint32_t count_of(const xml::Element& element) {
  const std::int64_t count = element.integer();
  if (!std::in_range<std::int32_t>(count) || count < 0) {
    element.fail(fmt::format("<{}> holds {}, which is out of range", element.name(), count));
  }
  return static_cast<std::uint32_t>(count);
}

void read_app(const xml::Element& element, Listing& listing) {
  App app{.name = required_name(element),
          .friendly_name = text_of(element, "user_friendly_name"),
          .beta = flag_of(element, "beta")};
  if (const auto least = element.child("min_version")) app.min_version = count_of(*least);
  if (flag_of(element, "deprecated")) listing.deprecated_apps.push_back(app.name);
  listing.apps.push_back(std::move(app));
}

void read_setting(const xml::Element& element, Project& project) {
  const std::string_view name = element.name();
  if (name == "long_name" && !element.raw().empty()) project.name = element.text();
  if (name == "prefer_primary_platform") project.prefer_primary_platform = element.flag();
  if (name == "max_ncpus" && count_of(element) > 0) project.settings.max_ncpus = count_of(element);
}

}  // namespace

void for_each_element(const fs::path& file, std::string_view root,
                      const std::function<void(const xml::Element&)>& read) {
  const std::string name = file.string();
  const std::string text = read_file(file, max_project_file_bytes);
  const xml::Document document(text, name);
  const xml::Block top = xml::root_of(document);
  if (!root.empty() && top.name != root) {
    document.fail(top.whole, fmt::format("the root is <{}>, not <{}>", top.name, root));
  }
  for (const xml::Block& block : xml::children_of(document, top)) {
    // Real projects keep shell commands here, with any character in them.
    if (block.name == "tasks" || block.name == "daemons") continue;
    const xml::Tree tree(document, block);
    read(tree.root());
  }
}

Listing read_listing(const fs::path& file) {
  Listing listing;
  for_each_element(file, "boinc", [&](const xml::Element& element) {
    if (element.name() == "platform") listing.platforms.push_back(required_name(element));
    if (element.name() == "app") read_app(element, listing);
  });
  return listing;
}

// BOINC nests the settings in <boinc><config>; a file with only one of the two is as clear.
void read_config(const fs::path& file, Project& project) {
  for_each_element(file, {}, [&](const xml::Element& element) {
    read_setting(element, project);
    if (element.name() != "config") return;
    for (const xml::Element setting : element) read_setting(setting, project);
  });
}

std::vector<fs::directory_entry> visible_entries(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::directory_entry> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (!entry.path().filename().string().starts_with('.')) entries.push_back(entry);
  }
  if (error) throw InputError({folder.string(), 0, "cannot list: " + error.message()});
  std::ranges::sort(entries, {}, &fs::directory_entry::path);
  return entries;
}

}  // namespace hostfit::server
