// Runs with the race check off, summed up for the search for arguments.
#pragma once

#include "analyzer/exec/search.h"
#include "analyzer/mlir/interpreter/run.h"

namespace warplint::ir {

/// No run takes more steps.
constexpr std::uint64_t mostSteps = 2'000'000;

/// The arguments that a kernel is worth checking with, the deepest first.
std::vector<exec::ChosenTrial> chooseTrials(const Program& program, Semantics& semantics,
                                            exec::Inputs& inputs);

} // namespace warplint::ir
