// Sums up a run for the search.
#pragma once

#include "analyzer/ptx/run/run.h"

namespace warplint::ptx {

exec::Trial summarise(const Code& code, const RunResult& result);

/// The value that the predicate at `pc` has never had, if that would reach new code.
std::optional<bool> unexploredOutcome(const Code& code, std::span<const Point> points, Pc pc);

/// Whether the comparison has ever worked towards its predicate being `outcome`.
bool hasSupported(const Point& comparison, const Clause& clause, bool outcome);

} // namespace warplint::ptx
