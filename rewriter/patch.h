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
  /// Whether an edit has brought this byte of the patched file.
  bool isNew(const std::string& file, std::size_t offset) const;

private:
  void absorb(const Edit& next);
  void findStarts();
  /// The last edit of `file` whose new text starts at or before this offset of the patched file.
  std::optional<std::size_t> editUpTo(const std::string& file, std::size_t offset) const;

  std::vector<Edit> edits_;
  /// For each edit, where its text starts in the patched file.
  std::vector<std::size_t> starts_;
};

} // namespace warplint::rewriter
