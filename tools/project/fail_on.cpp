#include "tools/project/fail_on.h"

#include "tools/common/failure.h"
#include "tools/common/nearest.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <array>

namespace warplint::tools {

FailOn FailOn::parse(std::string_view text) {
  FailOn result{.error = false};
  bool never = false;
  const std::array targets{&result.error, &result.warning, &result.incomplete, &never};
  llvm::SmallVector<llvm::StringRef> words;
  llvm::StringRef(text).split(words, ',');
  for (const llvm::StringRef word : words)
    *targets[choose("condition", word.trim(), {"error", "warning", "incomplete", "never"})] = true;
  if (never && words.size() > 1)
    throw Failure("'never' cannot be joined with another condition");
  return result;
}

bool FailOn::fails(const Report& report) const {
  const auto counts = [&](const Finding& finding) {
    return !finding.suppression && ((error && finding.severity == Severity::Error) ||
                                    (warning && finding.severity == Severity::Warning));
  };
  const auto isIncomplete = [](const Kernel& kernel) {
    return kernel.status != KernelStatus::Checked;
  };
  return std::ranges::any_of(report.findings, counts) ||
         (incomplete && std::ranges::any_of(report.kernels, isIncomplete));
}

} // namespace warplint::tools
