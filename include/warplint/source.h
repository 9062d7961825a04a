// Input text, and positions in it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace warplint {

/// Bytes [begin, end) of an input.
struct ByteRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  auto operator<=>(const ByteRange&) const = default;
};

/// A stretch of an input. Lines and columns start at 1, columns count bytes, and `endColumn` is
/// exclusive.
struct Location {
  std::string file;
  unsigned line = 1;
  unsigned column = 1;
  unsigned endLine = 1;
  unsigned endColumn = 1;

  bool operator==(const Location&) const = default;
};

/// A place in the user's own source, taken from the input's line information.
struct SourcePosition {
  std::string file;
  unsigned line = 1;
  unsigned column = 1;

  bool operator==(const SourcePosition&) const = default;
};

/// The UTF-8 text of one input, under the name that reports give it.
class SourceText {
public:
  /// A part of a file keeps the file's line numbers: the lines before `firstLine` are empty.
  SourceText(std::string name, std::string text, unsigned firstLine = 1);

  const std::string& name() const { return name_; }
  std::string_view text() const { return text_; }
  std::string_view slice(ByteRange range) const;

  unsigned firstLine() const { return linesBefore_ + 1; }
  /// The number of the last line.
  unsigned lineCount() const { return linesBefore_ + static_cast<unsigned>(lineStarts_.size()); }
  /// The line that holds `offset`.
  unsigned lineOf(std::size_t offset) const;
  /// Where `line` starts; the end of the text for a line past the last.
  std::size_t lineStart(unsigned line) const;
  /// The text of `line`, without its line end.
  std::string_view line(unsigned line) const;
  Location locate(ByteRange range) const;

private:
  std::string name_;
  std::string text_;
  unsigned linesBefore_;
  std::vector<std::size_t> lineStarts_;
};

} // namespace warplint
