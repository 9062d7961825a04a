// How a CUDA file is compiled, cut down to what decides its PTX.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace warplint::tools {

struct NvccCommand {
  /// Empty for the first nvcc that can be found.
  std::string program;
  /// Where nvcc runs. This and `source` are absolute.
  std::string folder;
  std::string source;
  /// Without the flags that choose an output, write other files, or name an architecture.
  std::vector<std::string> flags;
  /// Such as "90a", each once. Empty if the flags name none.
  std::vector<std::string> architectures;
  /// The flags that name them.
  std::vector<std::string> targetFlags;

  auto operator<=>(const NvccCommand&) const = default;
};

/// Reads the `words` of a command line after the program's name, response files included. Throws
/// `Failure` if one of those cannot be read.
NvccCommand parseNvccCommand(const std::string& source, const std::string& folder,
                             const std::vector<std::string>& words);

/// Adds the flags that follow `--`, and those of NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS. The
/// first call makes the environment fit for nvcc, and must come before any thread starts.
void addUsersFlags(NvccCommand& command, const std::vector<std::string>& afterDashes);

/// `words`, with the content of each response file in its place. `beforeReading` may throw.
std::vector<std::string>
expandResponseFiles(const std::vector<std::string>& words, const std::string& folder,
                    const std::function<void(const std::string& file)>& beforeReading = {});

/// The files that a command line compiles or links, as it spells them.
std::vector<std::string> inputFilesOf(const std::vector<std::string>& words);

/// Splits a command line as a POSIX shell would, and expands nothing.
std::vector<std::string> splitWords(const std::string& line);

struct IncludePath {
  /// Absolute.
  std::string path;
  /// Given by `-isystem`.
  bool system = false;
};

/// The folders that the command searches for headers.
std::vector<IncludePath> includesOf(const NvccCommand& command);

/// The command's flags, with `root` put before each absolute folder or file that they include.
std::vector<std::string> flagsUnder(const std::string& root, const NvccCommand& command);

} // namespace warplint::tools
