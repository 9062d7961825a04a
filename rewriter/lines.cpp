#include "rewriter/lines.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint::rewriter {
namespace {

/// Whether only blanks and a `//` comment follow `offset` on its line, and the line has an end.
bool endsLine(const SourceText& source, std::size_t offset) {
  const std::size_t next = source.lineStart(source.lineOf(offset) + 1);
  const llvm::StringRef rest = source.slice({offset, next});
  return rest.ends_with("\n") && (rest.trim().empty() || rest.ltrim().starts_with("//"));
}

std::string layOut(const SourceText& source, std::size_t like, std::span<const std::string> lines) {
  std::string text;
  for (const std::string& line : lines)
    text.append(indentationAt(source, like)).append(line).append(lineEndAt(source, like));
  return text;
}

} // namespace

std::string onOneLine(std::span<const std::string> lines) {
  std::vector<llvm::StringRef> trimmed;
  for (const llvm::StringRef line : lines)
    trimmed.push_back(line.trim());
  return llvm::join(trimmed, " ");
}

std::string_view lineEndAt(const SourceText& source, std::size_t offset) {
  const std::string_view text = source.text();
  std::size_t end = text.find('\n', offset);
  if (end == std::string_view::npos)
    end = text.rfind('\n');
  return end != std::string_view::npos && end > 0 && text[end - 1] == '\r' ? "\r\n" : "\n";
}

std::string_view indentationAt(const SourceText& source, std::size_t offset) {
  const std::string_view line = source.line(source.lineOf(offset));
  return line.substr(0, line.find_first_not_of(" \t"));
}

bool startsLine(const SourceText& source, std::size_t offset) {
  return offset <= source.lineStart(source.lineOf(offset)) + indentationAt(source, offset).size();
}

Edit insertBefore(const SourceText& source, std::size_t offset,
                  std::span<const std::string> lines) {
  if (!startsLine(source, offset))
    return {source.name(), offset, 0, onOneLine(lines) + " "};
  return {source.name(), source.lineStart(source.lineOf(offset)), 0, layOut(source, offset, lines)};
}

Edit insertAfter(const SourceText& source, ByteRange statement,
                 std::span<const std::string> lines) {
  if (!endsLine(source, statement.end))
    return {source.name(), statement.end, 0, " " + onOneLine(lines)};
  return {source.name(), source.lineStart(source.lineOf(statement.end) + 1), 0,
          layOut(source, statement.begin, lines)};
}

std::string unusedName(const SourceText& text, const std::string& wanted) {
  std::string name = wanted;
  for (unsigned suffix = 2; text.text().find(name) != std::string_view::npos; ++suffix)
    name = wanted + std::to_string(suffix);
  return name;
}

Edit replace(const SourceText& source, ByteRange range, std::string text) {
  return {source.name(), range.begin, range.end - range.begin, std::move(text)};
}

} // namespace warplint::rewriter
