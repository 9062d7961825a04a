// A CUDA file is checked as it was saved, and the user may have typed since.
#pragma once

#include "tools/lsp/protocol.h"

#include <cstddef>
#include <string_view>

namespace warplint::lsp {

/// Carries positions from one text to a later one, by the lines that both start and end with.
class LineMap {
public:
  LineMap() = default;
  LineMap(std::string_view before, std::string_view after);

  /// Line ends, a byte order mark and the encoding may differ, since editors convert those.
  bool isIdentity() const { return isIdentity_; }

  Range map(const Range& range) const { return {map(range.start), map(range.end)}; }

private:
  Position map(Position position) const;

  bool isIdentity_ = true;
  /// The lines [first_, endBefore_) have become [first_, endAfter_).
  std::size_t first_ = 0;
  std::size_t endBefore_ = 0;
  std::size_t endAfter_ = 0;
};

} // namespace warplint::lsp
