// NVIDIA's assembler.
#pragma once

#include "rewriter/emit/target.h"
#include "warplint/source.h"

namespace warplint::emit {

/// The cubin of `ptx`. Throws `EmitError` with what `ptxas` says against it.
std::string assemble(const std::string& ptxas, const SourceText& ptx, Target target);

/// Throws `EmitError` at the first instruction that `ptxas` knows the target to lack. Any other
/// complaint is passed over: the PTX may be meant for a newer toolkit.
void confirmTarget(const std::string& ptxas, const SourceText& ptx, Target target);

} // namespace warplint::emit
