// A build folder's `compile_commands.json`.
#pragma once

#include <string>
#include <vector>

namespace warplint::tools {

struct CompileCommand {
  /// Absolute, as is `folder`.
  std::string file;
  std::string folder;
  /// Without a launcher such as ccache. Empty for a CUDA file that another compiler builds.
  std::string nvcc;
  /// What follows nvcc's name.
  std::vector<std::string> words;
};

/// The entries that compile CUDA. `path` is the folder or the file itself. Throws `Failure`.
std::vector<CompileCommand> readCompileCommands(const std::string& path);

} // namespace warplint::tools
