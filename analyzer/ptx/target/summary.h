// Puts what a run saw at each command into the explorer's terms.
#pragma once

#include "analyzer/ptx/run/run.h"

namespace warplint::ptx {

explore::Run summarise(const Session& session, const Code& code, RunResult result);

} // namespace warplint::ptx
