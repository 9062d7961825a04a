// The sum of several rounds of edits, kept as edits of the original files.
#pragma once

#include "warplint/report.h"

namespace warplint::rewriter {

/// Its edits are sorted by file and offset, and no two of them touch.
class Patch {
public:
  Patch() = default;
  /// Joins edits that touch, insertions at one offset in the order given. Nothing if two overlap.
  static std::optional<Patch> of(std::vector<Edit> edits);

  const std::vector<Edit>& edits() const { return edits_; }

  /// This patch followed by `next`, whose offsets count in the patched text.
  Patch then(const Patch& next) const;

  std::string apply(const std::string& file, std::string_view original) const;

  /// Where a byte of the patched file came from; for a new byte, the start of its edit.
  std::size_t originOf(const std::string& file, std::size_t offset) const;

private:
  void absorb(const Edit& next);

  std::vector<Edit> edits_;
};

} // namespace warplint::rewriter
