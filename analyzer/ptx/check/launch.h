// Finds the launch shape that a kernel was written for, by trying the likely ones.
#pragma once

#include "analyzer/ptx/check/exploration.h"

namespace warplint::ptx {

struct Launched {
  Shapes shapes;
  bool guessedThreads = false;
  bool guessedCluster = false;
  /// No cluster shape lets the kernel run to its end.
  bool clusterUnknown = false;
  Explored explored;
};

Launched exploreBestLaunch(const Kernel& kernel, const Launch& launch, const SourceText& source,
                           bool strict);

} // namespace warplint::ptx
