// The words of a PTX or MLIR text. Emitting code needs no more than the names of its instructions,
// and must also serve kernels that the readers check only in part.
#pragma once

#include "warplint/source.h"

namespace warplint::emit {

/// A name with all its dotted qualifiers, a directive, or a number. It points into the text.
using Word = std::string_view;

/// Skips comments and strings, but for the quoted name of an MLIR operation in generic form.
std::vector<Word> wordsOf(std::string_view text);

ByteRange rangeOf(Word word, const SourceText& source);

} // namespace warplint::emit
