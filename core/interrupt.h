// Ending early without leaving a child process or a temporary folder behind.
#pragma once

#include <mutex>
#include <set>
#include <string>
#include <sys/types.h>

namespace warplint {

/// Makes SIGINT, SIGTERM, SIGHUP and SIGQUIT clean up before they end the program. It is for a
/// command to call at its start: a library must leave the signals to its host.
void cleanUpOnSignals();

/// Cleans up, and exits without running destructors.
[[noreturn]] void abandon(int status);

/// While one exists, the clean-up waits. Hold it from making a child or a folder until that is
/// listed here, and over any short step that must not be cut in two.
class CleanUpList {
public:
  CleanUpList();

  /// Each leads a process group, and has not been reaped.
  std::set<pid_t>& children;
  std::set<std::string>& folders;

private:
  std::scoped_lock<std::mutex> lock_;
};

} // namespace warplint
