// Candidates for a fix in the user's CUDA source.
#pragma once

#include "rewriter/cuda/seams.h"
#include "rewriter/proposer.h"
#include "rewriter/ptx/body.h"

namespace warplint::rewriter::cuda {

/// `diagnosis` is of `code`, which was compiled from the files that `files` gives. Those are built
/// for all of `architectures`.
std::unique_ptr<Proposer> makeProposer(const ptx::Code& code, const driver::Diagnosis& diagnosis,
                                       FileLookup files, std::vector<std::string> architectures);

} // namespace warplint::rewriter::cuda
