// What the text round a kernel says of it: the names of its arguments, and assumptions in comments.
#pragma once

#include "warplint/source.h"

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace warplint::tools {

/// `warplint: assume(EXPRESSION)`.
struct AssumeComment {
  unsigned line = 1;
  std::string expression;
};

/// Throws `Failure`, with the line and column, for one that does not parse.
std::vector<AssumeComment> findAssumeComments(const SourceText& source);

/// Whether the comment is in or just above the function whose name is on `firstLine`, and whose
/// last code is on `lastLine`.
bool isAttached(const AssumeComment& comment, const SourceText& source, unsigned firstLine,
                unsigned lastLine);

/// The parameters' names in the C++ or Python declaration of `function` that starts at `line`.
std::vector<std::string> declaredNames(const SourceText& source, unsigned line,
                                       std::string_view function);

/// The arguments' names in the first public function of a TTGIR, without their '%'.
std::vector<std::string> tritonArgumentNames(std::string_view ttgir);

/// The user's source files. Reads each once; safe for several threads.
class KernelSources {
public:
  explicit KernelSources(std::string repositoryRoot = {}) : root_(std::move(repositoryRoot)) {}

  /// The file that the line information of `input` calls `file`; null if it cannot be read.
  std::shared_ptr<const SourceText> find(const std::string& file, const std::string& input);
  /// After an edit, the files must be read again.
  void forget();

private:
  std::string root_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const SourceText>> byPath_;
};

} // namespace warplint::tools
