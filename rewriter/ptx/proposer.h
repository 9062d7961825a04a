// Candidates for a fix in PTX.
#pragma once

#include "rewriter/proposer.h"
#include "rewriter/ptx/body.h"

namespace warplint::rewriter::ptx {

std::unique_ptr<Proposer> makeProposer(const Code& code, const driver::Diagnosis& diagnosis);

} // namespace warplint::rewriter::ptx
