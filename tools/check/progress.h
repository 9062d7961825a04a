// Shows on a terminal what a run has found so far, and what it is doing.
#pragma once

#include "warplint/report.h"

#include <cstddef>
#include <mutex>
#include <set>
#include <string>

namespace warplint::tools {

/// Lines on standard error: one for each finding, and below them one that is redrawn. `wipe` takes
/// them all away for the report, so what stays on the screen is what a pipe would get. Nothing
/// shows unless standard error is a terminal. Safe for several threads.
class Progress {
public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { wipe(); }

  /// Shows a bar, if there is more than one file.
  void startFiles(std::size_t total);
  void finishFile();
  /// Shows it once, however often it is given.
  void showFinding(const Finding& finding);
  void showWork(const std::string& work);
  void wipe();

private:
  void drawBar();
  /// Writes `above`, and then the last line anew.
  void draw(const std::string& above = "") const;

  bool isShown_;
  unsigned columns_ = 80;
  unsigned rows_ = 24;
  std::mutex mutex_;
  std::size_t total_ = 0;
  std::size_t done_ = 0;
  std::set<std::string> findings_;
  /// Findings for which the screen had no room.
  std::size_t hidden_ = 0;
  std::size_t rowsUsed_ = 0;
  std::string work_;
};

/// Whether escape sequences may be sent to this file descriptor.
bool isCapableTerminal(int descriptor);

} // namespace warplint::tools
