#include "test/unit/explore/toy.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace warplint::explore {
namespace {

using exec::KernelAnalysis;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Index mirrored{.isMirrored = true};

/// Each thread hands a value to another.
void exchange(Toy& toy, const Toy::Body& between) {
  toy.store();
  between();
  toy.load(mirrored);
}

void race(Toy& toy) {
  exchange(toy, [] {});
}

std::vector<sync::Level> levelsOf(const KernelAnalysis& analysis) {
  std::vector<sync::Level> levels;
  levels.reserve(analysis.hazards.size());
  for (const exec::WitnessedHazard& found : analysis.hazards)
    levels.push_back(found.hazard.level());
  return levels;
}

/// In the run that shows the first hazard.
std::int64_t witnessOf(const KernelAnalysis& analysis, std::string_view name) {
  for (const Argument& argument : analysis.hazards.at(0).arguments)
    if (argument.name == name)
      return argument.value;
  throw std::out_of_range(std::string(name));
}

void expectClean(const KernelAnalysis& analysis) {
  EXPECT_EQ(analysis.status, KernelStatus::Checked);
  EXPECT_THAT(levelsOf(analysis), IsEmpty());
}

auto assumes(const std::string& kind) {
  return Contains(Field(&exec::Assumption::kind, kind));
}

TEST(Coverage, ARightKernelIsCheckedWithEveryEventRun) {
  Toy toy;
  toy.repeat(toy.argument("K"), 32, [&] {
    exchange(toy, [&] { toy.barrier(); });
    toy.barrier();
  });
  const KernelAnalysis analysis = toy.analyse();
  expectClean(analysis);
  EXPECT_EQ(analysis.events, 4U);
  EXPECT_EQ(analysis.eventsRun, 4U);
}

TEST(Coverage, ABarrierThatOneModeSkipsIsMissed) {
  Toy toy;
  const TermId isOther = toy.terms.negation(toy.compute(Operator::Equal, toy.argument("mode"), 7));
  exchange(toy, [&] { toy.when(isOther, [&] { toy.barrier(); }); });
  const KernelAnalysis analysis = toy.analyse();
  ASSERT_THAT(levelsOf(analysis), ElementsAre(sync::Level::Error));
  EXPECT_EQ(witnessOf(analysis, "mode"), 7);
}

TEST(Coverage, ABarrierIsSkippedWhileTheAccessesRoundItRun) {
  Toy toy;
  const TermId a = toy.argument("a");
  const TermId b = toy.argument("b");
  toy.store();
  toy.when(toy.terms.make(Operator::Less, {.bits = 32}, a, b), [&] { toy.barrier(); });
  toy.when(toy.less(1, b), [&] { toy.load(mirrored); });
  const KernelAnalysis analysis = toy.analyse();
  ASSERT_THAT(levelsOf(analysis), ElementsAre(sync::Level::Error));
  EXPECT_GE(witnessOf(analysis, "a"), witnessOf(analysis, "b"));
}

TEST(Coverage, CodeForANegativeArgumentIsRun) {
  Toy toy;
  toy.when(toy.compute(Operator::Less, toy.argument("direction"), -4), [&] { race(toy); });
  const KernelAnalysis analysis = toy.analyse();
  ASSERT_THAT(levelsOf(analysis), ElementsAre(sync::Level::Error));
  EXPECT_LT(witnessOf(analysis, "direction"), -4);
}

TEST(Coverage, ASecondTripShowsAnOverwriteAtWholeTiles) {
  Toy toy;
  toy.repeat(toy.argument("K"), 64, [&] { exchange(toy, [&] { toy.barrier(); }); });
  const KernelAnalysis analysis = toy.analyse();
  ASSERT_THAT(levelsOf(analysis), ElementsAre(sync::Level::Error));
  EXPECT_EQ(analysis.hazards[0].hazard.fault, sync::Fault::WarRace);
  EXPECT_GE(witnessOf(analysis, "K"), 128);
  EXPECT_EQ(witnessOf(analysis, "K") % 64, 0);
}

TEST(Coverage, ASecondTileIsRunWithAShallowInnerLoop) {
  Toy toy;
  const TermId depth = toy.argument("K");
  toy.repeat(toy.argument("tiles"), 1, [&] {
    toy.repeat(depth, 1, [&] {
      toy.when([&](std::int64_t trip) { return toy.terms.constant(trip > 0); },
               [&] { toy.barrier(); });
    });
    exchange(toy, [&] { toy.barrier(); });
  });
  const KernelAnalysis analysis = toy.analyse();
  ASSERT_THAT(levelsOf(analysis), ElementsAre(sync::Level::Error));
  EXPECT_LE(witnessOf(analysis, "K"), 1);
  EXPECT_GE(witnessOf(analysis, "tiles"), 2);
}

TEST(Coverage, AnIndexThatAnArgumentShiftsIsTriedAtSeveralDistances) {
  Toy toy;
  toy.store();
  // At the argument's first value, each thread reads its own cell.
  toy.load({.shift = toy.compute(Operator::Sub, toy.argument("shift"), 1), .wraps = true});
  EXPECT_THAT(levelsOf(toy.analyse()), ElementsAre(sync::Level::Error));
}

TEST(Coverage, WhatARangeRulesOutIsNoGoal) {
  Toy toy;
  const TermId remainder = toy.compute(Operator::And, toy.argument("n"), 3);
  exchange(toy, [&] { toy.barrier(); });
  toy.when(toy.less(3, remainder), [&] { toy.store(); });
  expectClean(toy.analyse());
}

TEST(Coverage, AFaultBehindABranchThatWasNotTurnedMakesTheKernelPartial) {
  Toy toy;
  const TermId hash = toy.terms.unknown(toy.terms.constant(0), toy.terms[toy.argument("n")].taint);
  // The run takes an unrecorded value for what it was, so no argument turns this.
  toy.when(toy.less(0, hash), [&] { race(toy); });
  const KernelAnalysis analysis = toy.analyse();
  EXPECT_THAT(levelsOf(analysis), IsEmpty());
  EXPECT_EQ(analysis.status, KernelStatus::Partial);
  EXPECT_THAT(analysis.unreached, testing::SizeIs(2));
  EXPECT_THAT(analysis.assumptions, assumes("branch-not-taken"));
}

TEST(Coverage, ASpentBudgetMakesTheKernelPartial) {
  Toy toy;
  toy.mostSteps = 2;
  exchange(toy, [&] { toy.barrier(); });
  const KernelAnalysis analysis = toy.analyse();
  EXPECT_EQ(analysis.status, KernelStatus::Partial);
  EXPECT_THAT(analysis.gap, testing::Optional(Field(&exec::Gap::code, exec::GapCode::Budget)));
}

/// Its only barrier runs if there is at least one whole tile.
void skipBarrierBelowOneTile(Toy& toy) {
  const TermId tiles = toy.compute(Operator::Div, toy.argument("K"), 64);
  exchange(toy, [&] { toy.repeat(tiles, 1, [&] { toy.barrier(); }); });
}

TEST(Levels, AFaultBelowOneTileIsAWarningThatNamesItsCondition) {
  Toy toy;
  skipBarrierBelowOneTile(toy);
  const KernelAnalysis analysis = toy.analyse();
  ASSERT_THAT(levelsOf(analysis), ElementsAre(sync::Level::Warning));
  EXPECT_THAT(analysis.hazards[0].hazard.guesses, ElementsAre("when K is below 64"));
  EXPECT_EQ(analysis.hazards[0].assume, "K >= 64");
}

TEST(Facts, TheAssumptionThatAWarningNamesSettlesIt) {
  Toy toy;
  skipBarrierBelowOneTile(toy);
  const KernelAnalysis analysis = toy.analyse({.assumptions = {"K >= 64"}});
  expectClean(analysis);
  EXPECT_THAT(analysis.assumptions, assumes("stated"));
}

TEST(Facts, AssumptionsThatNothingSatisfiesMakeTheKernelPartial) {
  Toy toy;
  skipBarrierBelowOneTile(toy);
  const KernelAnalysis analysis = toy.analyse({.assumptions = {"K > 8 && K < 4"}});
  EXPECT_EQ(analysis.status, KernelStatus::Partial);
  EXPECT_THAT(analysis.gap, testing::Optional(Field(&exec::Gap::code, exec::GapCode::Assumptions)));
}

TEST(Facts, AFaultAtArgumentsThatWereReallyPassedIsAnError) {
  Toy toy;
  skipBarrierBelowOneTile(toy);
  const KernelAnalysis analysis = toy.analyse({.observedParams = {{.name = "K", .value = 40}}});
  ASSERT_THAT(levelsOf(analysis), ElementsAre(sync::Level::Error));
  EXPECT_EQ(witnessOf(analysis, "K"), 40);
}

TEST(Fit, ArgumentsThatLeaveTheArrayAreSetAsideInTheOpen) {
  Toy toy;
  toy.store();
  toy.barrier();
  toy.load({.shift = toy.argument("offset"), .threads = 120});
  const KernelAnalysis analysis = toy.analyse();
  expectClean(analysis);
  EXPECT_THAT(analysis.setAside, testing::Not(IsEmpty()));
  EXPECT_THAT(analysis.assumptions, assumes("arguments-fit"));
}

TEST(Fit, TheBlockThatFillsTheArrayIsChosenWhetherOrNotItRaces) {
  for (const bool hasBarrier : {true, false}) {
    Toy toy;
    toy.choices.blocks = {{256}, {64}, {128}};
    exchange(toy, [&] { hasBarrier ? toy.barrier() : void(); });
    const KernelAnalysis analysis = toy.analyse();
    EXPECT_EQ(analysis.threads, Dim3{128});
    EXPECT_EQ(levelsOf(analysis), std::vector(!hasBarrier, sync::Level::Error));
    EXPECT_THAT(analysis.assumptions, assumes("block-shape"));
  }
}

TEST(Fit, AFaultAtOneOfTwoShapesThatFitAlikeIsAWarning) {
  Toy toy(64);
  toy.choices.blocks = {{128}, {64}};
  // In the larger block, two threads come to each cell.
  toy.store({.threads = 64});
  toy.load({.wraps = true});
  const KernelAnalysis analysis = toy.analyse();
  ASSERT_THAT(levelsOf(analysis), ElementsAre(sync::Level::Warning));
  EXPECT_THAT(analysis.hazards[0].hazard.guesses, ElementsAre(HasSubstr("128x1x1")));
  EXPECT_EQ(analysis.hazards[0].assume, "blockDim.x == 64");
}

} // namespace
} // namespace warplint::explore
