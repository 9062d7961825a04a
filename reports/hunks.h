// A fix as the whole lines that it removes and adds, for showing to a person.
#pragma once

#include "reports/files.h"
#include "warplint/report.h"

#include <string>
#include <vector>

namespace warplint::reports {

/// Longer than any line of IR that a person would read, so that a change at its end still shows.
constexpr std::size_t maxPatchLineBytes = 1000;

struct Hunk {
  std::string file;
  /// The first line removed; if none is, the line before which lines are added.
  unsigned line = 1;
  std::vector<std::string> removed;
  std::vector<std::string> added;
};

/// Leaves out the edits of a file that cannot be read, or that is too short for them.
std::vector<Hunk> hunksOf(const Fix& fix, Files& files);

} // namespace warplint::reports
