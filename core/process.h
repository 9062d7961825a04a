// Running other programs. They get their arguments as a list; no shell is involved.
#pragma once

#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace warplint {

/// A program could not be started, or its files could not be written or read.
class ProcessError : public std::runtime_error {
public:
  using runtime_error::runtime_error;
};

/// A private temporary folder, removed with all that it holds.
class ScratchFolder {
public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::string& path() const { return path_; }
  std::string pathOf(std::string_view name) const;
  /// Returns the path of the new file.
  std::string write(std::string_view name, std::string_view bytes) const;
  std::string read(std::string_view name) const;

private:
  std::string path_;
};

struct ProgramResult {
  /// Negative if a signal ended the program.
  int status = 0;
  std::string output;
  std::string errors;
};

/// Runs the program at the path `program`, with nothing on its standard input, and waits for it.
/// It starts in `workingFolder`, if that is not empty. Its temporary files go when it ends. A
/// request to `stop` sends SIGTERM to it and to all that it has started.
ProgramResult runProgram(const std::string& program, const std::vector<std::string>& arguments,
                         const std::string& workingFolder = {}, const std::stop_token& stop = {});

/// The executable that `name` stands for: itself if it holds a slash, else the first on `PATH`.
std::optional<std::string> findProgram(std::string_view name);

/// A program of the CUDA toolkit, from `PATH`, `CUDA_HOME`, `CUDA_PATH` or /usr/local/cuda.
std::optional<std::string> findCudaProgram(std::string_view name);

} // namespace warplint
