// Grouping drafts by their cause, so that each cause is reported once.
#pragma once

#include "rules/rule.h"

namespace warplint::driver {

/// A draft, and where it came from.
struct Occurrence {
  const RuleInfo* rule = nullptr;
  /// An index into the input's kernels.
  std::size_t kernel = 0;
  /// See `familyName`.
  std::string family;
  /// Its site, and that of its other party, are never null.
  rules::Draft draft;
};

/// The occurrences of one fault; the one to show comes first.
using Cause = std::vector<const Occurrence*>;

/// Two occurrences of one rule and pattern have one cause if
///  1. they share an access, and one point of the kernel lies between all earlier and all later
///     accesses, as with two stores before one missing barrier; or
///  2. one is a copy of the other: unrolled, inlined twice, or in another template instance.
/// The causes are in the order of the input.
std::vector<Cause> groupByCause(std::span<const Occurrence> occurrences, const SourceText& source,
                                Language language);

} // namespace warplint::driver
