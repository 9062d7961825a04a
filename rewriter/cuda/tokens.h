// Just enough of C++'s tokens to find where statements begin and end.
#pragma once

#include "warplint/source.h"

namespace warplint::rewriter::cuda {

/// Words, literals and single punctuation marks, without comments and preprocessor lines. Of an
/// `#if` with several arms, every arm is kept.
std::vector<ByteRange> tokenize(std::string_view text);

} // namespace warplint::rewriter::cuda
