#include "analyzer/mlir/structure/call_graph.h"

#include "analyzer/mlir/model/operations.h"

#include <llvm/ADT/MapVector.h>

namespace warplint::ir {
namespace {

/// A function on the path from the kernel. The path is a list, so that no input exhausts the stack.
struct Frame {
  explicit Frame(mlir::Operation* function) : function(function) {
    function->walk([&](mlir::Operation* op) {
      if (kindOf(op) != OpKind::Call)
        return;
      if (mlir::Operation* callee = calleeOf(op))
        firstCalls.insert({callee, op});
    });
  }

  mlir::Operation* function;
  llvm::MapVector<mlir::Operation*, mlir::Operation*> firstCalls;
  std::size_t callsFollowed = 0;
  mlir::Operation* currentCall = nullptr;
};

exec::CallCycle cycleThrough(const Module& module, llvm::ArrayRef<Frame> frames) {
  exec::CallCycle cycle;
  for (const Frame& frame : frames) {
    cycle.functions.push_back(symbolOf(frame.function).str());
    cycle.calls.push_back(module.siteOf(frame.currentCall));
  }
  return cycle;
}

} // namespace

CallGraph callGraphOf(const Module& module, mlir::Operation* kernel) {
  CallGraph graph{.functions = {kernel}};
  std::vector<Frame> path{Frame(kernel)};
  /// For each function seen: its place on the path, or nothing once it has been left.
  llvm::DenseMap<mlir::Operation*, std::optional<std::size_t>> places{{kernel, 0}};
  while (!path.empty()) {
    Frame& top = path.back();
    if (top.callsFollowed == top.firstCalls.size()) {
      places[top.function].reset();
      path.pop_back();
      continue;
    }
    const auto [callee, call] = top.firstCalls.begin()[top.callsFollowed++];
    top.currentCall = call;
    const auto [place, isNew] = places.try_emplace(callee, path.size());
    if (isNew) {
      graph.functions.push_back(callee);
      path.emplace_back(callee);
    } else if (place->second) {
      graph.cycles.push_back(cycleThrough(module, llvm::ArrayRef(path).drop_front(*place->second)));
    }
  }
  return graph;
}

} // namespace warplint::ir
