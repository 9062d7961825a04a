#include "driver/fingerprint.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <map>

namespace warplint::driver {
namespace {

std::string_view afterLast(std::string_view text, std::string_view separators) {
  const std::size_t separator = text.find_last_of(separators);
  return separator == std::string_view::npos ? text : text.substr(separator + 1);
}

std::string_view baseName(const std::optional<SourcePosition>& position) {
  return position ? afterLast(position->file, "/\\") : "";
}

} // namespace

// Namespaces go too: nvcc names those of internal linkage after a hash of the file's path.
std::string familyName(std::string_view kernelName) {
  return std::string(afterLast(kernelName.substr(0, kernelName.find('<')), ":"));
}

std::string likeness(const Finding& finding, std::string_view family, std::string_view variant) {
  std::vector<llvm::StringRef> parts{finding.rule, finding.pattern, family, variant,
                                     baseName(finding.source)};
  for (const WitnessAccess& access : finding.witness.accesses) {
    parts.emplace_back(access.action);
    parts.emplace_back(access.unit);
  }
  // An MLIR value's name is as fleeting as a register's.
  if (const auto& bytes = finding.witness.bytes; bytes && !bytes->buffer.starts_with('%'))
    parts.emplace_back(bytes->buffer);
  return llvm::utohexstr(llvm::xxh3_64bits(llvm::join(parts, "\n")), /*LowerCase=*/true,
                         /*Width=*/16);
}

void numberFingerprints(std::span<Finding> findings) {
  std::map<std::string, std::vector<Finding*>> alike;
  for (Finding& finding : findings)
    alike[finding.fingerprint.substr(0, finding.fingerprint.find('-'))].push_back(&finding);
  for (auto& [hash, members] : alike) {
    std::ranges::stable_sort(members, {}, [](const Finding* finding) {
      return finding->source ? finding->source->line : 0;
    });
    unsigned number = 0;
    for (Finding* finding : members)
      finding->fingerprint = hash + "-" + std::to_string(++number);
  }
}

} // namespace warplint::driver
