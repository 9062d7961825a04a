#include "core/c_expression.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace warplint {
namespace {

using Names = std::vector<std::string>;
using Values = std::vector<std::int64_t>;

std::optional<std::int64_t> valueOf(const std::string& text, const Values& values = {}) {
  return CExpression::parse(text).evaluate(values);
}

std::string errorOf(const std::string& text) {
  try {
    CExpression::parse(text);
  } catch (const CExpressionError& error) {
    return std::to_string(error.column()) + ": " + error.what();
  }
  return "none";
}

TEST(CExpression, HasThePrecedenceOfC) {
  EXPECT_EQ(valueOf("2 + 3 * 4 - 10 / 3 % 2"), 13);
  EXPECT_EQ(valueOf("10 - 4 - 3"), 3);
  EXPECT_EQ(valueOf("1 << 2 + 1"), 8);
  EXPECT_EQ(valueOf("6 & 3 == 3"), 0);
  EXPECT_EQ(valueOf("1 | 2 ^ 7 & 4"), 7);
  EXPECT_EQ(valueOf("1 || 0 && 0"), 1);
  EXPECT_EQ(valueOf("0 ? 1 : 0 ? 2 : 3"), 3);
  EXPECT_EQ(valueOf("-7 / 2 + !0 + ~0 + +1"), -2);
  EXPECT_EQ(valueOf("(1 <= 1) + (1 < 1) + (2 >= 3) + (3 > 2) + (1 != 2) + (-8 >> 1)"), -1);
  EXPECT_EQ(valueOf("min(0x10u, 010) + max(0b11, 2LL) + true"), 12);
}

TEST(CExpression, ListsEachNameOnce) {
  const auto e = CExpression::parse("p.size.k % blockDim.x == s[0x1] + param_0@16 + p.size.k+1");
  EXPECT_EQ(e.names(), (Names{"p.size.k", "blockDim.x", "s[1]", "param_0+16"}));
  EXPECT_EQ(e.evaluate(Values{7, 4, -6, 1}), 1);
  EXPECT_EQ(CExpression::spell("param_0+16"), "param_0@16");
}

TEST(CExpression, GivesNothingWhereCIsUndefined) {
  EXPECT_EQ(valueOf("1 / n", {0}), std::nullopt);
  EXPECT_EQ(valueOf("1 + 1 % n", {0}), std::nullopt);
  EXPECT_EQ(valueOf("1 << n", {64}), std::nullopt);
  EXPECT_EQ(valueOf("n == 0 || 8 % n == 0", {0}), 1);
  EXPECT_EQ(valueOf("n != 0 && 8 % n == 0", {0}), 0);
  EXPECT_EQ(valueOf("n ? 8 / n : 5", {0}), 5);
  const std::int64_t least = std::numeric_limits<std::int64_t>::min();
  EXPECT_EQ(valueOf("n / -1 + n % -1", {least}), least);
}

TEST(CExpression, FoldsItsConstants) {
  EXPECT_EQ(CExpression::parse("k % (4 * 16) == 0 && k >= 64 && m > -1").constants(),
            (Values{-1, 0, 64}));
}

TEST(CExpression, SplitsIntoConjuncts) {
  const auto parts = CExpression::parse(" (a + 1) > b  && ((c || a) && (d) < (2)) ").conjuncts();
  ASSERT_EQ(parts.size(), 3U);
  EXPECT_EQ(parts[0].text(), "(a + 1) > b");
  EXPECT_EQ(parts[1].names(), (Names{"c", "a"}));
  EXPECT_EQ(parts[2].text(), "(d) < (2)");
  EXPECT_EQ(CExpression::parse("a && b || c").conjuncts().size(), 1U);
}

TEST(CExpression, SaysWhereTheTextIsWrong) {
  EXPECT_EQ(errorOf(""), "1: expected a name, a number or '('");
  EXPECT_EQ(errorOf("k % == 0"), "5: expected a name, a number or '('");
  EXPECT_EQ(errorOf("k = 64"), "3: '=' assigns; compare with '=='");
  EXPECT_EQ(errorOf("(k > 1"), "7: expected ')'");
  EXPECT_EQ(errorOf("k > 1 and m"), "7: expected an operator");
  EXPECT_EQ(errorOf("k > 1.5"), "5: expected an integer of at most 64 bits");
  EXPECT_EQ(errorOf("k > 99999999999999999999"), "5: expected an integer of at most 64 bits");
  EXPECT_EQ(errorOf("1 + abs(k)"), "5: unknown function 'abs'; there are min and max");
}

TEST(CExpression, RefusesEndlessNesting) {
  std::string chain = "1";
  for (int i = 0; i < 1000; ++i)
    chain += "+1";
  for (const std::string& text : {std::string(100000, '('), std::string(100000, '!'), chain})
    EXPECT_NE(errorOf(text).find("nested too deeply"), std::string::npos);
}

} // namespace
} // namespace warplint
