#include "tools/lsp/line_map.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace warplint::lsp {
namespace {

using llvm::StringRef;

bool areAlike(StringRef first, StringRef second) {
  const auto plain = [](StringRef line) {
    return llvm::make_filter_range(line, [](char c) { return c != '\r' && llvm::isASCII(c); });
  };
  return llvm::equal(plain(first), plain(second));
}

llvm::SmallVector<StringRef> linesOf(StringRef text) {
  llvm::SmallVector<StringRef> lines;
  text.rtrim("\r\n").split(lines, '\n');
  return lines;
}

} // namespace

LineMap::LineMap(std::string_view before, std::string_view after) {
  const llvm::SmallVector<StringRef> old = linesOf(before);
  const llvm::SmallVector<StringRef> fresh = linesOf(after);
  first_ = std::ranges::mismatch(old, fresh, areAlike).in1 - old.begin();
  endBefore_ = old.size();
  endAfter_ = fresh.size();
  for (; std::min(endBefore_, endAfter_) > first_ &&
         areAlike(old[endBefore_ - 1], fresh[endAfter_ - 1]);
       --endAfter_)
    --endBefore_;
  isIdentity_ = endBefore_ == first_ && endAfter_ == first_;
}

Position LineMap::map(Position position) const {
  if (position.line >= endBefore_)
    position.line = position.line - endBefore_ + endAfter_;
  else if (position.line >= endAfter_)
    position = {static_cast<unsigned>(endAfter_), 0};
  return position;
}

} // namespace warplint::lsp
