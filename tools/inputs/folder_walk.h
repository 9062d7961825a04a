// Finds the files below a folder that may hold kernels.
#pragma once

#include "tools/common/failure.h"
#include "tools/project/project.h"

#include <string>
#include <vector>

namespace warplint::tools {

/// Each list is in the order of the names, whatever order the file system has.
struct FolderContents {
  /// PTX and MLIR.
  std::vector<std::string> texts;
  std::vector<std::string> cudaFiles;
  /// The folders that could not be listed.
  std::vector<Failure> failures;
  /// Whether the configuration left anything out.
  bool hasExcluded = false;
};

/// Follows symbolic links, and enters each folder once. Throws `Failure` for a broken
/// configuration.
FolderContents walkFolder(const std::string& folder, Project& project);

} // namespace warplint::tools
