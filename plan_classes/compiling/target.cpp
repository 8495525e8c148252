#include <fmt/core.h>

#include <algorithm>

#include "compiling/compile.hpp"
#include "support/text.hpp"

// Which device a class is for, and so which of its tags count.
namespace hostfit::engine {
namespace {

using Kind = Target::Kind;

/// hostfit's own OpenCL tags need no `<opencl/>` beside them.
bool implies_opencl(const Setting& setting) {
  return (setting.tag->origin == Origin::hostfit && setting.tag->needs.text == tags::opencl) ||
         std::ranges::any_of(setting.members, implies_opencl);
}

Vendor vendor_named(std::string_view type, bool has_regex, Dialect dialect) {
  if (type == "amd" || type == "ati") return Vendor::amd;
  if (type == "nvidia") return Vendor::nvidia;
  if (type.starts_with("intel")) return Vendor::intel;
  const bool apple_gpu = type == apple_resource && !has_regex && dialect == Dialect::corrected;
  return type == "apple" || apple_gpu ? Vendor::apple : Vendor::other;
}

std::string_view reported_resource(const Target& target, std::string_view type, Dialect dialect) {
  if (!target.is_gpu()) return cpu_resource;
  const bool exact = dialect == Dialect::boinc_exact;
  if (target.kind == Kind::vendor) {
    return exact && target.vendor == Vendor::apple ? cpu_resource
                                                   : find_resource(target.vendor)->name;
  }
  if (type.starts_with(apple_resource)) return apple_resource;
  if (exact) return cpu_resource;
  const auto* const known = std::ranges::find(known_resources, type, &KnownResource::boinc_type);
  return target.kind == Kind::type_regex || known == known_resources.end() ? "" : known->name;
}

std::string_view outside_scope(Scope scope, const Target& target) {
  switch (scope) {
    case Scope::any:
      break;
    case Scope::cpu:
      return target.is_gpu() ? "a GPU class" : "";
    case Scope::gpu:
      return target.is_gpu() ? "" : "a class without <gpu_type>";
    case Scope::gpu_or_opencl:
      return target.kind == Kind::cpu ? "a class with neither <gpu_type> nor <opencl/>" : "";
    case Scope::nvidia:
      return target.is_for(Vendor::nvidia) ? "" : "a class whose <gpu_type> is not nvidia";
    case Scope::amd:
      return target.is_for(Vendor::amd) ? "" : "a class whose <gpu_type> is not amd";
    case Scope::apple:
      return target.is_for(Vendor::apple) ? "" : "a class whose <gpu_type> is not apple";
  }
  return {};
}

}  // namespace

bool says_something(const Setting& setting) {
  switch (setting.tag->type) {
    case Type::flag:
    case Type::integer:
    case Type::real:
      return setting.number != 0;
    case Type::text:
      return !setting.text.empty();
    default:
      return true;
  }
}

SettingList::SettingList(const std::vector<Setting>& settings) {
  for (const Setting& setting : settings) {
    const auto earlier =
        setting.tag->repeats ? all_.end() : std::ranges::find(all_, setting.tag, &Setting::tag);
    if (earlier == all_.end()) {
      all_.push_back(&setting);
    } else {
      *earlier = &setting;
    }
  }
}

const Setting* SettingList::find(TagName name) const {
  const auto found = std::ranges::find(all_, &tag_named(name), &Setting::tag);
  return found == all_.end() ? nullptr : *found;
}

bool SettingList::has(TagName name) const {
  const Setting* const setting = find(name);
  return setting != nullptr && says_something(*setting);
}

double SettingList::number(TagName name, double otherwise) const {
  const Setting* const setting = find(name);
  return setting != nullptr ? setting->number : otherwise;
}

std::string SettingList::text(TagName name) const {
  const Setting* const setting = find(name);
  return setting != nullptr ? setting->text : "";
}

Target target_of(const SettingList& settings, Dialect dialect) {
  Target target;
  target.opencl = settings.has(tags::opencl) ||
                  std::ranges::any_of(settings.all(), [](auto* s) { return implies_opencl(*s); });
  const std::string type = settings.text(tags::gpu_type);
  const Setting* const regex = settings.find(tags::gpu_type_regex);
  target.vendor = vendor_named(type, regex != nullptr, dialect);
  if (target.vendor != Vendor::other) {
    target.kind = Kind::vendor;
  } else if (regex != nullptr) {
    target.kind = Kind::type_regex;
    target.type = regex->text;
    target.regex = regex->regex;
  } else if (!type.empty()) {
    target.kind = Kind::type_name;
    target.type = type;
  } else if (target.opencl) {
    target.kind = Kind::opencl_cpu;
  }
  target.cal = target.is_for(Vendor::amd) && settings.has(tags::cal);
  target.cuda = target.is_for(Vendor::nvidia) && settings.has(tags::cuda);
  if (target.kind != Kind::vendor) target.memory = MemoryView::by_type_name;
  if (target.opencl) target.memory = MemoryView::by_opencl;
  if (const Setting* preferred = settings.find(tags::prefer_opencl_driver)) {
    target.preferred_drivers = preferred->drivers;
  }
  target.resource =
      settings.has(tags::stock_no_usage) ? cpu_resource : reported_resource(target, type, dialect);
  return target;
}

std::string why_inert(const Setting& setting, const SettingList& settings, const Target& target) {
  const Tag& tag = *setting.tag;
  if (const std::string_view kind = outside_scope(tag.scope, target); !kind.empty()) {
    return fmt::format("in {}", kind);
  }
  if (!tag.needs.text.empty() &&
      !(tag.needs.text == tags::opencl ? target.opencl : settings.has(tag.needs))) {
    return fmt::format("without <{}{}>", tag.needs.text,
                       tag_named(tag.needs).type == Type::flag ? "/" : "");
  }
  if (tag.name == tags::need_amd_libs && settings.has(tags::need_ati_libs))
    return "beside <need_ati_libs/>";
  if (tag.name == tags::project_prefs_tag && !settings.has(tags::project_prefs_regex)) {
    return "without <project_prefs_regex>";
  }
  if (tag.name == tags::gpu_type_regex && target.kind == Kind::vendor) {
    return "when <gpu_type> names a vendor";
  }
  const bool sets_threads = tag.name == tags::max_threads || tag.name == tags::mem_usage_base_mb ||
                            tag.name == tags::mem_usage_per_cpu_mb;
  if (sets_threads && settings.has(tags::avg_ncpus)) return "beside <avg_ncpus>";
  return {};
}

std::string_view resource_guessed_from(std::string_view name) {
  if (contains(name, "cuda") || contains(name, nvidia_resource)) return nvidia_resource;
  if (contains(name, "ati") || contains(name, amd_resource)) return amd_resource;
  if (contains(name, intel_resource)) return intel_resource;
  return contains(name, apple_resource) ? apple_resource : cpu_resource;
}

}  // namespace hostfit::engine
