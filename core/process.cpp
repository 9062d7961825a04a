#include "core/process.h"

#include "core/interrupt.h"
#include "core/memory_file.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

#include <cerrno>
#include <csignal>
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
            const ScratchFolder& scratch, const MemoryFile& output, const MemoryFile& errors) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, errors.descriptor(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
    program = absolute(program);
  }

  std::vector<char*> words{program.data()};
  for (std::string& argument : arguments)
    words.push_back(argument.data());
  words.push_back(nullptr);

  std::string temporary = "TMPDIR=" + scratch.path();
  std::vector<char*> variables{temporary.data()};
  for (char** variable = environ; *variable; ++variable)
    if (!std::string_view(*variable).starts_with("TMPDIR="))
      variables.push_back(*variable);
  variables.push_back(nullptr);

  // nvcc passes no signal on, so only a group of its own lets one reach what it starts.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t termination;
  sigemptyset(&termination);
  sigaddset(&termination, SIGTERM);
  posix_spawnattr_setsigdefault(&attributes, &termination);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  const CleanUpList cleanUp;
  pid_t child = 0;
  const int error =
      posix_spawn(&child, program.c_str(), &actions, &attributes, words.data(), variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw ProcessError("cannot run " + program + (folder.empty() ? "" : " in " + folder) + ": " +
                       describe(error));
  cleanUp.children.insert(child);
  return child;
}

/// Leaves the child unreaped, so that no other process can take its id while it may be signalled.
void awaitExit(pid_t child, const std::stop_token& stop) {
  const std::stop_callback onStop(stop, [child] { ::kill(-child, SIGTERM); });
  siginfo_t info{};
  while (::waitid(P_PID, child, &info, WEXITED | WNOWAIT) < 0 && errno == EINTR) {
  }
}

} // namespace

ScratchFolder::ScratchFolder() {
  const CleanUpList cleanUp;
  llvm::SmallString<128> path;
  if (std::error_code error = llvm::sys::fs::createUniqueDirectory("warplint", path))
    throw ProcessError("cannot make a temporary folder: " + error.message());
  path_ = absolute(path);
  cleanUp.folders.insert(path_);
  // Best effort: a file system without modes still serves.
  std::ignore = llvm::sys::fs::setPermissions(path_, llvm::sys::fs::owner_all);
}

ScratchFolder::~ScratchFolder() {
  std::ignore = llvm::sys::fs::remove_directories(path_);
  CleanUpList().folders.erase(path_);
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
                         const std::string& workingFolder, const std::stop_token& stop) {
  const ScratchFolder folder;
  // Files, unlike pipes, cannot fill up and block the program.
  const MemoryFile output;
  const MemoryFile errors;
  const pid_t child = spawn(program, arguments, workingFolder, folder, output, errors);
  awaitExit(child, stop);
  CleanUpList().children.erase(child);
  int status = 0;
  while (::waitpid(child, &status, 0) < 0)
    if (errno != EINTR)
      throw ProcessError("cannot wait for " + program + ": " + describe(errno));
  if (WIFEXITED(status))
    return {WEXITSTATUS(status), output.read(), errors.read()};
  return {-WTERMSIG(status), output.read(),
          errors.read() + "ended by signal " + std::to_string(WTERMSIG(status)) + "\n"};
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
