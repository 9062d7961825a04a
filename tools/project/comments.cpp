#include "tools/project/comments.h"

#include "core/paths.h"
#include "reports/files.h"
#include "tools/common/failure.h"
#include "tools/common/text_file.h"

#include <llvm/ADT/StringRef.h>

namespace warplint::tools {
namespace {

using llvm::StringRef;

constexpr StringRef marker = "warplint:";

/// In CUDA, PTX and MLIR, or in Python, where '#' is no directive.
bool holdsOnlyAComment(StringRef line) {
  line = line.trim();
  return line.starts_with("//") || line.starts_with("# ") || line.starts_with("#warplint") ||
         line.starts_with("* ") || line == "#" || line == "*/" ||
         (line.starts_with("/*") && line.split("*/").second.empty());
}

/// Reads the comment whose marker is at `offset`, if it is a suppression.
std::optional<Comment> readComment(const SourceText& source, std::size_t offset) {
  const unsigned number = source.lineOf(offset);
  const StringRef line = source.line(number);
  const std::size_t column = offset - source.lineStart(number);
  StringRef rest = line.substr(column + marker.size()).ltrim();
  if (!rest.consume_front("ignore") || !opensAComment(line.take_front(column)))
    return std::nullopt;

  Comment comment{.codeLine = number};
  while (comment.codeLine < source.lineCount() && holdsOnlyAComment(source.line(comment.codeLine)))
    ++comment.codeLine;
  if (rest = rest.ltrim(); rest.consume_front("[") && rest.contains(']')) {
    try {
      comment.rules = RuleName::parseList(rest.split(']').first);
    } catch (const Failure& failure) {
      comment.fault = failure.what();
    }
    rest = rest.substr(rest.find(']') + 1);
    comment.reason = rest.split("*/").first.ltrim(" \t:-").rtrim();
  } else {
    comment.fault = "a suppression must name its rule: warplint: ignore[RULE] REASON";
  }
  comment.location = source.locate({offset, offset + (line.size() - column - rest.size())});
  return comment;
}

} // namespace

bool opensAComment(StringRef before) {
  return before.contains("//") || before.contains("/*") || before.contains('#') ||
         before.trim() == "*";
}

std::vector<Comment> findComments(const SourceText& source) {
  std::vector<Comment> comments;
  const StringRef text = source.text();
  for (std::size_t at = text.find(marker); at != StringRef::npos; at = text.find(marker, at + 1))
    if (std::optional<Comment> comment = readComment(source, at))
      comments.push_back(std::move(*comment));
  return comments;
}

std::optional<std::string> readSourceFile(const std::string& path) {
  std::optional<std::string> bytes = reports::readFileFromDisk(path);
  try {
    return bytes ? std::optional(TextFile::toUtf8(path, std::move(*bytes))) : std::nullopt;
  } catch (const Failure&) {
    return std::nullopt;
  }
}

const std::vector<Comment>& SourceComments::of(const std::string& file, const std::string& input) {
  const std::scoped_lock lock(mutex_);
  for (const std::string& candidate : reports::sourceCandidates(file, input, root_)) {
    const std::string path = absolutePath(candidate);
    const auto [entry, isNew] = byPath_.try_emplace(path);
    if (isNew) {
      if (std::optional<std::string> text = readSourceFile(path))
        entry->second = StringRef(*text).contains(marker)
                            ? findComments(SourceText(realPath(path), std::move(*text)))
                            : std::vector<Comment>();
    }
    if (entry->second)
      return *entry->second;
  }
  return none_;
}

void SourceComments::replace(const std::string& path, const std::string& text) {
  const std::scoped_lock lock(mutex_);
  byPath_[path] = findComments(SourceText(realPath(path), text));
}

} // namespace warplint::tools
