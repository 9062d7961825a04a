// Turns the paths of a command line into the list of files to check.
#pragma once

#include "tools/common/failure.h"
#include "tools/inputs/nvcc_command.h"
#include "tools/project/project.h"

#include <optional>
#include <string>
#include <vector>

namespace warplint::tools {

struct InputRequest {
  std::vector<std::string> paths;
  /// Of `-p`; may be empty.
  std::string buildFolder;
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
  /// What was left out, for standard error.
  std::vector<std::string> notes;
};

/// The plan points into `project`. Throws `Failure` for a broken configuration or database.
Plan makePlan(const InputRequest& request, Project& project);

} // namespace warplint::tools
