#include "reports/escape.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Unicode.h"
#include "llvm/Support/raw_ostream.h"

namespace warplint::reports {
namespace {

struct Character {
  llvm::UTF32 code = 0;
  /// 0 if the bytes are not UTF-8.
  std::size_t size = 0;
};

Character firstCharacter(std::string_view text) {
  const auto* begin = reinterpret_cast<const llvm::UTF8*>(text.data());
  const llvm::UTF8* next = begin;
  Character character;
  if (llvm::convertUTF8Sequence(&next, begin + text.size(), &character.code,
                                llvm::strictConversion) == llvm::conversionOK)
    character.size = next - begin;
  return character;
}

std::string hexByte(char byte) {
  return llvm::utohexstr(static_cast<unsigned char>(byte), /*LowerCase=*/false, 2);
}

} // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const Character character = firstCharacter(text);
    if (text.front() == '\t')
      result += "    ";
    else if (text.front() == '\n')
      result += "\\n";
    else if (character.size > 0 && llvm::sys::unicode::isPrintable(character.code))
      result += text.substr(0, character.size);
    else if (character.size > 1)
      result += "\\u" + llvm::utohexstr(character.code, /*LowerCase=*/false,
                                        character.code > 0xFFFF ? 6 : 4);
    else
      result += "\\x" + hexByte(text.front());
    text.remove_prefix(std::max<std::size_t>(character.size, 1));
  }
  return result;
}

std::string guardLine(const std::string& line) {
  return llvm::StringRef(line).ltrim().starts_with("::") ? "./" + line : line;
}

std::string printableLines(std::string_view text) {
  std::string result;
  for (llvm::StringRef rest = text; !rest.empty(); rest = rest.split('\n').second)
    result += guardLine(printable(rest.split('\n').first.rtrim('\r'))) + "\n";
  return result;
}

std::size_t displayWidth(std::string_view printableText) {
  const int width = llvm::sys::unicode::columnWidthUTF8(printableText);
  return width < 0 ? printableText.size() : width;
}

std::string escapeHtml(std::string_view text) {
  std::string result;
  llvm::raw_string_ostream stream(result);
  llvm::printHTMLEscaped(printable(text), stream);
  return result;
}

std::string escapeUriPath(std::string_view path) {
  std::string result;
  for (const char c : path) {
    if (llvm::isAlnum(c) || std::string_view("/-._~").find(c) != std::string_view::npos)
      result += c;
    else
      result += "%" + hexByte(c);
  }
  return result;
}

std::string shorten(std::string_view text, std::size_t limit) {
  constexpr std::string_view mark = "...";
  if (text.size() <= limit)
    return std::string(text);
  return std::string(text.substr(0, characterStart(text, limit - mark.size()))).append(mark);
}

std::size_t characterStart(std::string_view text, std::size_t offset) {
  if (offset >= text.size())
    return text.size();
  for (int back = 0; back < 3 && offset > 0 && isContinuationByte(text[offset]); ++back)
    --offset;
  return offset;
}

} // namespace warplint::reports
