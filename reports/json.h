// The JSON report, written and read back.
#pragma once

#include "warplint/report.h"
#include "warplint/source.h"

#include "llvm/Support/Error.h"

#include <string>

namespace warplint::reports {

/// Whether findings carry their `occurrences`, which can be many and only the result cache needs.
enum class Occurrences { Omit, Keep };

/// Holds every field of the report. Suppressed findings stand apart from the others, and are read
/// back after them. Bytes that are not UTF-8 become U+FFFD.
std::string writeJson(const Report& report, Occurrences occurrences = Occurrences::Omit);

/// The inverse of `writeJson`. An error names the file, the line or key, and the cause. The
/// indices in a report that has been read are all in range.
llvm::Expected<Report> readJson(const SourceText& source);

} // namespace warplint::reports
