// The files that a report points into: their text, and the paths that readers know them by.
#pragma once

#include "reports/format.h"
#include "warplint/report.h"
#include "warplint/source.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace warplint::reports {

/// Where to look, in order, for the file that the line information of `input` calls `file`.
std::vector<std::string> sourceCandidates(const std::string& file, const std::string& input,
                                          const std::string& root);

/// Reads each file once. Texts stay valid as long as this object.
class Files {
public:
  explicit Files(const RenderContext& context);

  /// Null if the file cannot be read.
  const SourceText* text(const std::string& file);

  /// The stretch from `source` to the end of its line, if that file is on disk and has such a line.
  /// A relative name is sought from the working folder, from the folder of `input`, and from the
  /// repository's root. Only a source file is found. For an input in a repository, it must also be
  /// in that repository, in an installed library, or below a trusted path.
  std::optional<Location> findSource(const std::optional<SourcePosition>& source,
                                     const Location& input);

  /// Where a code review should show something: at the user's source if that is in the repository,
  /// else at the input if that is, else at whichever of the two is on disk.
  Location reviewLocation(const Location& input, const std::optional<SourcePosition>& source);

  /// As above, and failing both, at an inlining step in the repository.
  Location reviewLocation(const Finding& finding);

  /// Whether `related` is only a step through a file outside the repository, such as a toolkit
  /// header, whose text would tell the reader little.
  bool isLibraryStep(const Finding& finding, const Related& related);

  /// `location` with its columns counted in characters, as review tools count them, and with no
  /// position before the file's start or end before its own start.
  Location inCharacters(Location location);

  /// Relative to the repository's root, with symlinks resolved; nothing for a file outside it.
  std::optional<std::string> repositoryPath(const std::string& file);

  /// The repository path where there is one, else `file`.
  std::string displayPath(const std::string& file);

  /// Absolute, with symlinks resolved.
  const std::string& realPath(const std::string& file);

  const std::string& root() const { return root_; }

  /// False for an input that exists only in memory.
  static bool isOnDisk(const std::string& file);

private:
  bool isInRepository(const std::string& file);
  bool mayQuote(const std::string& source, const std::string& input);

  FileReader readFile_;
  std::map<std::string, std::optional<SourceText>> texts_;
  std::map<std::string, std::string> realPaths_;
  /// By the input that they hold.
  std::map<std::string, std::optional<std::string>> repositories_;
  std::vector<std::string> trustedPaths_;
  std::string workingFolder_;
  std::string root_;
};

} // namespace warplint::reports
