// Showing that an edit of CUDA source has added order and changed nothing else.
//
// The statements were found without expanding macros, so a brace or a new statement may have moved
// old code into a loop or out of a branch. The compiler settles that. If the accesses are the same,
// and the edit only put statements between statements, all is well. Otherwise the edit is compiled
// again with an empty statement for each new one, and must give the PTX that there was before.
#pragma once

#include "rewriter/cuda/seams.h"
#include "rewriter/patch.h"
#include "rewriter/ptx/body.h"

#include <functional>
#include <map>
#include <string>

namespace warplint::rewriter::cuda {

/// How many instructions there are of each kind, source line and depth in loops.
using Census = std::map<std::string, unsigned>;

/// Of all that touches global, shared or tensor memory. `nameOf` gives a source position a name
/// that no patch changes.
Census accessesOf(const ptx::Code& code,
                  const std::function<std::string(const std::vector<SourcePosition>&)>& nameOf);

/// Whether `patch`, of the files that `originals` gives, may regroup their statements.
bool mayRegroup(const Patch& patch, const FileLookup& originals);

/// `patch` with an empty statement for each that it adds, and every line under its old number.
Patch skeletonOf(const Patch& patch, const FileLookup& originals);

bool haveSameInstructions(const ptx::Code& one, const ptx::Code& other);

} // namespace warplint::rewriter::cuda
