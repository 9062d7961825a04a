#include "analyzer/mlir/reader/markup.h"

namespace warplint::ir {

std::size_t markupLength(std::string_view text) {
  constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
  constexpr std::string_view codeStart = "\x1B[";
  if (text.starts_with(byteOrderMark))
    return byteOrderMark.size();
  if (!text.starts_with(codeStart))
    return 0;
  // A colour ends in `m`. The `K` that some programs send with it clears the rest of the line.
  const std::size_t last = text.find_first_not_of("0123456789;:", codeStart.size());
  return last < text.size() && (text[last] == 'm' || text[last] == 'K') ? last + 1 : 0;
}

std::string_view trimMarkup(std::string_view line) {
  while (const std::size_t length = markupLength(line))
    line.remove_prefix(length);
  line = line.substr(0, line.find_last_not_of('\0') + 1);
  for (std::size_t start = line.rfind('\x1B');
       start < line.size() && start + markupLength(line.substr(start)) == line.size();
       start = line.rfind('\x1B'))
    line = line.substr(0, start);
  return line;
}

std::string blankMarkup(std::string_view text) {
  std::string blanked(text);
  for (std::size_t index = 0; index < text.size(); ++index)
    if (const std::size_t length = markupLength(text.substr(index)))
      blanked.replace(index, length, length, ' ');
  return blanked;
}

} // namespace warplint::ir
