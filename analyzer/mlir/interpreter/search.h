// Chooses the arguments that a kernel is checked with.
//
// Trial runs have the race check off. Starting from the least values, the search raises one input
// at a time, then all together, and keeps what makes a run deeper. It then tries 0, 1 and 2 for
// each. For events still unreached, it moves inputs by the differences seen at comparisons.
#pragma once

#include "analyzer/mlir/interpreter/coverage.h"

namespace warplint::ir {

/// No run takes more steps.
constexpr std::uint64_t mostSteps = 2'000'000;

struct ChosenRun {
  Choice choice;
  /// A host might never pass these values, so a hang under them proves nothing.
  bool isUnusual = false;
};

/// The deepest run first, then the cheapest that add coverage or hang. Never empty.
std::vector<ChosenRun> chooseRuns(const Program& program, Semantics& semantics, Inputs& inputs);

} // namespace warplint::ir
