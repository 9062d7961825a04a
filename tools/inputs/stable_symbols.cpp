#include "tools/inputs/stable_symbols.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint::tools {
namespace {

using llvm::StringRef;

/// Such a name reads LENGTH, the mark, then "HASH_N_FILE_TAIL" where FILE has N letters. Returns
/// how long it is at least, from the mark on; nothing if `rest` is no such name.
std::optional<std::size_t> leastLength(StringRef mark, StringRef rest) {
  constexpr std::size_t hashDigits = 8;
  StringRef file = rest.substr(hashDigits);
  std::uint16_t fileLength = 0;
  if (!llvm::all_of(rest.take_front(hashDigits), llvm::isHexDigit) || !file.consume_front("_") ||
      file.consumeInteger(10, fileLength))
    return std::nullopt;
  return mark.size() + (rest.size() - file.size()) + fileLength;
}

std::string replaceNames(StringRef text, StringRef mark, StringRef stable) {
  std::string result;
  for (std::size_t at = text.find(mark); at != StringRef::npos; at = text.find(mark)) {
    result += text.take_front(at);
    text = text.substr(at);
    const std::optional<std::size_t> least = leastLength(mark, text.substr(mark.size()));
    // The name before may end in a digit, so LENGTH is the fewest digits that are enough.
    std::size_t length = 0;
    std::size_t digits = 1;
    while (least && digits <= result.size() &&
           !StringRef(result).take_back(digits).getAsInteger(10, length) && length < *least)
      ++digits;
    if (least && length >= *least) {
      result.replace(result.size() - digits, digits, stable);
      text = text.substr(length);
    } else {
      result += mark;
      text = text.substr(mark.size());
    }
  }
  return result += text;
}

} // namespace

std::string withStableSymbols(std::string_view ptx) {
  return replaceNames(replaceNames(ptx, "_GLOBAL__N__", "12_GLOBAL__N_1"), "_INTERNAL_",
                      "9_INTERNAL");
}

} // namespace warplint::tools
