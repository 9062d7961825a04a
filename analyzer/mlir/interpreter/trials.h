// Runs with the race check off, summed up for the search for arguments; and what runs leave out.
#pragma once

#include "analyzer/exec/search.h"
#include "analyzer/mlir/interpreter/run.h"

namespace warplint::ir {

/// No run takes more steps.
constexpr std::uint64_t mostSteps = 2'000'000;

/// The arguments that a kernel is worth checking with, the deepest first.
std::vector<exec::ChosenTrial> chooseTrials(const Program& program, Semantics& semantics,
                                            exec::Inputs& inputs);

/// Adds the visits of one run to those of others.
void addVisits(std::vector<Visits>& total, const std::vector<Visits>& more);

/// The sites of events that no run reached, though other inputs might. An event is left out if it
/// lies behind a branch that no input can turn.
std::vector<sync::SiteId> unreachedEvents(const Program& program,
                                          const std::vector<Visits>& visits);

} // namespace warplint::ir
