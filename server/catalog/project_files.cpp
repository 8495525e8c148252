#include "catalog/project_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "catalog/tags.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;

constexpr Vocabulary listing_tags{.repeated = "platform app",
                                  .misplaced = "beta deprecated min_version"};
constexpr Vocabulary platform_tags{.obeyed = "name",
                                   .harmless = "user_friendly_name deprecated",
                                   .misplaced = "app platform beta min_version"};
constexpr Vocabulary app_tags{
    .obeyed = "name min_version beta deprecated homogeneous_app_version",
    .harmless =
        "user_friendly_name weight homogeneous_redundancy "
        "target_nresults min_avg_pfc host_scale_check non_cpu_intensive locality_scheduling "
        "n_size_classes fraction_done_exact",
    .misplaced = "app platform min_core_version max_core_version"};
/// BOINC's programs and web pages have hundreds of settings here, and projects add their own.
constexpr Vocabulary config_tags{.obeyed = "max_ncpus prefer_primary_platform",
                                 .repeated = "config",
                                 .harmless = "long_name",
                                 .others = Vocabulary::Others::ignored};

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

void read_app(const xml::Element& element, ProjectListing& listing,
              std::vector<Diagnostic>& warnings) {
  check_children(element, app_tags, warnings);
  App app{.name = required_name(element),
          .friendly_name = text_of(element, "user_friendly_name"),
          .beta = flag_of(element, "beta"),
          .homogeneous_app_version = flag_of(element, "homogeneous_app_version")};
  if (const auto least = element.child("min_version")) app.min_version = count_of(*least);
  for (const App& earlier : listing.apps) {
    if (earlier.name != app.name) continue;
    if (earlier.beta != app.beta || earlier.min_version != app.min_version) {
      element.fail(
          fmt::format("the app {} is listed twice, with different rules", in_quotes(app.name)));
    }
  }
  if (flag_of(element, "deprecated")) listing.deprecated_apps.push_back(app.name);
  if (std::ranges::count(listing.apps, app.name, &App::name) == 0)
    listing.apps.push_back(std::move(app));
}

void read_setting(const xml::Element& element, ProjectConfig& config) {
  const std::string_view name = element.name();
  if (name == "long_name" && !element.raw().empty()) config.long_name = element.text();
  if (name == "prefer_primary_platform") config.prefer_primary_platform = element.flag();
  if (name == "max_ncpus" && count_of(element) > 0) config.max_ncpus = count_of(element);
}

void read_elements(const xml::Document& document, std::string_view root,
                   const std::function<void(const xml::Element&)>& read) {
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

/// A password may stand on a line of its own, between its tags.
bool holds_password(const std::vector<std::string_view>& lines, int line) {
  if (line < 1 || line > std::ssize(lines)) return false;
  for (int earlier = line; earlier >= 1; --earlier) {
    const std::string_view text = lines[earlier - 1];
    if (contains(text, "passwd>")) return earlier == line || !contains(text, "</");
  }
  return false;
}

}  // namespace

void for_each_element(const fs::path& file, std::string_view root,
                      const std::function<void(const xml::Element&)>& read) {
  const std::string name = file.string();
  const std::string text = read_file(file, max_project_file_bytes);
  try {
    read_elements(xml::Document(text, name), root, read);
  } catch (const InputError& error) {
    const int line = error.diagnostic().line;
    if (!holds_password(split(text, '\n'), line)) throw;
    throw InputError({name, line,
                      "this line, which holds a password, cannot be read; write each < in the "
                      "password as &lt;"});
  }
}

ProjectListing read_listing(const fs::path& file, std::vector<Diagnostic>& warnings) {
  ProjectListing listing;
  TagCheck tags(listing_tags, warnings);
  for_each_element(file, "boinc", [&](const xml::Element& element) {
    tags.check(element);
    if (element.name() == "app") read_app(element, listing, warnings);
    if (element.name() != "platform") return;
    check_children(element, platform_tags, warnings);
    listing.platforms.push_back(required_name(element));
  });
  return listing;
}

// BOINC nests the settings in <boinc><config>; a file with only one of the two is as clear.
ProjectConfig read_config(const fs::path& file, std::vector<Diagnostic>& warnings) {
  ProjectConfig config;
  TagCheck tags(config_tags, warnings);
  const auto read = [&](const xml::Element& setting) {
    tags.check(setting);
    read_setting(setting, config);
  };
  for_each_element(file, {}, [&](const xml::Element& element) {
    read(element);
    if (element.name() != "config") return;
    for (const xml::Element setting : element) read(setting);
  });
  return config;
}

bool is_there(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

bool is_leftover(std::string_view name) {
  constexpr std::string_view endings =
      "~ .bak .old .orig .rej .save .swp .tmp .part .partial .filepart .crdownload .dpkg-old "
      ".dpkg-new .dpkg-dist .rpmnew .rpmsave :zone.identifier";
  const std::string lower = to_lower(name);
  const auto ends_it = [&](std::string_view ending) { return lower.ends_with(ending); };
  return (lower.starts_with('#') && lower.ends_with('#')) ||
         contains_word("thumbs.db desktop.ini", lower) ||
         std::ranges::any_of(split_words(endings), ends_it);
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
