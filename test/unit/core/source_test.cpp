#include "warplint/source.h"

#include <gtest/gtest.h>

namespace warplint {
namespace {

TEST(SourceText, LocatesRangesInBytesFromOne) {
  const SourceText source("k.ptx", "ab\n\tcde\n");
  EXPECT_EQ(source.locate({4, 7}), (Location{"k.ptx", 2, 2, 2, 5}));
}

TEST(SourceText, LinesComeWithoutTheirEnds) {
  const SourceText source("k.ptx", "one\r\ntwo");
  EXPECT_EQ(source.line(1), "one");
  EXPECT_EQ(source.line(2), "two");
  EXPECT_EQ(source.line(3), "");
}

} // namespace
} // namespace warplint
