#pragma once

#include "analyzer/mlir/structure/schedule.h"

#include <map>

namespace warplint::ir {

/// Which partition feeds which within one iteration. A value that several partitions make is no
/// edge, since any of them could hand it over. It points into the crossings that it is made from.
class PartitionGraph {
public:
  using Path = std::vector<const Crossing*>;

  explicit PartitionGraph(const std::vector<Crossing>& crossings);

  /// Short cycles that together hold every edge which is on any. Each starts at its lowest
  /// partition, so it reads the same however it was found.
  std::vector<Path> cycles() const;
  bool isOnCycle(const Crossing& crossing) const;

private:
  /// Empty if there is none.
  Path shortestPath(std::int64_t from, std::int64_t to) const;

  /// By producer, then consumer: the first crossing between them.
  std::map<std::int64_t, std::map<std::int64_t, const Crossing*>> edges_;
};

} // namespace warplint::ir
