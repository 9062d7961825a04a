#include "core/process.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdlib>

namespace warplint {

ScratchFolder::ScratchFolder() {
  llvm::SmallString<128> path;
  if (std::error_code error = llvm::sys::fs::createUniqueDirectory("warplint", path))
    throw ProcessError("cannot make a temporary folder: " + error.message());
  path_ = path.str();
  // Best effort: a file system without modes still serves.
  std::ignore = llvm::sys::fs::setPermissions(path_, llvm::sys::fs::owner_all);
}

ScratchFolder::~ScratchFolder() {
  std::ignore = llvm::sys::fs::remove_directories(path_);
}

std::string ScratchFolder::pathOf(std::string_view name) const {
  return path_ + "/" + std::string(name);
}

std::string ScratchFolder::write(std::string_view name, std::string_view bytes) const {
  std::string path = pathOf(name);
  std::error_code error;
  llvm::raw_fd_ostream file(path, error);
  if (!error) {
    file << bytes;
    file.close();
    error = file.error();
    file.clear_error();
  }
  if (error)
    throw ProcessError("cannot write " + path + ": " + error.message());
  return path;
}

std::string ScratchFolder::read(std::string_view name) const {
  auto buffer = llvm::MemoryBuffer::getFile(pathOf(name));
  if (!buffer)
    throw ProcessError("cannot read " + pathOf(name) + ": " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

ProgramResult runProgram(const std::string& program, const std::vector<std::string>& arguments) {
  std::vector<llvm::StringRef> command{program};
  command.insert(command.end(), arguments.begin(), arguments.end());

  // Files, unlike pipes, cannot fill up and block the program.
  const ScratchFolder folder;
  const std::string output = folder.write("output", "");
  const std::string errors = folder.write("errors", "");
  const std::optional<llvm::StringRef> streams[] = {llvm::StringRef(), output, errors};

  std::string failure;
  bool notStarted = false;
  const int status =
      llvm::sys::ExecuteAndWait(program, command, std::nullopt, streams,
                                /*SecondsToWait=*/0, /*MemoryLimit=*/0, &failure, &notStarted);
  if (notStarted)
    throw ProcessError("cannot run " + program + ": " + failure);
  return {status, folder.read("output"), folder.read("errors") + failure};
}

std::optional<std::string> findProgram(std::string_view name) {
  if (name.empty())
    return std::nullopt;
  auto path = llvm::sys::findProgramByName(name);
  if (!path || !llvm::sys::fs::can_execute(*path))
    return std::nullopt;
  return *path;
}

std::optional<std::string> findCudaProgram(std::string_view name) {
  if (auto path = findProgram(name))
    return path;
  const char* const toolkits[] = {std::getenv("CUDA_HOME"), std::getenv("CUDA_PATH"),
                                  "/usr/local/cuda"};
  for (const char* toolkit : toolkits) {
    if (!toolkit || !*toolkit)
      continue;
    if (auto path = findProgram(std::string(toolkit) + "/bin/" + std::string(name)))
      return path;
  }
  return std::nullopt;
}

} // namespace warplint
