#include "warplint/source.h"

#include <algorithm>

namespace warplint {

SourceText::SourceText(std::string name, std::string text, unsigned firstLine)
    : name_(std::move(name)), text_(std::move(text)), linesBefore_(firstLine - 1), lineStarts_{0} {
  const std::string_view view = text_;
  for (auto end = view.find('\n'); end != std::string_view::npos; end = view.find('\n', end + 1))
    lineStarts_.push_back(end + 1);
}

std::string_view SourceText::slice(ByteRange range) const {
  return text().substr(std::min(range.begin, text_.size()), range.end - range.begin);
}

unsigned SourceText::lineOf(std::size_t offset) const {
  return linesBefore_ + (std::ranges::upper_bound(lineStarts_, offset) - lineStarts_.begin());
}

std::size_t SourceText::lineStart(unsigned line) const {
  if (line == 0 || line > lineCount())
    return text_.size();
  return lineStarts_[std::max(line, firstLine()) - firstLine()];
}

std::string_view SourceText::line(unsigned line) const {
  if (line == 0)
    return {};
  std::string_view content = slice({lineStart(line), lineStart(line + 1)});
  if (content.ends_with('\n'))
    content.remove_suffix(1);
  if (content.ends_with('\r'))
    content.remove_suffix(1);
  return content;
}

Location SourceText::locate(ByteRange range) const {
  const auto column = [&](std::size_t offset, unsigned line) {
    return static_cast<unsigned>(offset - lineStart(line) + 1);
  };
  const unsigned first = lineOf(range.begin);
  const unsigned last = lineOf(range.end);
  return {name_, first, column(range.begin, first), last, column(range.end, last)};
}

} // namespace warplint
