#include "tools/common/log_prefix.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

namespace warplint::tools {
namespace {

using llvm::StringRef;

bool isSpace(char letter) {
  return letter == ' ' || letter == '\t';
}

/// A date, a time, a count of seconds or a task's number, such as "2026-01-31T12:00:00.5Z" or "3:".
bool isStamp(StringRef word) {
  return !word.empty() && llvm::isDigit(word.front()) &&
         word.find_first_not_of("0123456789-/:.,+TZ") == StringRef::npos &&
         (word.contains(':') || word.count('-') == 2 || word.count('/') == 2);
}

/// Such as "[rank1]", "[default0]", "(Worker pid=7)" or "3:".
bool namesWriter(StringRef field) {
  if (field.starts_with("("))
    return true;
  if (!field.consume_front("["))
    return field.ltrim("0123456789") == ":";
  field = field.rtrim(":]");
  const StringRef name = field.rtrim("0123456789").rtrim(" =:");
  return name.size() < field.size() && !name.empty() && llvm::all_of(name, llvm::isAlpha);
}

/// The field that `text` starts with; empty if that is none.
StringRef firstField(StringRef text) {
  if (!text.starts_with("[") && !text.starts_with("(")) {
    const StringRef word = text.take_until(isSpace);
    return isStamp(word) ? word : "";
  }
  const bool isRound = text.starts_with("(");
  const std::size_t close = text.find(isRound ? ')' : ']');
  if (close == StringRef::npos)
    return "";
  // An operand on a line of its own has brackets too.
  const StringRef inside = text.take_front(close);
  const StringRef after = text.substr(close + 1);
  if (isRound ? !inside.contains("pid=")
              : inside.contains('%') || after.starts_with(",") || after.starts_with(";"))
    return "";
  return text.take_front(close + (after.starts_with(":") ? 2 : 1));
}

} // namespace

LogPrefix logPrefixOf(std::string_view line) {
  LogPrefix prefix;
  while (true) {
    const StringRef rest = StringRef(line).substr(prefix.length).drop_while(isSpace);
    const StringRef field = firstField(rest);
    if (field.empty())
      return prefix;
    if (prefix.writer.empty() && namesWriter(field))
      prefix.writer = field;
    prefix.length = line.size() - rest.size() + field.size();
  }
}

} // namespace warplint::tools
