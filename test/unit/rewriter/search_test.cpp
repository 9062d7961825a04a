// The search, on a toy language: a text is a set of letters, and a rule says which faults it has.
#include "rewriter/search.h"

#include <gtest/gtest.h>

namespace warplint::rewriter {
namespace {

/// A capital letter is an unsafe candidate.
struct Toy : Subject {
  std::function<std::vector<std::string>(const std::string& text)> faultsOf;
  std::map<std::string, std::string> candidatesFor;
  /// A text with this letter is only partly checked.
  char blinding = 0;
  /// A text with this letter is not confirmed.
  char unbuildable = 0;
  Effort effort{4, 6};
  mutable unsigned analyses = 0;

  static constexpr std::string_view original =
      "....................................................";

  std::shared_ptr<Version> check(const Patch& patch, const Scope& scope) const override;
  bool confirms(const Version& version) const override {
    return version.patch.apply("toy", original).find(unbuildable) == std::string::npos;
  }

  SearchResult repair(Safety allowed = Safety::Safe) const {
    const std::shared_ptr<Version> start = check({}, {});
    const auto all = [](const Finding&) { return true; };
    return search(*this, start, {wantedFindings(*start, all), {}, allowed, effort});
  }
};

struct ToyVersion : Version {
  const Toy* toy = nullptr;

  std::vector<Fix> propose(std::size_t finding) override {
    std::vector<Fix> fixes;
    const auto letters = toy->candidatesFor.find(report().findings[finding].rule);
    for (const char letter : letters == toy->candidatesFor.end() ? "" : letters->second)
      fixes.push_back({{letter},
                       letter < 'a' ? Safety::Unsafe : Safety::Safe,
                       {{"toy", std::size_t{2} * (letter % 32 - 1), 1, {letter}}}});
    return fixes;
  }
};

std::shared_ptr<Version> Toy::check(const Patch& patch, const Scope& /*scope*/) const {
  ++analyses;
  const std::string text = patch.apply("toy", original);
  auto version = std::make_shared<ToyVersion>();
  version->toy = this;
  version->patch = patch;
  Report& report = version->diagnosis.report;
  report.kernels.emplace_back().status =
      text.find(blinding) == std::string::npos ? KernelStatus::Checked : KernelStatus::Partial;
  for (const std::string& fault : faultsOf(text)) {
    report.findings.emplace_back().rule = fault;
    version->diagnosis.records.emplace_back();
    version->identities.push_back({fault, {fault}});
  }
  return version;
}

using Faults = std::vector<std::string>;

bool has(const std::string& text, std::string_view anyOf) {
  return text.find_first_of(anyOf) != std::string::npos;
}

Faults titles(const SearchResult& outcome) {
  Faults titles;
  for (const CheckedFix& checked : outcome.fixes)
    titles.push_back(checked.fix.title);
  return titles;
}

TEST(Search, TakesTheFirstCandidateThatHelps) {
  Toy toy;
  toy.faultsOf = [](const auto& text) { return has(text, "bc") ? Faults{} : Faults{"race"}; };
  toy.candidatesFor = {{"race", "abc"}};
  EXPECT_EQ(titles(toy.repair()), Faults{"b"});
}

TEST(Search, RefusesANewFindingAndALossOfCoverage) {
  Toy toy;
  toy.faultsOf = [](const auto& text) {
    return has(text, "a") ? Faults{"other"} : has(text, "bc") ? Faults{} : Faults{"race"};
  };
  toy.blinding = 'b';
  toy.candidatesFor = {{"race", "abc"}};
  EXPECT_EQ(titles(toy.repair()), Faults{"c"});
}

TEST(Search, JoinsStepsThatOnlyHelpTogether) {
  Toy toy;
  toy.faultsOf = [](const auto& text) {
    return !has(text, "w") ? Faults{"wait"} : !has(text, "b") ? Faults{"race"} : Faults{};
  };
  toy.candidatesFor = {{"wait", "w"}, {"race", "b"}};
  const SearchResult outcome = toy.repair();
  ASSERT_EQ(titles(outcome), Faults{"w; b"});
  EXPECT_EQ(outcome.fixes[0].fix.edits.size(), 2);
}

TEST(Search, NeverGoesOnFromADeadlock) {
  Toy toy;
  toy.faultsOf = [](const auto& text) {
    return has(text, "d") ? Faults{} : has(text, "a") ? Faults{"barrier-deadlock"} : Faults{"race"};
  };
  toy.candidatesFor = {{"race", "a"}, {"barrier-deadlock", "d"}};
  EXPECT_EQ(titles(toy.repair()), Faults{});
}

TEST(Search, DropsAFixThatALaterOneCovers) {
  Toy toy;
  toy.faultsOf = [](const auto& text) {
    return has(text, "b") ? Faults{} : has(text, "a") ? Faults{"two"} : Faults{"one", "two"};
  };
  toy.candidatesFor = {{"one", "a"}, {"two", "b"}};
  const SearchResult outcome = toy.repair();
  ASSERT_EQ(titles(outcome), Faults{"b"});
  EXPECT_EQ(outcome.fixes[0].mended, (std::set<std::size_t>{0, 1}));
}

TEST(Search, ReturnsToAFindingOnceAnotherIsMended) {
  Toy toy;
  toy.faultsOf = [](const auto& text) {
    return !has(text, "b") ? Faults{"one", "two"} : !has(text, "a") ? Faults{"one"} : Faults{};
  };
  toy.candidatesFor = {{"one", "a"}, {"two", "b"}};
  EXPECT_EQ(titles(toy.repair()), (Faults{"b", "a"}));
}

TEST(Search, UsesAnUnsafeFixOnlyIfAllowedAndNeeded) {
  Toy toy;
  toy.faultsOf = [](const auto& text) { return has(text, "Ua") ? Faults{} : Faults{"count"}; };
  toy.candidatesFor = {{"count", "U"}};
  EXPECT_EQ(titles(toy.repair(Safety::Safe)), Faults{});
  EXPECT_EQ(titles(toy.repair(Safety::Unsafe)), Faults{"U"});
  toy.candidatesFor = {{"count", "Ua"}};
  EXPECT_EQ(titles(toy.repair(Safety::Unsafe)), Faults{"a"});
}

TEST(Search, LooksFurtherIfTheResultIsNotConfirmed) {
  Toy toy;
  toy.faultsOf = [](const auto& text) { return has(text, "ab") ? Faults{} : Faults{"race"}; };
  toy.candidatesFor = {{"race", "ab"}};
  toy.unbuildable = 'a';
  EXPECT_EQ(titles(toy.repair()), Faults{"b"});
}

/// Each letter up to 't' is a fault, which that letter mends. The letter 'z' does harm.
Toy withTwentyFaults() {
  Toy toy;
  toy.faultsOf = [](const auto& text) {
    Faults faults(has(text, "z") ? 1 : 0, "harm");
    for (char letter = 'a'; letter <= 't'; ++letter)
      if (!has(text, {&letter, 1}))
        faults.push_back({letter});
    return faults;
  };
  for (char letter = 'a'; letter <= 't'; ++letter)
    toy.candidatesFor[{letter}] = {letter};
  return toy;
}

TEST(Search, MendsManyFindingsInOneAnalysis) {
  const Toy toy = withTwentyFaults();
  const SearchResult outcome = toy.repair();
  ASSERT_EQ(outcome.fixes.size(), 20);
  for (const CheckedFix& checked : outcome.fixes)
    EXPECT_EQ(checked.mended, std::set<std::size_t>{std::size_t(checked.fix.title[0] - 'a')});
  EXPECT_EQ(toy.analyses, 1 + 2 + 1);
}

TEST(Search, KeepsUselessAndHarmfulCandidatesOutOfABatch) {
  Toy toy = withTwentyFaults();
  toy.candidatesFor["k"] = "yk";
  toy.candidatesFor["p"] = "zp";
  const SearchResult outcome = toy.repair();
  EXPECT_EQ(outcome.fixes.size(), 20);
  EXPECT_FALSE(has(outcome.result->patch.apply("toy", Toy::original), "yz"));
}

TEST(Search, StopsAtItsTotalEvenIfAllGoesWell) {
  Toy toy = withTwentyFaults();
  toy.effort.total = 2;
  EXPECT_EQ(toy.repair().fixes.size(), 2);
  EXPECT_EQ(toy.analyses, 1 + 2);
}

TEST(Search, GivesUpAfterItsEffort) {
  Toy toy;
  toy.faultsOf = [](const auto&) { return Faults{"one", "two", "three"}; };
  toy.candidatesFor = {{"one", "abcdefgh"}, {"two", "abcdefgh"}, {"three", "abcdefgh"}};
  EXPECT_EQ(titles(toy.repair()), Faults{});
  EXPECT_EQ(toy.analyses, 1 + 6);
}

} // namespace
} // namespace warplint::rewriter
