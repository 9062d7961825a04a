#include "analyzer/mlir/structure/partition_graph.h"

#include <deque>

namespace warplint::ir {
namespace {

bool isEdge(const Crossing& crossing) {
  return crossing.consumer && crossing.producers.size() == 1 && crossing.flow.distance == 0 &&
         !crossing.runsAhead;
}

std::int64_t sourceOf(const Crossing* edge) {
  return edge->producers.front();
}

} // namespace

PartitionGraph::PartitionGraph(const std::vector<Crossing>& crossings) {
  for (const Crossing& crossing : crossings)
    if (isEdge(crossing))
      edges_[sourceOf(&crossing)].try_emplace(*crossing.consumer, &crossing);
}

PartitionGraph::Path PartitionGraph::shortestPath(std::int64_t from, std::int64_t to) const {
  std::map<std::int64_t, const Crossing*> reachedBy{{from, nullptr}};
  for (std::deque<std::int64_t> queue{from}; !queue.empty(); queue.pop_front()) {
    const auto outgoing = edges_.find(queue.front());
    if (outgoing == edges_.end())
      continue;
    for (const auto& [next, edge] : outgoing->second)
      if (reachedBy.try_emplace(next, edge).second)
        queue.push_back(next);
  }
  Path path;
  for (const Crossing* edge = reachedBy[to]; edge; edge = reachedBy[sourceOf(edge)])
    path.push_back(edge);
  std::ranges::reverse(path);
  return path;
}

bool PartitionGraph::isOnCycle(const Crossing& crossing) const {
  return isEdge(crossing) && !shortestPath(*crossing.consumer, sourceOf(&crossing)).empty();
}

std::vector<PartitionGraph::Path> PartitionGraph::cycles() const {
  std::vector<Path> cycles;
  llvm::SmallPtrSet<const Crossing*, 8> shown;
  for (const auto& [producer, outgoing] : edges_) {
    for (const auto& [consumer, edge] : outgoing) {
      Path cycle = shown.contains(edge) ? Path() : shortestPath(consumer, producer);
      if (cycle.empty())
        continue;
      cycle.push_back(edge);
      std::ranges::rotate(cycle, std::ranges::min_element(cycle, {}, sourceOf));
      shown.insert_range(cycle);
      cycles.push_back(std::move(cycle));
    }
  }
  return cycles;
}

} // namespace warplint::ir
