// The fix of a wide fence, in PTX and in CUDA source.
#pragma once

#include "rewriter/cuda/seams.h"
#include "rewriter/ptx/body.h"

namespace warplint::rewriter {

/// Both give none for a finding of another rule, and none if the text to be changed also makes a
/// fence that has to stay wide.
std::vector<Fix> narrowInPtx(const ptx::Code& code, const driver::Diagnosis& diagnosis,
                             std::size_t finding);
std::vector<Fix> narrowInSource(const ptx::Code& code, const driver::Diagnosis& diagnosis,
                                std::size_t finding, const cuda::FileLookup& files);

} // namespace warplint::rewriter
