// A text with most of its kernels cut out, so that trying a fix costs no more in a file of a
// thousand kernels than in a file of one.
#pragma once

#include "rewriter/version.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace warplint::rewriter {

/// The text of each kernel that can be cut out, by its symbol. The ranges are disjoint.
using KernelRanges = std::map<std::string, ByteRange, std::less<>>;

/// Stretches of a text, put end to end.
class Excerpt {
public:
  /// `kept` is sorted and disjoint.
  Excerpt(std::string_view whole, const std::vector<ByteRange>& kept);

  const std::string& text() const { return text_; }
  /// How many bytes were cut out ahead of this offset of the excerpt.
  std::size_t cutBefore(std::size_t offset) const;
  /// A patch of the whole text as one of the excerpt. Nothing if it edits what was cut out.
  std::optional<Patch> narrow(const Patch& patch) const;

private:
  struct Piece {
    ByteRange inWhole;
    std::size_t start = 0;
  };

  std::string text_;
  std::vector<Piece> pieces_;
};

class Excerpter {
public:
  Excerpter(const SourceText& source, KernelRanges kernels);

  /// The kernels of `scope`, with all that is no kernel's.
  Excerpt of(const Scope& scope) const;
  /// Whether `edit` lies in a kernel of `scope`, and so reaches no other.
  bool isInside(const Edit& edit, const Scope& scope) const;

private:
  const SourceText& source_;
  KernelRanges kernels_;
  /// What lies between the kernels, unless it is only blanks and comments.
  std::vector<ByteRange> common_;
};

/// For MLIR as its printer lays it out: each function that starts a line, and whose closing brace
/// is indented like it.
KernelRanges mlirKernelRanges(const SourceText& source, const Report& report);

} // namespace warplint::rewriter
