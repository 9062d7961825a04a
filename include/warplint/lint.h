// The library's entry point.
#pragma once

#include "warplint/options.h"
#include "warplint/report.h"
#include "warplint/source.h"

namespace warplint {

/// Checks every kernel of one PTX or MLIR text. The report has one input, which carries the error
/// if the text cannot be read, and no fixes. Safe to call from several threads.
Report lint(const SourceText& source, const Options& options);

/// Joins the reports of several inputs, in the order given, and renumbers kernels and fixes.
/// Findings of one kind on the same source lines, such as a bug seen in a kernel's TTGIR and in
/// its PTX, or in many specialisations, become one finding that names all their kernels and fixes.
Report mergeReports(std::vector<Report> reports);

} // namespace warplint
