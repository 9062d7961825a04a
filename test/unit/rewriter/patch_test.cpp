#include "rewriter/lines.h"
#include "rewriter/patch.h"
#include "warplint/repair.h"

#include <gtest/gtest.h>

#include <random>

namespace warplint::rewriter {
namespace {

std::string with(const SourceText& source, const Edit& edit) {
  return applyEdits(source.text(), {&edit, 1});
}

std::vector<Edit> randomEdits(std::mt19937& random, std::size_t size) {
  std::vector<Edit> edits;
  for (std::size_t at = random() % 6; at <= size; at += random() % 9 + 1) {
    const std::size_t length = std::min<std::size_t>(random() % 4, size - at);
    edits.push_back({"f", at, length, std::string(random() % 4, 'A' + random() % 26)});
    at += length;
  }
  return edits;
}

TEST(Patch, RoundsOfEditsSumToEditsOfTheOriginal) {
  const std::string original = "the quick brown fox jumps over the lazy dog";
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    std::string text = original;
    Patch sum;
    for (int round = 0; round < 3; ++round) {
      const std::vector<Edit> edits = randomEdits(random, text.size());
      text = applyEdits(text, edits);
      sum = sum.then(*Patch::of(edits));
    }
    ASSERT_EQ(sum.apply("f", original), text) << "seed " << seed;
    ASSERT_EQ(Patch::of(sum.edits())->edits(), sum.edits()) << "edits touch, seed " << seed;
  }
}

TEST(Patch, RefusesEditsThatOverlap) {
  EXPECT_FALSE(Patch::of({{"f", 0, 3, "x"}, {"f", 2, 1, "y"}}));
}

TEST(Patch, KeepsFilesApart) {
  const Patch patch = Patch::of({{"a", 0, 0, "123"}})->then(*Patch::of({{"b", 1, 1, "X"}}));
  EXPECT_EQ(patch.apply("a", "aa"), "123aa");
  EXPECT_EQ(patch.apply("b", "bbb"), "bXb");
}

TEST(Patch, TracesBytesToTheirOrigin) {
  const Patch patch = *Patch::of({{"f", 2, 0, "+++"}, {"f", 4, 2, ""}});
  EXPECT_EQ(patch.originOf("f", 1), 1);
  EXPECT_EQ(patch.originOf("f", 3), 2);
  EXPECT_EQ(patch.originOf("f", 6), 3);
  EXPECT_EQ(patch.originOf("f", 7), 6);
}

TEST(Lines, FollowTheIndentationAndLineEndsOfTheFile) {
  const SourceText source("f", "a;\r\n\t b; // why\r\n");
  EXPECT_EQ(with(source, insertBefore(source, 6, {{"x;"}})), "a;\r\n\t x;\r\n\t b; // why\r\n");
  EXPECT_EQ(with(source, insertAfter(source, {6, 8}, {{"x;"}})), "a;\r\n\t b; // why\r\n\t x;\r\n");
}

TEST(Lines, ShareALineThatHoldsOtherCode) {
  const SourceText source("f", "a; b; c;");
  EXPECT_EQ(with(source, insertBefore(source, 3, {{"x;", "  y;"}})), "a; x; y; b; c;");
  EXPECT_EQ(with(source, insertAfter(source, {6, 8}, {{"x;"}})), "a; b; c; x;");
}

} // namespace
} // namespace warplint::rewriter
