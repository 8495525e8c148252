#include <gtest/gtest.h>

#include "growth.hpp"
#include "harness/files.hpp"
#include "harness/paths.hpp"
#include "targets.hpp"

namespace hostfit::fuzz {
namespace {

// What fuzzing has found lies among the seeds, so this keeps it mended.
TEST(FuzzSeeds, NoneIsAFindingAndEachTargetAcceptsOne) {
  for (const Target& target : all_targets()) {
    bool accepted = false;
    for (const std::filesystem::path& folder : seed_folders(target, test::source_path(""))) {
      for (const std::filesystem::path& file : test::files_in(folder)) {
        EXPECT_NO_THROW(accepted |= accepts(target, test::contents_of(file))) << file;
      }
    }
    EXPECT_TRUE(accepted) << target.name;
  }
}

TEST(FuzzGrowth, RepeatsPiecesOfAnInputInOneWay) {
  for (const std::string input : {"x", "<a b='1'>text</a>", R"({"key": [1, 2]})"}) {
    const std::string text = grown(input, 1000);
    EXPECT_GE(text.size(), 500U);
    EXPECT_LT(text.size(), 1100U);
    EXPECT_EQ(text.front(), input.front());
    EXPECT_EQ(text, grown(input, 1000));
  }
}

}  // namespace
}  // namespace hostfit::fuzz
