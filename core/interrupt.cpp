#include "core/interrupt.h"

#include <llvm/Support/FileSystem.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <semaphore.h>
#include <sys/wait.h>
#include <system_error>
#include <thread>
#include <tuple>

namespace warplint {
namespace {

struct State {
  std::mutex mutex;
  std::set<pid_t> children;
  std::set<std::string> folders;
  bool wantsWatcher = false;
  sem_t signalled{};
  std::atomic<int> signal = 0;
};

/// Never destroyed, since a signal may come while the program exits.
State& state() {
  static auto* const instance = new State;
  return *instance;
}

bool isRunning(pid_t child) {
  siginfo_t info{};
  return ::waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == 0;
}

/// Keeps the lock, so that no thread starts anything new.
void cleanUp() {
  using namespace std::chrono_literals;
  state().mutex.lock();
  for (const pid_t child : state().children)
    ::kill(-child, SIGTERM);
  // A child may have children and files of its own to see to.
  const auto deadline = std::chrono::steady_clock::now() + 2s;
  for (const pid_t child : state().children) {
    while (isRunning(child) && std::chrono::steady_clock::now() < deadline)
      std::this_thread::sleep_for(2ms);
    ::kill(-child, SIGKILL);
    ::waitpid(child, nullptr, 0);
  }
  for (const std::string& folder : state().folders)
    std::ignore = llvm::sys::fs::remove_directories(folder);
}

void watch() {
  while (::sem_wait(&state().signalled) != 0) {
  }
  cleanUp();
  // Dying of the signal tells a shell to stop its loop too.
  std::signal(state().signal, SIG_DFL);
  std::raise(state().signal);
  std::_Exit(EXIT_FAILURE);
}

void startWatcher() {
  ::sem_init(&state().signalled, 0, 0);
  try {
    std::thread(watch).detach();
  } catch (const std::system_error&) {
    // Under a limit on threads, a signal still has to end the program.
    return;
  }
  const auto wake = [](int signal) {
    const int saved = errno;
    state().signal = signal;
    ::sem_post(&state().signalled);
    errno = saved;
  };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT})
    if (std::signal(signal, wake) == SIG_IGN)
      std::signal(signal, SIG_IGN);
}

} // namespace

void cleanUpOnSignals() {
  state().wantsWatcher = true;
}

void abandon(int status) {
  cleanUp();
  std::_Exit(status);
}

CleanUpList::CleanUpList()
    : children(state().children), folders(state().folders), lock_(state().mutex) {
  // A second thread slows the heap down, so it starts only once there is something to clean up.
  if (state().wantsWatcher) {
    state().wantsWatcher = false;
    startWatcher();
  }
}

} // namespace warplint
