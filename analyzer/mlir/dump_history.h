// Follows each kernel through a log of dumps, so that a fault is reported once, where it appears.
#pragma once

#include "analyzer/exec/analysis.h"

#include <set>

namespace warplint::ir {

class DumpHistory {
public:
  /// Takes the kernel's next dump. `compilation` tells the specialisations of a kernel apart.
  void add(exec::KernelAnalysis analysis, unsigned compilation);

  /// For each kernel: the dumps with a new fault or gap, and the last.
  std::vector<exec::KernelAnalysis> take() &&;

private:
  struct Entry {
    /// Dropped once a later dump takes its place.
    std::optional<exec::KernelAnalysis> analysis;
    bool hasNews = false;
  };
  struct History {
    std::multiset<std::string> faults;
    std::size_t last = 0;
  };

  std::vector<Entry> entries_;
  std::map<std::pair<unsigned, std::string>, History> kernels_;
};

} // namespace warplint::ir
