#include <fmt/format.h>

#include <algorithm>

#include "lint/rules.hpp"
#include "support/text.hpp"

// What BOINC's own scheduler would ignore or misread, and what it would then do.
namespace hostfit::engine {
namespace {

constexpr std::string_view keep_apart =
    "say it with BOINC's tags, or keep the class out of a file that BOINC reads";

bool holds_boincs_tags(const Setting& group) {
  return std::ranges::any_of(group.members, [](const Setting& each) {
    return each.tag->origin == Origin::boinc || holds_boincs_tags(each);
  });
}

std::string sent_as_cpu_app(const Target& target) {
  return fmt::format("send this {} build as a CPU app",
                     target.resource.empty() ? "coprocessor" : title_of_resource(target.resource));
}

bool only_tells_threads(const Setting& setting) {
  return setting.tag->name == tags::cmdline &&
         (setting.text == "--nthreads {ncpus}" || setting.text == "--nthreads {ncpus}.000000");
}

/// The nearest that BOINC's tags come to an inherited setting. Empty when none does.
std::string in_boincs_tags(const Setting& setting) {
  if (only_tells_threads(setting)) return "<nthreads_cmdline/>";
  const Tag& shown = *find_tag(setting.tag->shown());
  if (shown.origin != Origin::boinc || setting.tag->name == tags::stock_min_mac_client) return {};
  return shown.type == Type::flag ? fmt::format("<{}/>", shown.name)
                                  : fmt::format("<{0}>{1}</{0}>", shown.name, setting.text);
}

/// What those leave unsaid. Empty when nothing.
std::string lost_in_boincs_tags(const Setting& setting) {
  const Tag& tag = *setting.tag;
  if (tag.origin == Origin::boinc || only_tells_threads(setting)) return {};
  if (tag.name == tags::stock_min_mac_client) return "the least client for Macs alone";
  if (tag.name == tags::stock_vbox_cmdline) return "that --nthreads needs hardware acceleration";
  if (tag.origin == Origin::stock) {
    return tag.is_condition() ? fmt::format("the built-in way of judging {}", tag.shown())
                              : "the built-in estimate of a job's usage";
  }
  if (tag.type == Type::flag || !setting.members.empty()) return std::string(tag.name);
  return fmt::format("{} {}", tag.name, in_quotes(setting.text));
}

std::string fix_for_extends(const Review& review, std::span<const Setting> own) {
  std::string text;
  std::vector<std::string> lost;
  for (const Setting* setting : review.settings.all()) {
    if (setting >= own.data() || !says_something(*setting)) continue;
    if (text.size() > 600 || lost.size() > 20) {
      text += "...";
      break;
    }
    if (const std::string element = in_boincs_tags(*setting); !contains(text, element))
      text += element;
    if (std::string words = lost_in_boincs_tags(*setting); !words.empty())
      lost.push_back(std::move(words));
  }
  std::string fix =
      text.empty() ? std::string(keep_apart) : "write the inherited tags into the class: " + text;
  if (lost.empty()) return fix;
  return fmt::format("{}; what BOINC's tags cannot say is then lost: {}", fix,
                     fmt::join(lost, ", "));
}

void review_extends(const Setting& extends, std::span<const Setting> own, const Target& in_boinc,
                    Review& review) {
  const bool loses_device = review.target.is_gpu() && !in_boinc.is_gpu();
  review.error(
      extends.line, "boinc-ignores",
      fmt::format("BOINC's scheduler ignores <extends>, so it would {}",
                  loses_device
                      ? sent_as_cpu_app(review.target) + ", even to hosts without such a device"
                      : fmt::format("apply neither the conditions nor the usage of {}",
                                    in_quotes(extends.text))),
      fix_for_extends(review, own));
}

void review_ignored_group(const Setting& group, Review& review) {
  const std::string_view name = group.tag->name;
  const bool flattens = holds_boincs_tags(group);
  std::string_view effect = "send the app to hosts that this group refuses";
  if (flattens && name == tags::none_of) effect = "require just what this group rules out";
  if (flattens && name == tags::any_of)
    effect = "require all of them, and keep only the last of each name";
  if (flattens && name == tags::all_of)
    effect = "apply those that it knows, and keep only the last of each name";
  review.error(
      group.line, "boinc-ignores",
      fmt::format("BOINC's scheduler ignores <{}>{}, so it would {}", name,
                  flattens ? " but reads the tags inside it as the class's own" : "", effect),
      std::string(keep_apart));
}

void review_ignored(const Setting& setting, const Target& in_boinc, Review& review) {
  const Tag& tag = *setting.tag;
  if (tag.type == Type::group) {
    review_ignored_group(setting, review);
    return;
  }
  std::string effect = "send the app to hosts that fail this condition";
  if (tag.name == tags::cmdline) effect = "pass the app none of these arguments";
  if (tag.name == tags::prefer_opencl_driver) effect = "leave the choice of a driver to the app";
  if (tag.name == tags::refusal_message) effect = "not show this message";
  if (tag.needs.text == tags::opencl && !in_boinc.opencl)
    effect += ", and would not even ask for OpenCL";
  review.add(tag.name == tags::refusal_message ? Severity::warning : Severity::error, setting.line,
             "boinc-ignores",
             fmt::format("BOINC's scheduler ignores <{}>, so it would {}", tag.name, effect),
             std::string(keep_apart));
}

void review_value_in_boinc(const Setting& setting, const Definition& as_boinc, Review& review) {
  const auto is_same = [&](const Setting& each) {
    return each.tag == setting.tag && each.text == setting.text;
  };
  if (std::ranges::any_of(as_boinc.settings, is_same)) return;
  review.error(
      setting.line, "boinc-misreads",
      fmt::format("BOINC's scheduler would drop or cut this <{}>, and judge hosts without it",
                  setting.tag->name),
      "write the value in one piece, with no comment in its middle");
}

/// BOINC's defects that show in the class itself, whatever the host.
void review_defects(Review& review, const Target& in_boinc) {
  const Target& target = review.target;
  const auto misreads = [&](Severity severity, TagName tag, std::string_view effect,
                            std::string fix) {
    review.add(severity, review.line_of(tag), "boinc-misreads",
               fmt::format("BOINC's scheduler would {}", effect), std::move(fix));
  };
  if (!in_boinc.is_gpu()) return;
  const TagName device = review.acts(tags::gpu_type) ? tags::gpu_type : tags::gpu_type_regex;
  const bool by_type = in_boinc.kind != Target::Kind::vendor;
  if (in_boinc.resource == cpu_resource) {
    misreads(Severity::error, device, sent_as_cpu_app(target) + ", and reserve no device for it",
             "BOINC reserves a device only for the <gpu_type> nvidia, amd, intel or apple_gpu");
  }
  if (by_type && review.acts(tags::min_metal_support)) {
    misreads(
        Severity::error, tags::min_metal_support,
        "ignore <min_metal_support> beside the type apple_gpu, and send the app to every Apple GPU",
        "let the app check for Metal itself");
  }
  const bool knows_memory = in_boinc.opencl || in_boinc.is_for(Vendor::nvidia) ||
                            (in_boinc.is_for(Vendor::amd) && !review.acts(tags::without_opencl));
  if (!knows_memory && review.acts(tags::min_gpu_ram_mb)) {
    misreads(Severity::error, tags::min_gpu_ram_mb,
             "take the memory of such a card to be 0, and refuse every host",
             "add <opencl/>, or remove <min_gpu_ram_mb>");
  }
  if (in_boinc.kind == Target::Kind::type_name && in_boinc.opencl && target.resource.empty()) {
    misreads(Severity::error, tags::opencl,
             "refuse every host, since it never counts OpenCL on such a coprocessor",
             "remove <opencl/>");
  }
  if (review.settings.number(tags::ngpus) < 0) {
    misreads(Severity::error, tags::ngpus,
             "give one job nearly the whole card, where a negative <ngpus> should share it out",
             "write the share itself, such as 0.25");
  }
  if (review.acts(tags::cal) && !review.acts(tags::need_ati_libs) &&
      !review.acts(tags::need_amd_libs)) {
    misreads(Severity::warning, tags::cal,
             "ignore <cal/>, and send the app to AMD cards without CAL", "add <need_ati_libs/>");
  }
}

/// The first "&#x41;" or "&#300;", which BOINC leaves as it stands.
std::string_view undecoded_reference(std::string_view text) {
  for (std::size_t at = text.find("&#"); at != std::string_view::npos;
       at = text.find("&#", at + 1)) {
    const std::string_view start = text.substr(at, 12);
    const std::size_t end = start.find(';');
    if (end != std::string_view::npos &&
        parse_integer(start.substr(2, end - 2)).value_or(256) > 255) {
      return start.substr(0, end + 1);
    }
  }
  return {};
}

}  // namespace

void review_for_boinc(Review& review, std::span<const Setting> own, const Definition* as_boinc) {
  if (as_boinc == nullptr) {
    review.error(
        review.line_of(tags::name), "boinc-misreads",
        "BOINC's scheduler finds no class of this name in the file, so it would refuse every host",
        "mend the tags of this class and of the one before it");
    return;
  }
  const SettingList settings(as_boinc->settings);
  const Target in_boinc = target_of(settings, Dialect::boinc_exact);
  for (const Setting& setting : own) {
    const Tag& tag = *setting.tag;
    if (tag.name == tags::extends) {
      review_extends(setting, own, in_boinc, review);
    } else if (tag.origin == Origin::hostfit) {
      review_ignored(setting, in_boinc, review);
    } else if (tag.origin == Origin::old_boinc) {
      review.warn(setting.line, "boinc-ignores",
                  fmt::format("BOINC's scheduler obeys <{}> up to server release 1.4; later ones "
                              "ignore it, and would send the app to hosts that fail it",
                              tag.name),
                  "replace it before you update BOINC's server");
    } else if (review.definition.errors.empty()) {
      review_value_in_boinc(setting, *as_boinc, review);
    }
  }
  review_defects(review, in_boinc);
}

std::vector<LintFinding> review_file_for_boinc(std::string_view bytes,
                                               const xml::Document& document,
                                               const ClassFile& as_boinc) {
  std::vector<LintFinding> findings;
  if (!trim(bytes).starts_with('<') || contains(bytes, std::string_view("\0", 1))) {
    findings.push_back(error_at(1, "boinc-misreads",
                                "BOINC's scheduler cannot read a file that has a byte-order mark "
                                "or is in UTF-16, so every class would refuse every host",
                                "save it as UTF-8 without that mark"));
  } else if (document.was_converted()) {
    findings.push_back({1,
                        Severity::warning,
                        "boinc-misreads",
                        {},
                        "BOINC's scheduler ignores the file's encoding, so it would misread every "
                        "letter outside ASCII",
                        "save it as UTF-8"});
  }
  for (const Token& token : tokens_of(document.text())) {
    const std::string_view reference =
        undecoded_reference(token.after.substr(0, token.after.find("<!")));
    if (reference.empty() || token.tag.kind != xml::Tag::Kind::open) continue;
    findings.push_back(
        error_at(document.line_of(reference), "boinc-misreads",
                 fmt::format("BOINC's scheduler would leave {} as it stands", in_quotes(reference)),
                 "write the character itself"));
  }
  if (as_boinc.spoiled) {
    findings.push_back(error_at(as_boinc.errors.front().line, "boinc-misreads",
                                as_boinc.errors.front().message,
                                "mend this before BOINC's scheduler reads the file"));
  }
  return findings;
}

}  // namespace hostfit::engine
