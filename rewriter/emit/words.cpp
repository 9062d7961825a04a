#include "rewriter/emit/words.h"

#include "llvm/ADT/StringExtras.h"

namespace warplint::emit {
namespace {

bool isWordCharacter(char c) {
  return llvm::isAlnum(c) || llvm::StringRef("_.:$%@!#").contains(c);
}

llvm::StringRef dropThrough(llvm::StringRef text, llvm::StringRef end) {
  return text.split(end).second;
}

/// Takes the string at the start of `text`, and returns what lies between its quotes.
llvm::StringRef takeString(llvm::StringRef& text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"' && text[end] != '\n')
    end += text[end] == '\\' ? 2 : 1;
  const llvm::StringRef content = text.slice(1, end);
  text = text.substr(end + 1);
  return content;
}

} // namespace

std::vector<Word> wordsOf(std::string_view text) {
  std::vector<Word> words;
  for (llvm::StringRef rest = text; !rest.empty();) {
    if (rest.starts_with("//")) {
      rest = dropThrough(rest, "\n");
    } else if (rest.consume_front("/*")) {
      rest = dropThrough(rest, "*/");
    } else if (rest.front() == '"') {
      const llvm::StringRef content = takeString(rest);
      if (rest.starts_with("(%") || rest.starts_with("()"))
        words.push_back(content);
    } else if (isWordCharacter(rest.front())) {
      words.push_back(rest.take_while(isWordCharacter));
      rest = rest.drop_front(words.back().size());
    } else {
      rest = rest.drop_front();
    }
  }
  return words;
}

ByteRange rangeOf(Word word, const SourceText& source) {
  const auto begin = static_cast<std::size_t>(word.data() - source.text().data());
  return {begin, begin + word.size()};
}

} // namespace warplint::emit
