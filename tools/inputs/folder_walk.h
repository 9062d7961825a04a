// Finds the files below a folder that may hold kernels.
#pragma once

#include "tools/common/failure.h"
#include "tools/project/project.h"

#include <optional>
#include <string>
#include <vector>

namespace warplint::tools {

/// Each list is in the order of the names, whatever order the file system has.
struct FolderContents {
  /// PTX and MLIR.
  std::vector<std::string> texts;
  std::vector<std::string> cudaFiles;
  /// The folders that could not be listed, and the links that are not followed.
  std::vector<Failure> failures;
  /// Whether the configuration left anything out.
  bool hasExcluded = false;
};

/// A link in a checkout could lead to any file, and a syntax error would quote it. So one that
/// leaves the real path `root` must keep its extension.
std::optional<Failure> refusalToFollow(const std::string& link, const std::string& root);

/// Follows symbolic links, and enters each folder once. Throws `Failure` for a broken
/// configuration.
FolderContents walkFolder(const std::string& folder, Project& project);

/// Where CuTe DSL may have dumped the MLIR of the file `ptx`. A dump tells how the kernels are
/// launched, and is no input of its own.
std::vector<std::string> cuteDumpsOf(const std::string& ptx);

} // namespace warplint::tools
