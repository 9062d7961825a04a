// A line on standard error for each run and goal, if `WARPLINT_TRACE_RUNS` is set.
#pragma once

#include "analyzer/explore/runs.h"

namespace warplint::explore {

bool isTracing();
void traceRun(const Runs& runs, const Sample& sample);
void traceGoal(const Target& target, std::string_view what, const Goal& goal,
               std::span<const Literal> conditions);

} // namespace warplint::explore
