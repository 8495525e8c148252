#include <gmock/gmock.h>

#include <array>

#include "catalog/rules.hpp"
#include "harness/paths.hpp"
#include "server/catalog/project_folder.hpp"

namespace hostfit::test {
namespace {

using namespace server;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

std::vector<std::string> labels(const App& app) {
  std::vector<std::string> found;
  for (const AppVersion& version : app.versions) found.push_back(label_of(version));
  return found;
}

auto says(const std::string& words) { return Field(&Diagnostic::message, HasSubstr(words)); }

TEST(Catalog, FolderNamesGiveNumberPlatformAndClass) {
  const ProjectFolder folder;
  for (const char* version :
       {"a/1.8/p__mt", "a/1.08/p__mt", "a/1.10/p", "a/7/q__x__y", "a/.hidden/p", "a/new/p"}) {
    folder.add(version);
  }
  const Project project = folder.load();
  EXPECT_THAT(labels(project.apps.at(0)), ElementsAre("1.10 p", "1.08 p (mt)", "0.07 q (x__y)"));
  EXPECT_THAT(project.warnings,
              ElementsAre(says("another folder is also 1.08"), says("not a version")));
  EXPECT_THAT(offered_platforms(project), ElementsAre("p", "q"));
}

TEST(Catalog, VersionXmlIsReadAsPeopleSaveIt) {
  const ProjectFolder folder;
  folder.write("apps/a/1.00/p/bin/main", "12345");
  folder.write("apps/a/1.00/p/kernel.cl", "k");
  folder.write("apps/a/1.00/p/kernel.cl.sig", "s");
  folder.write(
      "apps/a/1.00/p/version.xml",
      "\xEF\xBB\xBF<version>\r\n\r\n<file><physical_name> bin/main </physical_name><main_program/>"
      "<logical_name>run</logical_name><copy_file>1</copy_file><gzip/></file>\r\n<beta>0</beta>"
      "<min_core_version>716</min_core_version><max_core_version>8.2.4</max_core_version>"
      "<trial><command_line>--steps 2 && echo</command_line></trial></version>\r\n");
  const Project project = folder.load();
  const AppVersion& version = project.apps.at(0).versions.at(0);
  EXPECT_THAT(project.warnings, IsEmpty());
  EXPECT_FALSE(version.beta);
  EXPECT_EQ(version.min_client, Version::of(7, 16));
  EXPECT_EQ(version.max_client, Version::of(8, 2, 4));
  EXPECT_EQ(version.trial.value().command_line, "--steps 2 && echo");
  EXPECT_THAT(
      version.files,
      ElementsAre(AllOf(Field(&AppFile::name, "main"), Field(&AppFile::open_name, "run"),
                        Field(&AppFile::size, 5), Field(&AppFile::executable, true),
                        Field(&AppFile::copy_file, true)),
                  AllOf(Field(&AppFile::name, "kernel.cl"), Field(&AppFile::executable, false))));
}

TEST(Catalog, ABadVersionXmlCostsOnlyItsVersion) {
  for (const char* tags :
       {"<min_core_version>new</min_core_version>", "<beta>yes</beta>", "<Beta/>", "<trial>",
        "<btea/>", "<min_core_verison>7.0</min_core_verison>",
        "<trial><cmdline>-x</cmdline></trial>", "<trial><beta/></trial>",
        "<command_line>-x</command_line>", "<beta>1</beta><beta>0</beta>",
        "<file><physical_name>x</physical_name><Main_Program/></file>",
        "<file><physical_name>x</physical_name><beta/></file>",
        "<file><physical_name>../../../../keys/code_sign_private</physical_name></file>",
        "<file><physical_name>/etc/hosts</physical_name></file>"}) {
    const ProjectFolder folder;
    folder.add("a/1.00/p");
    folder.add("a/1.01/p", tags);
    const Project project = folder.load();
    EXPECT_THAT(project.faults,
                ElementsAre(AllOf(Field(&Diagnostic::file, EndsWith("1.01/p/version.xml")),
                                  Field(&Diagnostic::line, 2))))
        << tags;
    EXPECT_NE(project.apps[0].versions.at(0).fault, "");
    EXPECT_EQ(project.apps[0].versions.at(1).fault, "");
  }
}

TEST(Catalog, FilesThatCannotBeDeliveredWithholdTheirVersionForEveryCommand) {
  const ProjectFolder folder;
  folder.write("apps/a/1.00/p/app", "one");
  folder.write("apps/a/1.00/q/app", "one");
  folder.write("apps/a/1.01/p/app", "two");
  folder.write("apps/a/1.02/p/x", "");
  folder.write("apps/a/1.02/p/y", "");
  folder.write("apps/a/1.03/p/version.xml",
               "<version><file><physical_name>gone</physical_name></file></version>");
  const auto problems =
      ElementsAre(says("same name but other contents"), says("exactly one <main_program/>"),
                  says("cannot read \"gone\""));
  const Project project = folder.load();
  EXPECT_THAT(project.faults, problems);
  EXPECT_THAT(folder.load(Dialect::corrected, {.strict = true}).faults, problems);
  for (const AppVersion& version : project.apps.at(0).versions) {
    EXPECT_EQ(version.fault.empty(), version.number == 100);
    EXPECT_FALSE(version.successor);
  }
}

TEST(Catalog, ATreeWithoutProgramsCanBeStudiedButIsALossAfterOneWithThem) {
  const ProjectFolder bare;
  bare.write("apps/a/1.00/p/version.xml",
             "<version><file><physical_name>gone</physical_name></file></version>");
  EXPECT_TRUE(bare.load().lacks_programs);
  EXPECT_THAT(offered_platforms(bare.load()), ElementsAre("p"));

  const ProjectFolder whole;
  whole.add("a/1.00/p");
  EXPECT_THAT(offered_platforms(load_sides(whole.path(), bare.path(), Dialect::corrected).second),
              IsEmpty());

  bare.add("a/1.00/q");
  EXPECT_FALSE(bare.load().lacks_programs);
  EXPECT_THAT(offered_platforms(bare.load()), ElementsAre("q"));
}

TEST(Catalog, ContentIdFollowsTheFilesAndTheTrialAlone) {
  const ProjectFolder folder;
  const auto id_with = [&](const std::string& program, const std::string& tags) {
    folder.write("apps/a/1.00/p/app", program);
    folder.write("apps/a/1.00/p/version.xml", "<version>" + tags + "</version>");
    return folder.load(Dialect::corrected, {.content_ids = true})
        .apps.at(0)
        .versions.at(0)
        .content_id;
  };
  const std::string first = id_with("one", "<trial/>");
  EXPECT_EQ(id_with("one", "<trial/><beta/>"), first);
  EXPECT_NE(id_with("two", "<trial/>"), first);
  EXPECT_NE(id_with("one", "<trial><command_line>-x</command_line></trial>"), first);

  const AppVersion unread = folder.load().apps.at(0).versions.at(0);
  EXPECT_EQ(unread.files.at(0).facts, nullptr);
  EXPECT_EQ(unread.download_bytes, 3U);
}

TEST(Catalog, ProjectXmlLimitsAppsAndPlatforms) {
  const ProjectFolder folder;
  for (const char* version : {"a/1.00/p", "a/1.00/q", "b/1.00/p", "old/1.00/p"})
    folder.add(version);
  folder.write("project.xml", R"(<boinc><platform><name>p</name></platform>
      <app><name>a</name><user_friendly_name>Stars & dust</user_friendly_name></app>
      <app><name>old</name><deprecated>1</deprecated></app></boinc>)");
  const Project project = folder.load();
  ASSERT_EQ(project.apps.size(), 1U);
  EXPECT_EQ(project.apps[0].friendly_name, "Stars & dust");
  EXPECT_THAT(labels(project.apps[0]), ElementsAre("1.00 p"));
  EXPECT_THAT(project.warnings,
              AllOf(Contains(says("no such platform")), Contains(says("no such app"))));
}

TEST(Catalog, ConfigXmlGivesTheSettings) {
  const ProjectFolder folder;
  folder.add("a/1.00/p");
  folder.write("config.xml",
               R"(<boinc><config><long_name>Dust@home</long_name><max_ncpus>128</max_ncpus>
      <prefer_primary_platform/></config><tasks><task><cmd>dump <in 2>&1</cmd></task></tasks></boinc>)");
  const Project project = folder.load();
  EXPECT_EQ(project.name, "Dust@home");
  EXPECT_EQ(project.settings.max_ncpus, 128U);
  EXPECT_TRUE(project.prefer_primary_platform);

  folder.write("config.xml", "<boinc><config>\n<max_ncpus>many</max_ncpus></config></boinc>");
  EXPECT_THAT([&] { (void)folder.load(); },
              ThrowsMessage<InputError>(HasSubstr("config.xml:2: <max_ncpus> holds \"many\"")));
}

TEST(Catalog, ASlipInATagThatIsObeyedIsNamedWithItsLine) {
  const std::array<std::array<std::string, 3>, 8> slips{
      {{"project.xml", "<app><name>a</name><Beta/></app>", "did you mean <beta>?"},
       {"project.xml", "<app><name>a</name><min_verison>2</min_verison></app>", "<min_version>?"},
       {"project.xml", "<App><name>a</name></App>", "did you mean <app>?"},
       {"project.xml", "<app><name>a</name></app><beta/>", "does not belong here"},
       {"project.xml", "<app><name>a</name></app><app><name>a</name><beta/></app>", "twice"},
       {"config.xml", "<config><max_cpus>2</max_cpus></config>", "<max_ncpus>?"},
       {"config.xml", "<config><Prefer_Primary_Platform/></config>", "<prefer_primary_platform>?"},
       {"config.xml", "<Config><max_ncpus>2</max_ncpus></Config>", "<config>?"}}};
  for (const auto& [file, tags, words] : slips) {
    const ProjectFolder folder;
    folder.add("a/1.00/p");
    folder.write(file, "<boinc>\n" + tags + "</boinc>");
    EXPECT_THAT([&] { (void)folder.load(); },
                ThrowsMessage<InputError>(AllOf(HasSubstr(file + ":2: "), HasSubstr(words))));
  }
}

TEST(Catalog, OtherTagsAreWarnedOfExceptThoseOfBoincsOwnPrograms) {
  const ProjectFolder folder;
  folder.add("a/1.00/p", "<colour>red</colour>");
  folder.write("project.xml", "<boinc><app><name>a</name><weight>2</weight><owner/></app></boinc>");
  folder.write(
      "config.xml",
      "<boinc><config><db_name>x</db_name><max_wus_to_send>5</max_wus_to_send><host>h</host>"
      "<longname>A</longname></config></boinc>");
  EXPECT_THAT(folder.load().warnings,
              ElementsAre(says("<long_name>?"), says("<owner>"), says("<colour>")));
}

TEST(Catalog, BackUpsAndUnfinishedCopiesAreNeverSent) {
  const ProjectFolder folder;
  folder.add("a/1.00/p", "<trial/>");
  for (const char* name :
       {"version.xml~", "version.xml.1", "#version.xml#", "app.BAK", "app.part", "Thumbs.db"}) {
    folder.write(std::string("apps/a/1.00/p/") + name, "x");
  }
  folder.add("a/1.00/p.old");
  const Project project = folder.load();
  ASSERT_THAT(labels(project.apps.at(0)), ElementsAre("1.00 p"));
  EXPECT_EQ(project.apps[0].versions[0].files.size(), 1U);
  EXPECT_EQ(project.warnings.size(), 7U);

  folder.write("apps/a/1.01/p/Version.xml", "<version><beta/></version>");
  EXPECT_THAT(folder.load().faults, ElementsAre(says("but no version.xml")));
}

TEST(Catalog, ALinkToNowhereIsNoAbsentFileOfRules) {
  const ProjectFolder folder;
  folder.add("a/1.00/p");
  std::filesystem::create_symlink("unmounted", folder / "plan_class_spec.xml");
  EXPECT_THROW((void)folder.load(), InputError);
}

TEST(Catalog, AnyOtherFolderIsRefused) {
  const ProjectFolder folder;
  EXPECT_THAT([&] { (void)folder.load(); },
              ThrowsMessage<InputError>(HasSubstr("is not a project")));
}

TEST(Catalog, RealProjectFilesLoad) {
  SKIP_WITHOUT_SHARED("corpus/projects");
  const Project real =
      load_project(shared_path("corpus/projects/minecrafthome"), Dialect::corrected);
  EXPECT_THAT(real.faults, IsEmpty());
  EXPECT_THAT(real.warnings, IsEmpty());
  EXPECT_EQ(find_app(real, "kaktwoos").versions.size(), 6U);
  for (const auto& file : files_in(shared_path("corpus/projects"), ".xml")) {
    const std::string name = file.filename();
    const ProjectFolder folder;
    if (name.starts_with("project-")) {
      folder.write("project.xml", contents_of(file));
      EXPECT_GE(folder.load().settings.known_platforms.size(), 3U) << file;
      EXPECT_THAT(folder.load().warnings, IsEmpty()) << file;
    } else if (name.starts_with("version-")) {
      folder.write("apps/a/1.00/p/version.xml", contents_of(file));
      EXPECT_TRUE(folder.load().apps.at(0).versions.at(0).files.at(0).main_program) << file;
      EXPECT_THAT(folder.load().faults, IsEmpty()) << file;
      EXPECT_THAT(folder.load().warnings, IsEmpty()) << file;
    }
  }
}

}  // namespace
}  // namespace hostfit::test
