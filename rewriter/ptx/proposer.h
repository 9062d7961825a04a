// Candidates for a fix in PTX.
#pragma once

#include "rewriter/proposer.h"

namespace warplint::rewriter::ptx {

std::unique_ptr<Proposer> makeProposer(const SourceText& source,
                                       const driver::Diagnosis& diagnosis);

} // namespace warplint::rewriter::ptx
