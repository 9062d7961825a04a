// Fix candidates for Triton IR and the upstream GPU dialects.
#pragma once

#include "rewriter/proposer.h"

namespace warplint::mlirfix {

std::unique_ptr<rewriter::Proposer>
makeProposer(const SourceText& source, const driver::Diagnosis& diagnosis, const Options& options);

} // namespace warplint::mlirfix
