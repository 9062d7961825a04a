// Telling PTX from MLIR.
#pragma once

#include "warplint/options.h"
#include "warplint/source.h"

namespace warplint::driver {

/// The language of `source`: `requested` if it is not `Auto`, else by content, and by the file's
/// extension only where the content shows neither. Throws `exec::ReadError` for input that is
/// empty, binary, or in no known language.
Language detectLanguage(const SourceText& source, Language requested);

} // namespace warplint::driver
