#include "tools/check/progress.h"

#include "core/paths.h"
#include "reports/escape.h"

#include <llvm/Support/MathExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdlib>
#include <sys/ioctl.h>
#include <unistd.h>

namespace warplint::tools {
namespace {

std::string headlineOf(const Finding& finding) {
  const Location& location = finding.location;
  const SourcePosition at =
      finding.source.value_or(SourcePosition{location.file, location.line, location.column});
  const char* level = finding.severity == Severity::Error ? "error" : "warning";
  return reports::printable(shortPath(absolutePath(at.file)) + ":" + std::to_string(at.line) + ":" +
                            std::to_string(at.column) + ": " + level + ": " + finding.message +
                            " [" + finding.rule + "]");
}

} // namespace

Progress::Progress() : isShown_(isCapableTerminal(STDERR_FILENO)) {
  if (winsize size{}; isShown_ && ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col) {
    columns_ = size.ws_col;
    rows_ = size.ws_row;
  }
}

void Progress::startFiles(std::size_t total) {
  const std::scoped_lock lock(mutex_);
  total_ = total;
  done_ = 0;
  drawBar();
}

void Progress::finishFile() {
  const std::scoped_lock lock(mutex_);
  ++done_;
  drawBar();
}

void Progress::drawBar() {
  if (!isShown_ || total_ < 2)
    return;
  constexpr std::size_t width = 30;
  const std::size_t filled = width * done_ / total_;
  work_ = "[" + std::string(filled, '#') + std::string(width - filled, ' ') + "] " +
          std::to_string(done_) + "/" + std::to_string(total_) + " files";
  draw();
}

void Progress::showFinding(const Finding& finding) {
  if (!isShown_ || finding.severity == Severity::Note)
    return;
  const std::string line = headlineOf(finding);
  const std::scoped_lock lock(mutex_);
  if (!findings_.insert(line).second)
    return;
  // What has scrolled off the screen could not be wiped.
  const std::size_t rows = llvm::divideCeil(reports::displayWidth(line), columns_);
  const bool fits = rowsUsed_ + rows + 1 < rows_;
  rowsUsed_ += fits ? rows : 0;
  hidden_ += fits ? 0 : 1;
  draw(fits ? line + "\n" : "");
}

void Progress::showWork(const std::string& work) {
  if (!isShown_)
    return;
  const std::scoped_lock lock(mutex_);
  work_ = reports::printable(work);
  draw();
}

void Progress::draw(const std::string& above) const {
  const std::string more = hidden_ == 0 ? "" : "(" + std::to_string(hidden_) + " more) ";
  constexpr std::size_t roomForCutMark = 4;
  llvm::errs() << "\r\x1b[K" + above +
                      reports::shorten(more + work_,
                                       columns_ - std::min<std::size_t>(columns_, roomForCutMark));
}

void Progress::wipe() {
  const std::scoped_lock lock(mutex_);
  if (work_.empty() && findings_.empty())
    return;
  llvm::errs() << "\r" + (rowsUsed_ == 0 ? "" : "\x1b[" + std::to_string(rowsUsed_) + "A") +
                      "\x1b[J";
  findings_.clear();
  work_.clear();
  hidden_ = rowsUsed_ = 0;
}

bool isCapableTerminal(int descriptor) {
  const char* terminal = std::getenv("TERM");
  return ::isatty(descriptor) != 0 && !(terminal && std::string_view(terminal) == "dumb");
}

} // namespace warplint::tools
