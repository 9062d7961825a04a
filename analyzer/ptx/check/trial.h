// Sums up a run for the search.
#pragma once

#include "analyzer/ptx/run/run.h"

namespace warplint::ptx {

exec::Trial summarise(const Code& code, const RunResult& result);

/// The inputs that decide whether the loop goes on.
exec::Taint steeringOf(const LoopCode& loop, const RunResult& result);

} // namespace warplint::ptx
