#include "rewriter/excerpt.h"

#include "rewriter/lines.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <iterator>
#include <utility>

namespace warplint::rewriter {
namespace {

bool holdsCode(llvm::StringRef text) {
  return llvm::any_of(llvm::split(text, '\n'), [](llvm::StringRef line) {
    return !line.trim().empty() && !line.ltrim().starts_with("//");
  });
}

} // namespace

Excerpt::Excerpt(std::string_view whole, const std::vector<ByteRange>& kept) {
  for (const ByteRange range : kept) {
    pieces_.push_back({range, text_.size()});
    text_ += whole.substr(range.begin, range.end - range.begin);
  }
}

std::size_t Excerpt::cutBefore(std::size_t offset) const {
  const Piece& piece = *std::prev(std::ranges::upper_bound(pieces_, offset, {}, &Piece::start));
  return piece.inWhole.begin - piece.start;
}

std::optional<Patch> Excerpt::narrow(const Patch& patch) const {
  std::vector<Edit> edits = patch.edits();
  for (Edit& edit : edits) {
    const auto next = std::ranges::upper_bound(
        pieces_, edit.offset, {}, [](const Piece& piece) { return piece.inWhole.begin; });
    if (next == pieces_.begin() || edit.offset + edit.length > std::prev(next)->inWhole.end)
      return std::nullopt;
    edit.offset -= std::prev(next)->inWhole.begin - std::prev(next)->start;
  }
  return Patch::of(std::move(edits));
}

Excerpter::Excerpter(const SourceText& source, KernelRanges kernels)
    : source_(source), kernels_(std::move(kernels)) {
  std::vector<ByteRange> cuts;
  llvm::append_range(cuts, llvm::make_second_range(kernels_));
  std::ranges::sort(cuts);
  cuts.push_back({source.text().size(), source.text().size()});
  std::size_t begin = 0;
  for (const ByteRange cut : cuts) {
    if (begin == 0 || holdsCode(source.slice({begin, cut.begin})))
      common_.push_back({begin, cut.begin});
    begin = cut.end;
  }
}

Excerpt Excerpter::of(const Scope& scope) const {
  std::vector<ByteRange> kept = common_;
  for (const std::string& symbol : scope)
    if (const auto kernel = kernels_.find(symbol); kernel != kernels_.end())
      kept.push_back(kernel->second);
  std::ranges::sort(kept);
  return {source_.text(), kept};
}

bool Excerpter::isInside(const Edit& edit, const Scope& scope) const {
  return llvm::any_of(scope, [&](const std::string& symbol) {
    const auto kernel = kernels_.find(symbol);
    return kernel != kernels_.end() && kernel->second.begin < edit.offset &&
           edit.offset + edit.length < kernel->second.end;
  });
}

KernelRanges mlirKernelRanges(const SourceText& source, const Report& report) {
  KernelRanges ranges;
  Scope seen;
  unsigned lastLine = 0;
  for (const Kernel& kernel : report.kernels) {
    // A log of dumps is compared dump by dump, and must stay whole.
    if (!seen.insert(kernel.symbol).second)
      return {};
    const unsigned first = kernel.location.line;
    const llvm::StringRef head = llvm::StringRef(source.line(first)).trim();
    if (first <= lastLine || !head.split(' ').first.ends_with(".func") || !head.ends_with("{"))
      continue;
    const std::string closing = std::string(indentationAt(source, source.lineStart(first))) + "}";
    for (lastLine = first; ++lastLine <= source.lineCount();)
      if (source.line(lastLine).starts_with(closing)) {
        ranges[kernel.symbol] = {source.lineStart(first), source.lineStart(lastLine + 1)};
        break;
      }
  }
  return ranges;
}

} // namespace warplint::rewriter
