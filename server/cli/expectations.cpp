#include "cli/expectations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "catalog/tags.hpp"
#include "decide/grounds.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

constexpr Vocabulary expected_host_tags{
    .obeyed = "file", .repeated = "gets refused", .others = Vocabulary::Others::refused};
constexpr Vocabulary gets_tags{.obeyed = "app resource version platform plan_class",
                               .others = Vocabulary::Others::refused};
constexpr Vocabulary refused_tags{.obeyed = "app resource version platform plan_class reason",
                                  .others = Vocabulary::Others::refused};

bool is_version_text(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '.');
  return parts.size() == 2 && parts[1].size() == 2 && parse_unsigned(parts[0]) &&
         parse_unsigned(parts[1]);
}

/// A slip must never pass for an expectation that anything meets.
void require_only_tags(const xml::Element& element, const Vocabulary& vocabulary) {
  std::vector<Diagnostic> unused;
  check_children(element, vocabulary, unused);
  if (element.begin() == element.end() && !element.raw().empty()) {
    element.fail(fmt::format("<{}> holds {}, where it takes these tags: {}", element.name(),
                             in_quotes(element.raw()),
                             trim(fmt::format("{} {}", vocabulary.obeyed, vocabulary.repeated))));
  }
}

Expectation read_expectation(const xml::Element& element) {
  const bool is_refusal = element.name() == "refused";
  require_only_tags(element, is_refusal ? refused_tags : gets_tags);
  const auto value = [&](const char* tag) -> std::optional<std::string> {
    const std::optional<xml::Element> child = element.child(tag);
    return child ? std::optional(child->text()) : std::nullopt;
  };
  Expectation expectation{element.at("").line, is_refusal,       value("app"),
                          value("resource"),   value("version"), value("platform"),
                          value("plan_class"), value("reason")};
  if (expectation.version && !is_version_text(*expectation.version)) {
    element.child("version")->fail(
        fmt::format("<version> holds {}; write it like 1.08", in_quotes(*expectation.version)));
  }
  return expectation;
}

ExpectedHost read_expected_host(const xml::Element& element) {
  if (element.name() != "host") {
    element.fail(fmt::format("<{}> stands where only <host> may", element.name()));
  }
  require_only_tags(element, expected_host_tags);
  ExpectedHost host{.line = element.at("").line};
  for (const xml::Element child : element) {
    if (child.name() == "file") {
      host.file = child.text();
    } else {
      host.expectations.push_back(read_expectation(child));
    }
  }
  if (host.file.empty()) element.fail("<host> names no <file>");
  return host;
}

bool is_as_expected(const std::optional<std::string>& expected, std::string_view actual) {
  return !expected || equals_any_case(*expected, actual);
}

bool names_build(const Expectation& expected, std::uint32_t number, std::string_view platform,
                 std::string_view plan_class) {
  return is_as_expected(expected.version, version_text(number)) &&
         is_as_expected(expected.platform, platform) &&
         is_as_expected(expected.plan_class, plan_class);
}

bool names_choice(const Expectation& expected, const Ruling& ruling) {
  const std::optional<Choice>& choice = ruling.choice;
  return choice &&
         names_build(expected, choice->number(), choice->platform(), choice->plan_class());
}

std::string tagged_reasons(const std::vector<Reason>& reasons) {
  std::vector<std::string> texts;
  texts.reserve(reasons.size());
  for (const Reason& reason : reasons) {
    texts.push_back(fmt::format("[{}] {}", reason.tag, reason.message));
  }
  return fmt::format("{}", fmt::join(texts, "; "));
}

/// How the rulings that an expectation is about bear on it.
struct Hearing {
  bool is_chosen = false;    ///< The host gets a version that the expectation names.
  bool is_refused = false;   ///< It is refused one,
  bool is_admitted = false;  ///< or it may be able to run one.
  bool has_reason = false;   ///< The expected reason is among those given.
  std::vector<std::string> answers;

  void hear(const Expectation& expected, const Ruling& ruling, const Grounds& grounds) {
    is_chosen |= names_choice(expected, ruling);
    std::string answer = fmt::format("{} on {}: ", ruling.app->name, ruling.resource);
    if (ruling.choice) {
      answer += "gets " + ruling.choice->label();
    } else {
      answer += (ruling.undecided ? "unknown: " : "refused: ") + tagged_reasons(grounds.reasons);
    }
    if (!expected.version && !expected.platform && !expected.plan_class) {
      note(expected, ruling.outcome(), grounds.reasons);
    } else {
      for (const Loser& loser : grounds.losers) {
        if (!names_build(expected, loser.number, loser.platform, loser.plan_class)) continue;
        note(expected, loser.outcome, loser.reasons);
        if (!ruling.choice) continue;
        answer +=
            fmt::format(", not {}: {}", label_of(loser.number, loser.platform, loser.plan_class),
                        tagged_reasons(loser.reasons));
      }
    }
    answers.push_back(std::move(answer));
  }

  void note(const Expectation& expected, Outcome outcome, const std::vector<Reason>& reasons) {
    (outcome == Outcome::fail ? is_refused : is_admitted) = true;
    has_reason |= std::ranges::any_of(
        reasons, [&](const Reason& reason) { return is_as_expected(expected.reason, reason.tag); });
  }
};

std::string xml_value(std::string_view tag, std::string_view value) {
  return fmt::format("<{0}>{1}</{0}>", tag, xml::escape(value));
}

}  // namespace

ExpectationsFile parse_expectations(std::string_view text, const std::filesystem::path& file) {
  const std::string name = file.string();
  const xml::Document document(text, name);
  const xml::Block root = xml::root_of(document);
  if (root.name != "expectations" || !root.whole.ends_with("</expectations>")) {
    document.fail(root.whole, "the file must run from <expectations> to </expectations>");
  }
  const auto offset_of = [&](std::string_view part) {
    return static_cast<std::size_t>(part.data() - document.text().data());
  };
  ExpectationsFile read{.text = std::string(document.text()),
                        .end = offset_of(root.content) + root.content.size()};
  for (const xml::Block& block : xml::children_of(document, root)) {
    const xml::Tree tree(document, block);
    ExpectedHost& host = read.hosts.emplace_back(read_expected_host(tree.root()));
    host.offset = offset_of(block.whole);
    host.length = block.whole.size();
  }
  return read;
}

std::string disappointment_of(const Expectation& expectation, const Question& question) {
  Hearing hearing;
  for (const Ruling& ruling : decide(question).rulings) {
    if (is_as_expected(expectation.app, ruling.app->name) &&
        is_as_expected(expectation.resource, ruling.resource)) {
      hearing.hear(expectation, ruling, grounds_of(question, ruling));
    }
  }
  if (hearing.answers.empty()) {
    const bool has_app = std::ranges::any_of(question.project().apps, [&](const App& app) {
      return is_as_expected(expectation.app, app.name);
    });
    return has_app
               ? fmt::format("the host's resources are {}", fmt::join(question.resources(), ", "))
               : "the project has no such app";
  }
  const bool is_met = expectation.is_refusal ? !hearing.is_chosen && hearing.is_refused &&
                                                   !hearing.is_admitted && hearing.has_reason
                                             : hearing.is_chosen;
  return is_met ? std::string() : fmt::format("{}", fmt::join(hearing.answers, "\n"));
}

std::string expectation_to_text(const Expectation& expectation) {
  std::string text = expectation.app.value_or("any app");
  if (expectation.resource) text += " on " + *expectation.resource;
  text += expectation.is_refusal ? ": refused" : ": gets";
  const std::size_t bare = text.size();
  if (expectation.version) text += ' ' + *expectation.version;
  if (expectation.platform) text += ' ' + *expectation.platform;
  if (const auto& name = expectation.plan_class) {
    text += fmt::format(" ({})", name->empty() ? "no class" : *name);
  }
  if (!expectation.is_refusal && text.size() == bare) text += " any version";
  return expectation.reason ? fmt::format("{}: [{}]", text, *expectation.reason) : text;
}

std::string host_element_for(std::string_view file, const Question& question) {
  std::string lines;
  for (const Ruling& ruling : decide(question).rulings) {
    const std::string slot =
        xml_value("app", ruling.app->name) + xml_value("resource", ruling.resource);
    if (const std::optional<Choice>& choice = ruling.choice) {
      lines += fmt::format(
          "    <gets>{}{}{}{}</gets>\n", slot, xml_value("version", version_text(choice->number())),
          xml_value("platform", choice->platform()), xml_value("plan_class", choice->plan_class()));
    } else if (!ruling.undecided) {
      lines += fmt::format("    <refused>{}{}</refused>\n", slot,
                           xml_value("reason", grounds_of(question, ruling).reasons.at(0).tag));
    }
  }
  if (lines.empty()) return {};
  return fmt::format("<host>\n    {}\n{}  </host>", xml_value("file", file), lines);
}

}  // namespace hostfit::server
