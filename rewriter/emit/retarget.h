// The `.version` and `.target` directives of a PTX text.
#pragma once

#include "rewriter/emit/target.h"
#include "warplint/source.h"

namespace warplint::emit {

/// Throws `EmitError` if the text names no known target.
Target targetOfPtx(const SourceText& ptx);

/// The text for `target`, with its `.version` raised as far as the target and the instructions
/// need. Every line keeps its number. Throws `EmitError` at an instruction that the target lacks.
std::string retarget(const SourceText& ptx, Target target);

} // namespace warplint::emit
