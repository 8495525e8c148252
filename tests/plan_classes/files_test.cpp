#include <cstdlib>

#include "harness/property.hpp"
#include "hostfit/plan_classes/lint.hpp"
#include "plan_classes/judging.hpp"
#include "support/files.hpp"
#include "table/tag.hpp"

// Reading class files.
namespace hostfit::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

ClassSet read(std::string_view text) { return ClassSet::read(text, "f.xml", Dialect::corrected); }

std::string fault_of(std::string_view tags) {
  return class_fault(*read(class_file(tags)).find("c"));
}

std::string named(std::string_view name, std::string_view tags) {
  return fmt::format("<plan_class><name>{}</name>{}</plan_class>\n", name, tags);
}

std::string file_of(const std::string& classes) {
  return "<plan_classes>\n" + classes + "</plan_classes>";
}

TEST(ClassFile, EveryRealOneLoadsOrIsToldTheLineAndTheFix) {
  SKIP_WITHOUT_SHARED("corpus/specs");
  for (const auto& file : files_in(shared_path("corpus/specs"))) {
    const std::string text = contents_of(file);
    EXPECT_FALSE(read(text).names().empty()) << file;
    for (const LintFinding& finding : lint_classes(text)) {
      EXPECT_TRUE(finding.line > 0 && !finding.fix.empty()) << file << finding.message;
    }
  }
}

TEST(ClassFile, OneBadClassCostsOnlyItselfAndStockClassesRemain) {
  for (const char* mistake :
       {"<os_regex>(</os_regex>", "<is64bit>", "<any_of>", "<x>", "<plan_class>"}) {
    const ClassSet set = read(file_of(named("a", "") + named("bad", mistake) + named("b", "")));
    EXPECT_THAT(class_fault(*set.find("bad")), HasSubstr("f.xml:3")) << mistake;
    for (const char* name : {"a", "b", "mt"})
      EXPECT_EQ(class_fault(*set.find(name)), "") << mistake;
  }
}

TEST(ClassFile, WhatIsNoClassFileIsBadInput) {
  for (const char* text : {"", "hello", "<host_info/>", "<plan_classes><plan_class>"}) {
    EXPECT_THROW(read(text), InputError) << text;
    EXPECT_EQ(lint_classes(text).at(0).code, "bad-file") << text;
  }
}

TEST(ClassFile, LayoutAndOrderDoNotChangeTheFingerprintButValuesDo) {
  const auto of = [](const std::string& text) { return fingerprint(*read(text).find("c")); };
  const auto clean = of(class_file("<min_ncpus>4</min_ncpus><docker/>"));
  EXPECT_EQ(of("\xEF\xBB\xBF" +
               class_file("\r\n<docker />\r\n<min_ncpus>\r\n4.0 <!-- x --></min_ncpus>")),
            clean);
  EXPECT_NE(of(class_file("<min_ncpus>5</min_ncpus><docker/>")), clean);
}

TEST(ClassFile, ACommentInsideAValueIsPassedOverButCostsBoincTheValue) {
  const Host host = recorded_host("linux-three-vendors");
  const char* const split = "<min_ncpus>9<!-- <b>x</b> -->9</min_ncpus>";
  EXPECT_THAT(ask(split, host).why, HasSubstr("at least 99"));
  EXPECT_TRUE(ask(split, host, Dialect::boinc_exact).passes());
  EXPECT_FALSE(
      ask("<min_ncpus><!-- a -->99<!-- b --></min_ncpus>", host, Dialect::boinc_exact).passes());
  EXPECT_TRUE(ask("<cpu_model_regex>i7-<!-- x -->10700 CPU</cpu_model_regex>", host).passes());
  EXPECT_FALSE(ask("<cpu_model_regex>i7-<!-- x -->9</cpu_model_regex>", host).passes());
}

TEST(ClassFile, WhatWouldTakeForeverIsRefused) {
  for (const char* regex :
       {"((a{99}){99}){99}", "a++++++++++++++++++++", "(.*)(.*)\\1\\2", "(^|$|\\b){30}"}) {
    EXPECT_THAT(fault_of(fmt::format("<os_regex>{}</os_regex>", regex)), HasSubstr("regex"))
        << regex;
  }
  for (const char* regex :
       {"^.*(Xeon|EPYC).*$", "i[3579]-[0-9]{4,5}[A-Z]?", "[[:alpha:]{]+ ?(R)?.*", "^a$|^b$|^c$|^d$",
        "^(a|b)?(c|d)?(e|f)?.*g.*$"}) {
    EXPECT_EQ(fault_of(fmt::format("<os_regex>{}</os_regex>", regex)), "") << regex;
  }
  std::string chain = named("loop", "<extends>back</extends>") +
                      named("back", "<extends>loop</extends>") + named("c0", "");
  for (int at = 1; at < 40; ++at)
    chain += named(fmt::format("c{}", at), fmt::format("<extends>c{}</extends>", at - 1));
  const ClassSet set = read(file_of(chain));
  EXPECT_THAT(class_fault(*set.find("back")), HasSubstr("in turn"));
  EXPECT_EQ(class_fault(*set.find("c16")), "");
  EXPECT_THAT(class_fault(*set.find("c17")), HasSubstr("more than 16"));
}

TEST(ClassFile, AnyJumbleOfTagsIsJudgedExplainedAndLintedWithoutHarm) {
  std::vector<std::string> pieces{"<any_of>", "</any_of>", "<gpu_type>nvidia</gpu_type>",
                                  "<gpu_type>amd</gpu_type>"};
  for (const engine::Section& section : engine::sections()) {
    for (const engine::Tag& tag : section.tags) {
      if (tag.origin == engine::Origin::implied || tag.origin == engine::Origin::stock) continue;
      pieces.push_back(
          fmt::format("<{0}>{1}</{0}>", tag.name, pieces.size() % 2 == 0 ? 999999 : 1));
    }
  }
  const Host host = recorded_host("linux-three-vendors");
  check_property(
      [&] {
        std::string tags = "<!-- -->";
        for (int count = *rc::gen::inRange(1, 8); count > 0; --count)
          tags += *rc::gen::elementOf(pieces);
        for (const Dialect dialect : {Dialect::corrected, Dialect::boinc_exact}) {
          const Answer answer = ask(tags, host, dialect);
          RC_ASSERT(answer.passes() == answer.why.empty());
        }
        const std::size_t findings = lint_classes(class_file(tags)).size();
        RC_ASSERT(read(class_file(tags)).faults().empty() || findings > 0);
        RC_ASSERT(lint_classes(class_file(tags), Dialect::boinc_exact).size() >= findings);
      },
      300);
}

TEST(TagReference, IsNotStale) {
  const auto page = source_path("docs/plan-class-tags.md");
  if (std::getenv("HOSTFIT_UPDATE_DOCS") != nullptr) write_file(page, engine::tag_reference());
  EXPECT_EQ(contents_of(page), engine::tag_reference()) << "run again with HOSTFIT_UPDATE_DOCS=1";
}

TEST(TagReference, TheGuideShowsEveryNewTag) {
  const std::string guide = contents_of(source_path("docs/plan-classes.md"));
  std::vector<std::string_view> missing;
  for (const engine::Section& section : engine::sections()) {
    for (const engine::Tag& tag : section.tags) {
      const bool is_new = tag.origin == engine::Origin::hostfit;
      if (is_new && guide.find(fmt::format("<{}", tag.name)) == std::string::npos)
        missing.push_back(tag.name);
    }
  }
  EXPECT_THAT(missing, IsEmpty());
}

}  // namespace
}  // namespace hostfit::test
