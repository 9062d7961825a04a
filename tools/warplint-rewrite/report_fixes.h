// Applying the fixes that an earlier run wrote into a JSON report.
#pragma once

#include "tools/common/text_file.h"
#include "warplint/repair.h"

namespace warplint::tools {

/// Takes for each finding in `file` its first fix up to the safety `allowed`. Throws `Failure` if
/// the report cannot be read, is about other files, or was made before `file` last changed.
Repair applyReportFixes(const TextFile& file, const std::string& reportPath, Safety allowed);

} // namespace warplint::tools
