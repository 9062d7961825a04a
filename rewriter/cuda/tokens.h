// Just enough of C++'s tokens to find where statements begin and end.
#pragma once

#include "warplint/source.h"

namespace warplint::rewriter::cuda {

enum class Directives { Dropped, Kept };

/// Words, literals and single punctuation marks, without comments. A preprocessor line is one
/// token, if it is kept. Of an `#if` with several arms, every arm is read.
std::vector<ByteRange> tokenize(std::string_view text, Directives directives = Directives::Dropped);

} // namespace warplint::rewriter::cuda
