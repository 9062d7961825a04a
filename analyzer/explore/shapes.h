// Finds the block and cluster shapes that suit a kernel best, and which findings depend on them.
#pragma once

#include "analyzer/explore/judgement.h"

#include <memory>

namespace warplint::explore {

/// A kernel as it was explored and judged at one shape.
struct Explored {
  std::unique_ptr<Exploration> exploration;
  Judgement judgement;
};

struct Launched {
  /// Its hazards and assumptions take in those of the other shapes.
  Explored best;
  std::vector<Explored> others;
  bool isBlockGuessed = false;
  bool isClusterGuessed = false;
  /// No cluster shape lets the kernel run to its end, and one that was not tried might.
  bool isClusterUnknown = false;
};

Launched exploreShapes(Target& target, const Launch& launch);

} // namespace warplint::explore
