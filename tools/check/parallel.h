// Work on many inputs at once, with a progress bar.
#pragma once

#include <cstddef>
#include <functional>
#include <mutex>

namespace warplint::tools {

/// Calls `work` for each index below `count`, on up to `jobs` threads. `work` must not throw.
void forEachInParallel(std::size_t count, unsigned jobs,
                       const std::function<void(std::size_t)>& work);

/// A line on standard error that is redrawn, and wiped at the end. It shows only on a terminal, and
/// only for more than one input.
class ProgressBar {
public:
  explicit ProgressBar(std::size_t total);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// Safe to call from several threads.
  void advance();

private:
  void draw() const;

  std::size_t total_;
  std::size_t done_ = 0;
  bool shown_;
  std::mutex mutex_;
};

/// Whether escape sequences may be sent to this file descriptor.
bool isCapableTerminal(int descriptor);

} // namespace warplint::tools
