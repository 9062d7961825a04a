#include "analyzer/mlir/interpreter/data_flow.h"

namespace warplint::ir {
namespace {

template <typename Map> auto listed(const Map& map, typename Map::key_type key) {
  using List = llvm::ArrayRef<typename Map::mapped_type::value_type>;
  const auto found = map.find(key);
  return found == map.end() ? List() : List(found->second);
}

/// Arithmetic may sink below a release; these cannot.
bool pinsItsOperands(mlir::Operation* op) {
  const OpKind kind = kindOf(op);
  if (kind == OpKind::Reduce || kind == OpKind::Scan || kind == OpKind::WarpGroupDot ||
      kind == OpKind::If || kind == OpKind::CondBranch || kind == OpKind::Condition ||
      kind == OpKind::LocalAlloc || kind == OpKind::TmemAlloc || kind == OpKind::Atomic)
    return true;
  const llvm::StringRef name = op->getName().getStringRef();
  return name.contains("store") || name.contains("write") || name.contains("atomic");
}

} // namespace

bool isControlFlow(OpKind kind) {
  return kind >= OpKind::Function && kind <= OpKind::WarpSpecialize;
}

mlir::ValueRange successorOperands(mlir::Operation* branch, unsigned target) {
  unsigned first = branch->getNumSuccessors() > 1 ? 1 : 0;
  for (unsigned earlier = 0; earlier < target; ++earlier)
    first += branch->getSuccessor(earlier)->getNumArguments();
  return branch->getOperands().slice(first, branch->getSuccessor(target)->getNumArguments());
}

DataFlow::DataFlow(mlir::Operation* kernel) {
  std::vector<mlir::Operation*> functions{kernel};
  calls_[kernel];
  for (std::size_t index = 0; index < functions.size(); ++index)
    collect(functions[index], functions);
  for (mlir::Operation* op : operations_) {
    connectEntry(op);
    connectExit(op);
  }
}

void DataFlow::collect(mlir::Operation* op, std::vector<mlir::Operation*>& functions) {
  OpKind kind = operations_.empty() ? OpKind::Function : ir::kindOf(op);
  if (kind == OpKind::Call) {
    mlir::Operation* callee = ir::calleeOf(op);
    if (callee && !callee->getRegion(0).empty()) {
      callees_[op] = callee;
      if (!calls_.contains(callee))
        functions.push_back(callee);
      calls_[callee].push_back(op);
    } else {
      kind = OpKind::Unknown;
    }
  } else if (kind == OpKind::Function && !calls_.contains(op)) {
    return;
  }
  sites_[op] = operations_.size();
  operations_.push_back(op);
  kinds_.push_back(kind);
  if (!isControlFlow(kind))
    return;

  llvm::SmallVector<mlir::Region*> regions;
  for (mlir::Region& region : op->getRegions().take_front(kind == OpKind::WarpSpecialize ? 1 : 2))
    regions.push_back(&region);
  if (kind == OpKind::WarpSpecialize)
    for (const Partition& partition : partitionsOf(op))
      regions.push_back(partition.region);
  for (mlir::Region* region : regions)
    for (mlir::Operation& inner : region->getOps())
      collect(&inner, functions);
}

void DataFlow::connect(mlir::ValueRange from, mlir::ValueRange to) {
  for (const auto [source, target] : llvm::zip(from, to)) {
    sources_[target].push_back(source);
    targets_[source].push_back(target);
  }
}

void DataFlow::connectEntry(mlir::Operation* op) {
  switch (kindOf(op)) {
  case OpKind::For:
    connect(op->getOperands().drop_front(3), op->getRegion(0).getArguments().drop_front());
    break;
  case OpKind::While: connect(op->getOperands(), op->getRegion(0).getArguments()); break;
  case OpKind::Call: connect(op->getOperands(), calleeOf(op)->getRegion(0).getArguments()); break;
  case OpKind::WarpSpecialize:
    for (const Partition& partition : partitionsOf(op))
      connect(partition.captures, partition.region->getArguments());
    break;
  default: break;
  }
}

void DataFlow::connectExit(mlir::Operation* op) {
  mlir::Operation* parent = op->getParentOp();
  switch (kindOf(op)) {
  case OpKind::For: connect(op->getRegion(0).getArguments().drop_front(), op->getResults()); break;
  case OpKind::Yield:
    if (ir::kindOf(parent) == OpKind::For)
      connect(op->getOperands(), parent->getRegion(0).getArguments().drop_front());
    else if (ir::kindOf(parent) == OpKind::While)
      connect(op->getOperands(), parent->getRegion(0).getArguments());
    else
      connect(op->getOperands(), parent->getResults());
    break;
  case OpKind::Condition:
    if (ir::kindOf(parent) == OpKind::While) {
      connect(op->getOperands().drop_front(), parent->getRegion(1).getArguments());
      connect(op->getOperands().drop_front(), parent->getResults());
    }
    break;
  case OpKind::Return:
    for (mlir::Operation* call : callsOf(parent))
      connect(op->getOperands(), call->getResults());
    break;
  case OpKind::Branch:
  case OpKind::CondBranch:
    for (unsigned target = 0; target < op->getNumSuccessors(); ++target)
      connect(successorOperands(op, target), op->getSuccessor(target)->getArguments());
    break;
  default: break;
  }
}

llvm::ArrayRef<mlir::Operation*> DataFlow::callsOf(mlir::Operation* function) const {
  return listed(calls_, function);
}

llvm::ArrayRef<mlir::Value> DataFlow::sourcesOf(mlir::Value value) const {
  return listed(sources_, value);
}

llvm::ArrayRef<mlir::Value> DataFlow::targetsOf(mlir::Value value) const {
  return listed(targets_, value);
}

bool DataFlow::isUsedBefore(sync::SiteId load, sync::SiteId release) const {
  // A release that stands above the load comes in the next trip of their loop.
  const sync::SiteId end = release > load ? release : sync::noSite;
  llvm::SmallVector<mlir::Value> pending(operations_[load]->getResults());
  llvm::DenseSet<mlir::Operation*> seen;
  while (!pending.empty())
    for (mlir::Operation* user : pending.pop_back_val().getUsers()) {
      if (siteOf(user) >= end || !seen.insert(user).second)
        continue;
      if (pinsItsOperands(user))
        return true;
      llvm::append_range(pending, user->getResults());
      if (ir::kindOf(user) == OpKind::Yield)
        llvm::append_range(pending, user->getParentOp()->getResults());
    }
  return false;
}

} // namespace warplint::ir
