#include "analyzer/mlir/global/accesses.h"

#include "analyzer/mlir/model/types.h"

namespace warplint::ir {
namespace {

using sync::Action;

std::optional<Action> actionOf(mlir::Operation* op, OpKind kind) {
  const llvm::StringRef name = op->getName().getStringRef();
  switch (kind) {
  case OpKind::AsyncCopy:
  case OpKind::TmaLoad: return Action::Read;
  case OpKind::TmaStore: return Action::Write;
  case OpKind::Atomic:
    return name.ends_with("_load") || name.ends_with("_poll") ? Action::Read : Action::Update;
  case OpKind::GlobalEffect:
    if (name.ends_with("load") || name.ends_with("gather"))
      return Action::Read;
    if (name.ends_with("store") || name.ends_with("scatter") || name.ends_with("reduce"))
      return Action::Write;
    return std::nullopt;
  default: return std::nullopt;
  }
}

/// A pointer, a tensor of pointers, or a descriptor.
bool leadsToMemory(mlir::Type type) {
  if (const auto tensor = mlir::dyn_cast<mlir::RankedTensorType>(type))
    type = tensor.getElementType();
  const auto opaque = mlir::dyn_cast<mlir::OpaqueType>(type);
  return pointeeOf(type) || (opaque && opaque.getTypeData().starts_with("tensordesc"));
}

mlir::Value bufferOf(const DataFlow& flow, mlir::Value pointer) {
  mlir::Value found;
  llvm::SmallVector<mlir::Value> pending{pointer};
  for (llvm::DenseSet<mlir::Value> seen; !pending.empty();) {
    const mlir::Value value = pending.pop_back_val();
    if (!seen.insert(value).second)
      continue;
    const std::size_t before = pending.size();
    llvm::append_range(pending, flow.sourcesOf(value));
    mlir::Operation* op = value.getDefiningOp();
    if (op && kindOf(op) == OpKind::GlobalScratch) {
      // A map that the kernel builds leads to the buffer that it is given.
      for (mlir::Operation* user : value.getUsers())
        if (kindOf(user) == OpKind::TensorMapCreate && user->getNumOperands() > 1)
          pending.push_back(user->getOperand(1));
    } else if (op && !actionOf(op, kindOf(op))) {
      llvm::copy_if(op->getOperands(), std::back_inserter(pending),
                    [](mlir::Value operand) { return leadsToMemory(operand.getType()); });
    }
    if (pending.size() > before)
      continue;
    if (op || found)
      return nullptr;
    found = value;
  }
  return found;
}

} // namespace

std::vector<GlobalAccess> globalAccessesOf(const DataFlow& flow) {
  std::vector<GlobalAccess> accesses;
  for (mlir::Operation* op : flow.operations())
    if (const auto action = actionOf(op, flow.kindOf(op)); action && op->getNumOperands() > 0)
      accesses.push_back({op, *action, bufferOf(flow, op->getOperand(0))});
  return accesses;
}

sync::Party partyAt(const Module& module, const DataFlow& flow, mlir::Operation* op,
                    sync::Action action, exec::KernelAnalysis& analysis) {
  analysis.sites.try_emplace(flow.siteOf(op), module.siteOf(op));
  sync::Party party{.site = flow.siteOf(op), .action = action};
  for (mlir::Operation* scope = op->getParentOp(); scope; scope = scope->getParentOp())
    if (kindOf(scope) == OpKind::WarpSpecialize)
      for (const auto [index, partition] : llvm::enumerate(partitionsOf(scope)))
        if (partition.region->isAncestor(op->getParentRegion()) &&
            index + 1 < analysis.warpNames.size())
          party.warp = index + 1;
  return party;
}

} // namespace warplint::ir
