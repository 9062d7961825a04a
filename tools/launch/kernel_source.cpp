#include "tools/launch/kernel_source.h"

#include "core/c_expression.h"
#include "core/paths.h"
#include "reports/files.h"
#include "tools/common/failure.h"
#include "tools/project/comments.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

namespace warplint::tools {
namespace {

using llvm::StringRef;

constexpr StringRef marker = "warplint:";

bool isNameLetter(char letter) {
  return llvm::isAlnum(letter) || letter == '_';
}

/// The parts of a list, from just past its opening parenthesis up to the closing one. Comments and
/// what stands in inner brackets are left out. None if it does not close.
std::vector<std::string> splitList(StringRef text, bool isPython) {
  const StringRef opening = isPython ? "([{" : "([{<";
  const StringRef closing = isPython ? ")]}" : ")]}>";
  std::vector<std::string> parts(1);
  for (unsigned depth = 0; !text.empty(); text = text.substr(1)) {
    if (text.starts_with(isPython ? "#" : "//"))
      text = text.substr(text.find('\n'));
    else if (text.starts_with("/*"))
      text = text.substr(std::min(text.find("*/"), text.size()) + 1);
    else if (opening.contains(text.front()))
      ++depth;
    else if (closing.contains(text.front()) && depth-- == 0)
      return parts;
    else if (depth == 0 && text.front() == ',')
      parts.emplace_back();
    else if (depth == 0)
      parts.back() += closing.contains(text.front()) ? ' ' : text.front();
  }
  return {};
}

/// The offset of the parenthesis that closes the one before `text`.
std::size_t closingParenthesis(StringRef text) {
  unsigned depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at)
    if (text[at] == '(')
      ++depth;
    else if (text[at] == ')' && depth-- == 0)
      return at;
  return StringRef::npos;
}

} // namespace

std::vector<AssumeComment> findAssumeComments(const SourceText& source) {
  std::vector<AssumeComment> comments;
  const StringRef text = source.text();
  for (std::size_t at = text.find(marker); at != StringRef::npos; at = text.find(marker, at + 1)) {
    const unsigned number = source.lineOf(at);
    const StringRef line = source.line(number);
    const std::size_t column = at - source.lineStart(number);
    StringRef rest = line.substr(column + marker.size()).ltrim();
    if (!rest.consume_front("assume") || !opensAComment(line.take_front(column)))
      continue;
    const bool isOpened = (rest = rest.ltrim()).consume_front("(");
    const std::size_t close = closingParenthesis(rest);
    if (!isOpened || close == StringRef::npos)
      throw Failure(source.name(), "an assumption is written warplint: assume(EXPRESSION)", number);
    try {
      comments.push_back({number, CExpression::parse(rest.take_front(close)).text()});
    } catch (const CExpressionError& error) {
      const std::size_t inLine = line.size() - rest.size() + error.column();
      throw Failure(source.name(),
                    "column " + std::to_string(inLine) + " of this assumption: " + error.what(),
                    number);
    }
  }
  return comments;
}

bool isAttached(const AssumeComment& comment, const SourceText& source, unsigned firstLine,
                unsigned lastLine) {
  // Only more comments, decorators and the start of the declaration may stand between.
  for (unsigned number = comment.line; number < firstLine && number <= source.lineCount();
       ++number) {
    const StringRef line = StringRef(source.line(number)).trim();
    const StringRef code = line.split("//").first.split('#').first.rtrim();
    if (line.empty() || code.ends_with(";") || code.ends_with("}") || code.starts_with("def "))
      return false;
  }
  return comment.line <= lastLine;
}

std::vector<std::string> declaredNames(const SourceText& source, unsigned line,
                                       std::string_view function) {
  constexpr std::size_t farthestName = 1024;
  const bool isPython = extensionOf(source.name()) == ".py";
  StringRef text = StringRef(source.text()).substr(source.lineStart(line));
  const std::size_t at = text.take_front(farthestName).find(isPython ? "def " : function);
  text = text.substr(at).split('(').second;
  std::vector<std::string> names;
  for (const std::string& part : splitList(text, isPython)) {
    const StringRef declaration = StringRef(part).split('=').first.trim();
    const StringRef name =
        isPython ? declaration.take_while(isNameLetter)
                 : declaration.substr(declaration
                                          .rtrim("abcdefghijklmnopqrstuvwxyz0123456789_"
                                                 "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
                                          .size());
    if (!declaration.empty())
      names.push_back(isPython || name != declaration ? name.str() : "");
  }
  return names;
}

std::vector<std::string> tritonArgumentNames(std::string_view ttgir) {
  std::vector<std::string> names;
  const StringRef list = StringRef(ttgir).split("tt.func public @").second.split('(').second;
  for (const std::string& part : splitList(list, /*isPython=*/false))
    if (StringRef name = StringRef(part).ltrim(); name.consume_front("%"))
      names.push_back(name.split(':').first.str());
  return names;
}

std::shared_ptr<const SourceText> KernelSources::find(const std::string& file,
                                                      const std::string& input) {
  const std::scoped_lock lock(mutex_);
  for (const std::string& candidate : reports::sourceCandidates(file, input, root_)) {
    const auto [entry, isNew] = byPath_.try_emplace(absolutePath(candidate));
    if (isNew)
      if (std::optional<std::string> text = readSourceFile(entry->first))
        entry->second = std::make_shared<SourceText>(shortPath(entry->first), std::move(*text));
    if (entry->second)
      return entry->second;
  }
  return nullptr;
}

void KernelSources::forget() {
  const std::scoped_lock lock(mutex_);
  byPath_.clear();
}

} // namespace warplint::tools
