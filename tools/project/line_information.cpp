#include "tools/project/line_information.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint::tools {
namespace {

using llvm::StringRef;

/// Calls `visit` with the rest of the line after each `word`, and with the word's offset.
void forEach(StringRef text, StringRef word,
             llvm::function_ref<void(StringRef, std::size_t)> visit) {
  constexpr std::size_t longestRest = 8192;
  for (std::size_t at = text.find(word); at != StringRef::npos; at = text.find(word, at + 1))
    visit(text.substr(at + word.size(), longestRest).split('\n').first, at);
}

std::optional<unsigned> takeNumber(StringRef& text) {
  text = text.ltrim();
  unsigned number = 0;
  return text.consumeInteger(10, number) ? std::nullopt : std::optional(number);
}

/// Undoes a backslash before a character, or before a byte's digits: two in hexadecimal for MLIR,
/// three in octal for PTX.
std::string unescape(StringRef name, unsigned digits, unsigned radix) {
  std::string result;
  while (!name.empty()) {
    unsigned byte = 0;
    if (name.size() > 1 && name.consume_front("\\") &&
        !name.take_front(digits).getAsInteger(radix, byte)) {
      result += static_cast<char>(byte);
      name = name.substr(digits);
    } else {
      result += name.front();
      name = name.drop_front();
    }
  }
  return result;
}

/// From `.file 1 "name"`.
std::map<unsigned, std::string> ptxFiles(StringRef text) {
  std::map<unsigned, std::string> files;
  forEach(text, ".file", [&](StringRef rest, std::size_t) {
    const std::optional<unsigned> index = takeNumber(rest);
    if (rest = rest.ltrim(); index && rest.consume_front("\""))
      files[*index] = unescape(rest.rsplit('"').first, 3, 8);
  });
  return files;
}

/// Calls `visit` with the name, as it is spelt, the line and the offset of each `"name":line`.
void forEachMlirPosition(StringRef text,
                         llvm::function_ref<void(StringRef, unsigned, std::size_t)> visit) {
  // PTX has next to no quotes, so it pays almost nothing for this search.
  for (std::size_t close = text.find('"'), open = StringRef::npos; close != StringRef::npos;
       open = close, close = text.find('"', close + 1)) {
    StringRef rest = text.substr(close + 1);
    unsigned line = 0;
    if (open != StringRef::npos && rest.consume_front(":") && !rest.consumeInteger(10, line))
      visit(text.slice(open + 1, close), line, open);
  }
}

std::string mlirName(StringRef spelt) {
  return unescape(spelt, 2, 16);
}

} // namespace

std::set<std::string> sourceFilesOf(std::string_view text) {
  std::set<std::string> files;
  for (const auto& [index, file] : ptxFiles(text))
    files.insert(file);
  std::set<StringRef> spellings;
  forEachMlirPosition(text, [&](StringRef name, unsigned, std::size_t) { spellings.insert(name); });
  for (const StringRef name : spellings)
    files.insert(mlirName(name));
  return files;
}

std::map<unsigned, std::size_t> sourceLinesOf(std::string_view text, const std::string& file) {
  std::map<unsigned, std::size_t> lines;
  const std::map<unsigned, std::string> files = ptxFiles(text);
  const auto notePtxPosition = [&](StringRef rest, std::size_t offset) {
    const std::optional<unsigned> index = takeNumber(rest);
    const std::optional<unsigned> line = takeNumber(rest);
    if (index && line && files.contains(*index) && files.at(*index) == file)
      lines.emplace(*line, offset);
  };
  forEach(text, ".loc", notePtxPosition);
  forEach(text, "inlined_at", notePtxPosition);
  forEachMlirPosition(text, [&](StringRef name, unsigned line, std::size_t offset) {
    if (mlirName(name) == file)
      lines.emplace(line, offset);
  });
  return lines;
}

std::optional<SourcePosition> sourceLineNear(std::string_view ptx, std::size_t offset, Seek seek) {
  constexpr std::string_view directive = ".loc\t";
  const std::size_t at =
      seek == Seek::Back ? ptx.rfind(directive, offset) : ptx.find(directive, offset);
  if (at == std::string_view::npos)
    return std::nullopt;
  StringRef rest = ptx.substr(at + directive.size());
  const std::optional<unsigned> index = takeNumber(rest);
  const std::optional<unsigned> line = takeNumber(rest);
  const std::map<unsigned, std::string> files = ptxFiles(ptx);
  if (!index || !line || !files.contains(*index))
    return std::nullopt;
  return SourcePosition{files.at(*index), *line, takeNumber(rest).value_or(0)};
}

} // namespace warplint::tools
