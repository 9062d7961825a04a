#include "core/process.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

#include <cerrno>
#include <cstdlib>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace warplint {
namespace {

std::string describe(int error) {
  return std::generic_category().message(error);
}

std::string absolute(llvm::StringRef path) {
  llvm::SmallString<128> result(path);
  std::ignore = llvm::sys::fs::make_absolute(result);
  return result.str().str();
}

/// LLVM's `ExecuteAndWait` cannot start a program in another folder.
pid_t spawn(std::string program, std::vector<std::string> arguments, const std::string& folder,
            const std::string& outputFile, const std::string& errorFile) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, outputFile.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errorFile.c_str(), O_WRONLY, 0);
  if (!folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
    program = absolute(program);
  }

  std::vector<char*> words{program.data()};
  for (std::string& argument : arguments)
    words.push_back(argument.data());
  words.push_back(nullptr);

  pid_t child = 0;
  const int error = posix_spawn(&child, program.c_str(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw ProcessError("cannot run " + program + (folder.empty() ? "" : " in " + folder) + ": " +
                       describe(error));
  return child;
}

} // namespace

ScratchFolder::ScratchFolder() {
  llvm::SmallString<128> path;
  if (std::error_code error = llvm::sys::fs::createUniqueDirectory("warplint", path))
    throw ProcessError("cannot make a temporary folder: " + error.message());
  path_ = absolute(path);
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

ProgramResult runProgram(const std::string& program, const std::vector<std::string>& arguments,
                         const std::string& workingFolder) {
  // Files, unlike pipes, cannot fill up and block the program.
  const ScratchFolder folder;
  const pid_t child = spawn(program, arguments, workingFolder, folder.write("output", ""),
                            folder.write("errors", ""));
  int status = 0;
  while (::waitpid(child, &status, 0) < 0)
    if (errno != EINTR)
      throw ProcessError("cannot wait for " + program + ": " + describe(errno));
  if (WIFEXITED(status))
    return {WEXITSTATUS(status), folder.read("output"), folder.read("errors")};
  return {-WTERMSIG(status), folder.read("output"),
          folder.read("errors") + "ended by signal " + std::to_string(WTERMSIG(status)) + "\n"};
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
  // A toolkit that the user names is not mixed with another.
  std::string toolkit = "/usr/local/cuda";
  for (const char* variable : {"CUDA_PATH", "CUDA_HOME"})
    if (const char* value = std::getenv(variable); value && *value)
      toolkit = value;
  return findProgram(toolkit + "/bin/" + std::string(name));
}

} // namespace warplint
