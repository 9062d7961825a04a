#include "analyzer/explore/ranges.h"
#include "analyzer/explore/runs.h"
#include "analyzer/explore/solver.h"
#include "test/unit/explore/toy.h"

#include <gtest/gtest.h>

#include <random>

namespace warplint::explore {
namespace {

/// Conditions on two arguments, of a kernel that is never run for them.
class Conditions : public testing::Test {
protected:
  Conditions() : m(toy.argument("m")), n(toy.argument("n")), runs_(finished(toy), launch_, {}) {}

  std::optional<Assignment> solve(const std::vector<Literal>& literals) {
    return Solver(toy, runs_.facts, runs_.roles, 32).solve({.required = literals}, {});
  }
  bool isRuledOut(const std::vector<Literal>& literals) {
    return areInfeasible(literals, toy, runs_.facts, runs_.roles);
  }
  bool hold(const std::vector<Literal>& literals, const Assignment& assignment) {
    Tape tape(toy.terms, literals);
    tape.evaluate(runs_.facts.valuesOf(assignment));
    return tape.failures() == 0;
  }
  TermId combine(Operator op, TermId a, TermId b) { return toy.terms.make(op, {.bits = 32}, a, b); }
  InputId inputOf(TermId term) const { return toy.terms[term].value; }

  Toy toy;
  TermId m;
  TermId n;

private:
  static Toy& finished(Toy& kernel) {
    kernel.analyse();
    return kernel;
  }

  Launch launch_;
  Runs runs_;
};

TEST_F(Conditions, EqualTermsAreOne) {
  EXPECT_EQ(toy.compute(Operator::Add, m, 3), toy.compute(Operator::Add, m, 3));
  EXPECT_EQ(toy.terms.constantOf(toy.compute(Operator::Mul, toy.terms.constant(6), 7)), 42);
}

TEST_F(Conditions, AValueBehindArithmeticIsFound) {
  const TermId tiles = toy.compute(Operator::Div, toy.compute(Operator::Add, m, 95), 96);
  const std::vector<Literal> literals{{toy.compute(Operator::Equal, tiles, 37)}};
  const auto found = solve(literals);
  ASSERT_TRUE(found);
  EXPECT_TRUE(hold(literals, found.value_or(Assignment())));
}

TEST_F(Conditions, InputsThatBoundEachOtherMoveTogether) {
  const std::vector<Literal> literals{{toy.less(500, combine(Operator::Min, m, n))}};
  const auto found = solve(literals);
  ASSERT_TRUE(found);
  EXPECT_TRUE(hold(literals, found.value_or(Assignment())));
  EXPECT_EQ(solve(literals), found);
}

TEST_F(Conditions, TheFifthCopyOfALoopUnrolledByFourIsDead) {
  const TermId rest = combine(Operator::Sub, m, toy.compute(Operator::And, m, -4));
  EXPECT_TRUE(isRuledOut({{toy.less(3, toy.compute(Operator::And, m, 3))}}));
  EXPECT_FALSE(isRuledOut({{toy.less(2, rest)}}));
}

TEST_F(Conditions, ATileIsNoLongerThanItsStride) {
  const TermId start = toy.compute(Operator::Shl, m, 4);
  const TermId end = combine(Operator::Min, toy.compute(Operator::Add, start, 16), n);
  const TermId length = combine(Operator::Sub, end, toy.compute(Operator::Or, start, 3));
  EXPECT_TRUE(isRuledOut({{toy.less(13, length)}}));
  EXPECT_FALSE(isRuledOut({{toy.less(12, length)}}));
}

TEST_F(Conditions, NoAnswerRestsOnAnOverflow) {
  const TermId end = toy.compute(Operator::Mul, m, 128);
  EXPECT_FALSE(solve({{toy.less(0, m)}, {toy.compute(Operator::Less, end, 1)}}));
}

TEST_F(Conditions, NothingThatSomeInputsMeetIsRuledOut) {
  static constexpr Operator operators[] = {
      Operator::Add, Operator::Sub, Operator::Mul, Operator::Div, Operator::Rem, Operator::Min,
      Operator::Max, Operator::And, Operator::Or,  Operator::Xor, Operator::Shl, Operator::Shr};
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the test must repeat.
  std::minstd_rand random(1);
  const auto draw = [&](std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(random() % (high - low + 1));
  };
  for (unsigned round = 0; round < 500; ++round) {
    std::vector<TermId> pool{m, n};
    const auto pick = [&] { return pool[random() % pool.size()]; };
    for (unsigned step = 0; step < 4; ++step) {
      const Operator op = operators[random() % std::size(operators)];
      const bool takesConstant = op >= Operator::Shl || random() % 2;
      const TermId left = pick();
      pool.push_back(combine(op, left, takesConstant ? toy.terms.constant(draw(1, 9)) : pick()));
    }
    const Assignment witness{{inputOf(m), draw(-40, 300)}, {inputOf(n), draw(-40, 300)}};
    std::vector<Literal> literals;
    for (const Operator op : {Operator::Less, Operator::Equal, Operator::Less}) {
      const Literal literal{combine(op, pick(), pool.back())};
      literals.push_back(hold({literal}, witness) ? literal : !literal);
    }
    EXPECT_FALSE(isRuledOut(literals)) << "round " << round;
  }
}

} // namespace
} // namespace warplint::explore
