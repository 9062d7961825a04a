#include "test/fuzz/mutate.h"

#include <cctype>

namespace warplint::fuzz {
namespace {

constexpr std::string_view numbers[] = {"0",
                                        "1",
                                        "2",
                                        "3",
                                        "4",
                                        "7",
                                        "16",
                                        "31",
                                        "32",
                                        "33",
                                        "64",
                                        "128",
                                        "255",
                                        "512",
                                        "1024",
                                        "1025",
                                        "65536",
                                        "1048576",
                                        "-1",
                                        "16777216",
                                        "2147483647",
                                        "2147483648",
                                        "4294967295",
                                        "9223372036854775807",
                                        "-9223372036854775808"};

struct Span {
  std::size_t begin = 0;
  std::size_t size = 0;
};

bool isDigit(char letter) {
  return letter >= '0' && letter <= '9';
}
bool isInLine(char letter) {
  return letter != '\n';
}
bool isInWord(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '%';
}

/// A run of letters that `belongs` accepts, at or after a random place.
Span pick(const std::string& text, std::mt19937& random, bool (*belongs)(char)) {
  std::size_t begin = random() % text.size();
  while (begin < text.size() && !belongs(text[begin]))
    ++begin;
  std::size_t end = begin;
  while (begin > 0 && belongs(text[begin - 1]))
    --begin;
  while (end < text.size() && belongs(text[end]))
    ++end;
  return {begin, end - begin};
}

/// A register or SSA value, at or after `from`; empty if there is none.
Span valueAfter(const std::string& text, std::size_t from) {
  const std::size_t begin = std::min(text.find('%', from), text.size());
  std::size_t end = begin;
  while (end < text.size() && isInWord(text[end]))
    ++end;
  return {begin, end - begin};
}

/// Gives an operand the name of a value shortly before it, which is likely to be defined.
void rewire(std::string& text, std::mt19937& random) {
  constexpr std::size_t reach = 600;
  const Span use = valueAfter(text, random() % text.size());
  const Span other = valueAfter(text, use.begin - std::min(use.begin, random() % reach));
  text.replace(use.begin, use.size, text.substr(other.begin, other.size));
}

/// Changes a number wherever it stands, so that the types that repeat it still agree.
void replaceEverywhere(std::string& text, const std::string& number, std::string_view by) {
  std::string changed;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    while (end < text.size() && isDigit(text[end]) == isDigit(text[begin]))
      ++end;
    const std::string_view piece = std::string_view(text).substr(begin, end - begin);
    const char before = begin > 0 ? text[begin - 1] : ' ';
    changed += piece == number && (before == 'x' || !isInWord(before)) ? by : piece;
  }
  text = std::move(changed);
}

} // namespace

void mutate(std::string& text, std::mt19937& random) {
  if (text.empty())
    return;
  const auto replace = [&](bool (*belongs)(char), const std::string& by) {
    const Span span = pick(text, random, belongs);
    text.replace(span.begin, span.size, by);
  };
  const auto sample = [&](bool (*belongs)(char)) {
    const Span span = pick(text, random, belongs);
    return text.substr(span.begin, span.size);
  };
  const std::string number(numbers[random() % std::size(numbers)]);
  const auto choice = random() % 100;
  if (choice < 25) {
    replace(isDigit, number);
  } else if (choice < 37) {
    replaceEverywhere(text, sample(isDigit), number);
  } else if (choice < 52) {
    rewire(text, random);
  } else if (choice < 64) {
    replace(isInWord, sample(isInWord));
  } else if (choice < 77) {
    replace(isInLine, "");
  } else if (choice < 94) {
    const std::string line = sample(isInLine) + "\n";
    text.insert(pick(text, random, isInLine).begin, line);
  } else if (choice < 99) {
    const std::size_t place = random() % text.size();
    text.erase(place, 1 + random() % 8);
  } else {
    text.resize(random() % text.size());
  }
}

} // namespace warplint::fuzz
