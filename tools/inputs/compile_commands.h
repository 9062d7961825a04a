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

/// The database that `path` stands for: the one in that folder, or the file itself.
std::string databaseAt(const std::string& path);

/// One command for each CUDA file that an entry compiles. Throws `Failure`.
std::vector<CompileCommand> readCompileCommands(const std::string& file);

} // namespace warplint::tools
