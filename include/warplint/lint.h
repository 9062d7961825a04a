// The library's entry point.
#pragma once

#include "warplint/options.h"
#include "warplint/report.h"
#include "warplint/source.h"

namespace warplint {

/// Checks every kernel of one PTX or MLIR text. The report has one input, which carries the error
/// if the text cannot be read, and no fixes. Safe to call from several threads.
Report lint(const SourceText& source, const Options& options);

} // namespace warplint
