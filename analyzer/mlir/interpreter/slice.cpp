#include "analyzer/mlir/interpreter/slice.h"

#include "analyzer/mlir/interpreter/context.h"
#include "analyzer/mlir/interpreter/wgmma_registers.h"

namespace warplint::ir {
namespace {

bool statesAssumption(mlir::Operation* op) {
  const llvm::StringRef name = op->getName().getStringRef();
  return (name == "llvm.intr.assume" || name == "tt.assert" || name == "cf.assert") &&
         op->getNumOperands() > 0 && op->getOperand(0).getType().isInteger(1);
}

} // namespace

Slice::Slice(Semantics& semantics, std::deque<Behaviour>& store)
    : semantics_(semantics), store_(store) {
  for (mlir::Operation* op : semantics.flow.operations()) {
    if (isControlFlow(semantics.flow.kindOf(op)))
      continue;
    const Behaviour& behaviour = store.emplace_back(semantics.behaviourOf(op));
    behaviours_[op] = &behaviour;
    if (behaviour.role != Behaviour::Role::Value)
      add(op);
  }
  for (auto& [op, guard] : guardsOfWgmmaResults(semantics.flow)) {
    guards_[op] = &store.emplace_back(std::move(guard));
    for (const mlir::Value need : guards_[op]->needs)
      add(need);
    addControlOf(op);
  }
  close();
  addAssumptions();
  close();
}

const Behaviour* Slice::behaviourOf(mlir::Operation* op) const {
  return holds(op) ? behaviours_.lookup(op) : nullptr;
}

void Slice::add(mlir::Operation* op) {
  if (operations_.insert(op).second)
    pendingOperations_.push_back(op);
}

void Slice::add(mlir::Value value) {
  if (value && values_.insert(value).second)
    pendingValues_.push_back(value);
}

/// What decides whether `op` runs.
void Slice::addControlOf(mlir::Operation* op) {
  const DataFlow& flow = semantics_.flow;
  if (flow.kindOf(op) == OpKind::Function) {
    for (mlir::Operation* call : flow.callsOf(op))
      add(call);
    return;
  }
  // In generic form, one more operation stands between a partition and `ttg.warp_specialize`.
  mlir::Operation* parent = op->getParentOp();
  add(flow.holds(parent) ? parent : parent->getParentOp());
  addBranchesOf(*op->getParentRegion());
}

void Slice::addBranchesOf(mlir::Region& region) {
  if (!regions_.insert(&region).second)
    return;
  for (mlir::Block& block : region)
    if (!block.empty() && block.back().getNumSuccessors() > 0)
      add(&block.back());
}

/// An assumption about values that are computed anyway rules out arguments for free.
void Slice::addAssumptions() {
  const auto isFree = [&](mlir::Value value) {
    return holds(value) ||
           (value.getDefiningOp() && kindOf(value.getDefiningOp()) == OpKind::Constant);
  };
  for (mlir::Operation* op : semantics_.flow.operations()) {
    if (!statesAssumption(op) || !holds(op->getParentOp()))
      continue;
    const mlir::Value condition = op->getOperand(0);
    mlir::Operation* test = condition.getDefiningOp();
    if (!test || test->getNumOperands() != 2 || !llvm::all_of(test->getOperands(), isFree) ||
        test->getName().getStringRef() != "arith.cmpi")
      continue;
    behaviours_[op] = &store_.emplace_back(computation(condition, [condition](Context& context) {
      const Scalar holds = context[condition];
      return holds.origins.fromInput ? context.require(holds.bits != 0, holds.term, holds.origins)
                                     : Flow::Next;
    }));
    add(op);
  }
}

void Slice::follow(mlir::Value value) {
  const DataFlow& flow = semantics_.flow;
  mlir::Operation* definition = value.getDefiningOp();
  mlir::Block* block = value.getParentBlock();
  const bool isOutside = definition ? !flow.holds(definition)
                                    : block->empty() || !flow.holds(&block->front()) ||
                                          block == &semantics_.kernel->getRegion(0).front();
  if (isOutside)
    arguments_.push_back(value);
  else if (definition)
    add(definition);
  for (const mlir::Value source : flow.sourcesOf(value))
    add(source);
}

void Slice::follow(mlir::Operation* op) {
  addControlOf(op);
  if (const Behaviour* behaviour = behaviours_.lookup(op)) {
    add(behaviour->predicate);
    for (const mlir::Value need : behaviour->needs)
      add(need);
  }
  switch (semantics_.flow.kindOf(op)) {
  case OpKind::For:
    for (const mlir::Value bound : op->getOperands().take_front(3))
      add(bound);
    break;
  case OpKind::If:
  case OpKind::CondBranch: add(op->getOperand(0)); break;
  case OpKind::While: add(op->getRegion(0).front().back().getOperand(0)); break;
  case OpKind::Call: addBranchesOf(semantics_.flow.calleeOf(op)->getRegion(0)); break;
  default: break;
  }
  for (mlir::Region& region : op->getRegions())
    if (isControlFlow(semantics_.flow.kindOf(op)))
      addBranchesOf(region);
}

void Slice::close() {
  while (!pendingOperations_.empty() || !pendingValues_.empty()) {
    if (pendingValues_.empty())
      follow(pendingOperations_.pop_back_val());
    else
      follow(pendingValues_.pop_back_val());
  }
}

} // namespace warplint::ir
