// Comments of the form `warplint: ignore[RULE, ...] REASON`.
#pragma once

#include "tools/project/rule_levels.h"
#include "warplint/source.h"

#include <llvm/ADT/StringRef.h>

#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace warplint::tools {

struct Comment {
  /// Of the words "warplint: ignore[...]".
  Location location;
  /// The line of code that it speaks of: its own, or the next if it stands alone.
  unsigned codeLine = 1;
  std::vector<RuleName> rules;
  std::string reason;
  /// What is wrong with it, if anything; it then names no rule.
  std::string fault;

  bool appliesTo(unsigned line) const { return line >= location.line && line <= codeLine; }
};

/// Whether what follows `before`, the start of a line, is in a comment.
bool opensAComment(llvm::StringRef before);

std::vector<Comment> findComments(const SourceText& source);

/// The comments of the user's source files. Reads each file once; safe for several threads.
class SourceComments {
public:
  explicit SourceComments(std::string repositoryRoot = {}) : root_(std::move(repositoryRoot)) {}

  /// Those of the file that the line information of `input` calls `file`. They name it by its real
  /// path, and stay valid until `replace`.
  const std::vector<Comment>& of(const std::string& file, const std::string& input);

  /// Takes `text` for the file at the absolute `path`, which has been edited or is about to be.
  void replace(const std::string& path, const std::string& text);

private:
  std::string root_;
  std::mutex mutex_;
  /// Nothing for a file that cannot be read.
  std::map<std::string, std::optional<std::vector<Comment>>> byPath_;
  std::vector<Comment> none_;
};

/// The text of a source file or an input, in UTF-8; nothing if it cannot be read.
std::optional<std::string> readSourceFile(const std::string& path);

} // namespace warplint::tools
