#include "tools/check/progress.h"

#include <llvm/Support/raw_ostream.h>

#include <cstdlib>
#include <unistd.h>

namespace warplint::tools {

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
