// Edits that add whole lines in a file's own indentation and line ends.
#pragma once

#include "warplint/report.h"

#include <span>

namespace warplint::rewriter {

/// "\r\n" or "\n", as on the line that holds `offset`.
std::string_view lineEndAt(const SourceText& source, std::size_t offset);

/// The blanks that start the line that holds `offset`.
std::string_view indentationAt(const SourceText& source, std::size_t offset);

/// Whether only blanks precede `offset` on its line.
bool startsLine(const SourceText& source, std::size_t offset);

std::string onOneLine(std::span<const std::string> lines);

/// Puts `lines` above the statement that starts at `offset`, indented like it. If other code
/// precedes the statement on its line, they go on that line.
Edit insertBefore(const SourceText& source, std::size_t offset, std::span<const std::string> lines);

/// Puts `lines` below `statement` and its `//` comment, indented like its first line. If other code
/// follows the statement on its line, they go on that line.
Edit insertAfter(const SourceText& source, ByteRange statement, std::span<const std::string> lines);

/// `wanted`, with a number after it if the text already holds it.
std::string unusedName(const SourceText& text, const std::string& wanted);

Edit replace(const SourceText& source, ByteRange range, std::string text);

} // namespace warplint::rewriter
