#include "warplint/source.h"

#include <algorithm>

namespace warplint {

SourceText::SourceText(std::string name, std::string text)
    : name_(std::move(name)), text_(std::move(text)), lineStarts_{0} {
  const std::string_view view = text_;
  for (auto end = view.find('\n'); end != std::string_view::npos; end = view.find('\n', end + 1))
    lineStarts_.push_back(end + 1);
}

std::string_view SourceText::slice(ByteRange range) const {
  return text().substr(std::min(range.begin, text_.size()), range.end - range.begin);
}

unsigned SourceText::lineOf(std::size_t offset) const {
  return std::upper_bound(lineStarts_.begin(), lineStarts_.end(), offset) - lineStarts_.begin();
}

std::size_t SourceText::lineStart(unsigned line) const {
  return line >= 1 && line <= lineCount() ? lineStarts_[line - 1] : text_.size();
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
