// Candidates for a fix in the user's CUDA source.
#pragma once

#include "rewriter/cuda/gaps.h"
#include "rewriter/proposer.h"

namespace warplint::rewriter::cuda {

/// `diagnosis` is of `ptx`, which was compiled from the files that `files` gives.
std::unique_ptr<Proposer> makeProposer(const SourceText& ptx, const driver::Diagnosis& diagnosis,
                                       FileLookup files);

} // namespace warplint::rewriter::cuda
