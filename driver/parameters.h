// What can be told of an input's kernels without running them: their arguments, and where they are.
#pragma once

#include "warplint/options.h"
#include "warplint/source.h"

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace warplint::driver {

struct KernelOutline {
  std::string symbol;
  /// From its name to the end of its body.
  ByteRange range;
  std::size_t parameters = 0;
  /// What the input calls its arguments, and their positions.
  std::set<std::string> names;
  /// The symbols of those that it, or a function of the input, uses.
  std::set<std::string> sharedVariables;
  /// From the line information: where the source declares it, and the line of its last code there.
  std::optional<SourcePosition> start;
  unsigned lastLine = 0;
};

/// The selected kernels. None for a text that cannot be read.
std::vector<KernelOutline> outlineKernels(const SourceText& source, const Options& options);

/// Each `PinnedParam::name` that stands for an argument of a selected kernel.
std::set<std::string> pinnableNames(const SourceText& source, const Options& options);

} // namespace warplint::driver
