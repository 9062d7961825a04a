// Turns the paths of a command line into the list of files to check.
#pragma once

#include "tools/common/failure.h"
#include "tools/inputs/nvcc_command.h"
#include "tools/project/project.h"

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace warplint::tools {

struct InputRequest {
  std::vector<std::string> paths;
  /// Of `-p`; may be empty.
  std::string buildFolder;
  /// The user did not name that folder, so its commands are vetted.
  bool isBuildFolderFound = false;
  /// What follows `--`.
  std::optional<std::vector<std::string>> nvccFlags;
};

struct PlannedInput {
  std::string path;
  const Configuration* configuration = nullptr;
  /// For a CUDA file.
  std::optional<NvccCommand> compile;
  /// How many inputs before this one compile the same file.
  unsigned variant = 0;
  /// Why it cannot be checked, if that is known already.
  std::optional<Failure> failure;
  /// Why it is `skipped`, if that is known already.
  std::optional<Reason> reasonToSkip;
  /// A CUDA file that was found beside compiled kernels, with no flags to go by. It is `skipped` if
  /// it does not compile.
  bool mayLackFlags = false;
  /// An editor's text, which takes the place of the file's.
  std::optional<std::string> buffer;
  /// For a file that was found in a folder: the real paths of all that the user named.
  std::shared_ptr<const std::set<std::string>> namedPaths;
};

/// A folder that the user named, and the inputs [begin, end) that came from it.
struct PlannedFolder {
  std::string path;
  std::size_t begin = 0;
  std::size_t end = 0;
};

struct Plan {
  /// In the order of the command line, and each once.
  std::vector<PlannedInput> inputs;
  /// Those that must yield a kernel.
  std::vector<PlannedFolder> folders;
  /// The real paths that the user named, themselves or through their own flags for nvcc. Reports
  /// may quote the source files there.
  std::vector<std::string> trustedPaths;
  /// What was left out, for standard error.
  std::vector<std::string> notes;
};

/// The plan points into `project`. Throws `Failure` for a broken configuration or database.
Plan makePlan(const InputRequest& request, Project& project);

} // namespace warplint::tools
