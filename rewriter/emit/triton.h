// TTGIR to PTX, through the Triton that the user has installed.
#pragma once

#include "rewriter/emit/target.h"
#include "warplint/source.h"

#include <cstdint>

namespace warplint::emit {

/// From the module's `ttg.target`, if it has one.
std::optional<Target> targetOfTtgir(const SourceText& ttgir);

struct TritonOutput {
  std::string ptx;
  /// The dynamic shared memory that a launch must give; the PTX does not state it.
  std::uint64_t sharedBytes = 0;
  /// The ptxas that Triton itself uses; empty if it is not known.
  std::string ptxas;
};

/// Throws `EmitError` if `python` has no Triton, or one that cannot compile the text.
TritonOutput compileTtgir(const SourceText& ttgir, Target target, const std::string& python);

} // namespace warplint::emit
