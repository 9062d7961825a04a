#include "core/dominators.h"

#include <llvm/ADT/GraphTraits.h>
#include <llvm/ADT/iterator.h>
#include <llvm/Support/GenericDomTree.h>
#include <llvm/Support/GenericDomTreeConstruction.h>

namespace warplint {
namespace {

struct Graph;

/// What LLVM's dominator tree asks of a basic block.
struct Node {
  Graph* graph = nullptr;
  llvm::SmallVector<Node*, 2> successors;
  llvm::SmallVector<Node*, 2> predecessors;

  Graph* getParent() const { return graph; }
  void printAsOperand(llvm::raw_ostream&, bool) const {}
};

struct Graph {
  std::vector<Node> nodes;
  std::uint32_t root = 0;

  Node& front() { return nodes[root]; }
};

} // namespace
} // namespace warplint

// NOLINTBEGIN(readability-identifier-naming): LLVM chooses these names.
template <> struct llvm::GraphTraits<warplint::Node*> {
  using NodeRef = warplint::Node*;
  using ChildIteratorType = NodeRef*;
  static NodeRef getEntryNode(NodeRef node) { return node; }
  static ChildIteratorType child_begin(NodeRef node) { return node->successors.begin(); }
  static ChildIteratorType child_end(NodeRef node) { return node->successors.end(); }
};

template <> struct llvm::GraphTraits<llvm::Inverse<warplint::Node*>> {
  using NodeRef = warplint::Node*;
  using ChildIteratorType = NodeRef*;
  static ChildIteratorType child_begin(NodeRef node) { return node->predecessors.begin(); }
  static ChildIteratorType child_end(NodeRef node) { return node->predecessors.end(); }
};

template <> struct llvm::GraphTraits<warplint::Graph*> : GraphTraits<warplint::Node*> {
  using nodes_iterator = pointer_iterator<std::vector<warplint::Node>::iterator>;
  static NodeRef getEntryNode(warplint::Graph* graph) { return &graph->front(); }
  static nodes_iterator nodes_begin(warplint::Graph* graph) {
    return nodes_iterator(graph->nodes.begin());
  }
  static nodes_iterator nodes_end(warplint::Graph* graph) {
    return nodes_iterator(graph->nodes.end());
  }
};
// NOLINTEND(readability-identifier-naming)

namespace warplint {

std::vector<std::optional<std::uint32_t>> immediateDominators(std::span<const Successors> edges,
                                                              std::uint32_t root) {
  Graph graph{.root = root};
  graph.nodes.resize(edges.size(), {.graph = &graph});
  for (std::size_t from = 0; from < edges.size(); ++from)
    for (const std::uint32_t to : edges[from]) {
      graph.nodes[from].successors.push_back(&graph.nodes[to]);
      graph.nodes[to].predecessors.push_back(&graph.nodes[from]);
    }
  llvm::DominatorTreeBase<Node, false> tree;
  tree.recalculate(graph);
  std::vector<std::optional<std::uint32_t>> dominators(edges.size());
  for (std::size_t id = 0; id < edges.size(); ++id)
    if (const auto* place = tree.getNode(&graph.nodes[id]); place && place->getIDom())
      dominators[id] = place->getIDom()->getBlock() - graph.nodes.data();
  return dominators;
}

} // namespace warplint
