#include "tools/check/parallel.h"

#include <llvm/Support/raw_ostream.h>

#include <atomic>
#include <cstdlib>
#include <thread>
#include <unistd.h>
#include <vector>

namespace warplint::tools {

void forEachInParallel(std::size_t count, unsigned jobs,
                       const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    for (std::size_t index = next++; index < count; index = next++)
      work(index);
  };
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < std::min<std::size_t>(jobs, count)) {
    try {
      helpers.emplace_back(drain);
    } catch (const std::system_error&) {
      // Under a limit on threads or memory, those that did start do all the work.
      break;
    }
  }
  drain();
}

ProgressBar::ProgressBar(std::size_t total)
    : total_(total), shown_(total > 1 && isCapableTerminal(STDERR_FILENO)) {
  draw();
}

ProgressBar::~ProgressBar() {
  if (shown_)
    llvm::errs() << "\r\x1b[K";
}

void ProgressBar::advance() {
  const std::scoped_lock lock(mutex_);
  ++done_;
  draw();
}

void ProgressBar::draw() const {
  if (!shown_)
    return;
  constexpr std::size_t width = 30;
  const std::size_t filled = width * done_ / total_;
  llvm::errs() << "\r[" + std::string(filled, '#') + std::string(width - filled, ' ') + "] " +
                      std::to_string(done_) + "/" + std::to_string(total_) + " files";
}

bool isCapableTerminal(int descriptor) {
  const char* terminal = std::getenv("TERM");
  return ::isatty(descriptor) != 0 && !(terminal && std::string_view(terminal) == "dumb");
}

} // namespace warplint::tools
