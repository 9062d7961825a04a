// Keeps names, paths and source text inert in each output format.
#pragma once

#include <string>
#include <string_view>

namespace warplint::reports {

/// Spells out what a terminal or a line-based reader would act on: control characters, line ends,
/// marks that reorder text, and bytes that are not UTF-8. A tab becomes spaces.
std::string printable(std::string_view text);

/// A CI runner takes a line that starts with "::" as a command. This makes it start with "./".
std::string guardLine(const std::string& line);

/// `printable` and `guardLine` for each line of another program's output.
std::string printableLines(std::string_view text);

/// How many terminal cells the result of `printable` takes.
std::size_t displayWidth(std::string_view printableText);

/// `printable`, for the content of an HTML element or a quoted attribute.
std::string escapeHtml(std::string_view text);

/// Percent-encodes a path for use in a URI.
std::string escapeUriPath(std::string_view path);

/// The start of `text`, at most `limit` bytes long, cut between characters and marked if cut.
std::string shorten(std::string_view text, std::size_t limit);

/// Whether `byte` is one of those that follow the first byte of a UTF-8 character.
inline bool isContinuationByte(char byte) {
  return (byte & 0xC0) == 0x80;
}

/// The start of the character that holds the byte at `offset`.
std::size_t characterStart(std::string_view text, std::size_t offset);

} // namespace warplint::reports
