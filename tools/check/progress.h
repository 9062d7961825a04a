// Shows on a terminal how many inputs are done.
#pragma once

#include <cstddef>
#include <mutex>

namespace warplint::tools {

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
