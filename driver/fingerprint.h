// Names for findings that outlive edits and recompiles.
#pragma once

#include "warplint/report.h"

#include <span>
#include <string_view>

namespace warplint::driver {

/// What all instances of a kernel template are called: "gemm" for "ns::gemm<64, 3>".
std::string familyName(std::string_view kernelName);

/// A hash of what the finding is about: its rule and pattern, the kernel's family, the names of the
/// source files, the kinds of access and the variable. It holds no line, register or folder.
std::string likeness(const Finding& finding, std::string_view family, std::string_view variant);

/// Makes each fingerprint `LIKENESS-N`, where N counts the findings that are alike in the order of
/// their lines. A fingerprint may be a bare likeness, or already numbered.
void numberFingerprints(std::span<Finding> findings);

} // namespace warplint::driver
