#include "rewriter/mlir/places.h"

#include <mlir/IR/Iterators.h>

namespace warplint::mlirfix {
namespace {

using ir::OpKind;

/// Whether the operations of `region` cannot name the values outside it.
bool isIsolated(mlir::Region* region) {
  const OpKind kind = ir::kindOf(region->getParentOp());
  return kind == OpKind::Function ||
         (kind == OpKind::WarpSpecialize && region->getRegionNumber() > 0);
}

void appendReversed(mlir::Operation* op, std::vector<mlir::Operation*>& ops) {
  op->walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>(
      [&](mlir::Operation* inner) { ops.push_back(inner); });
}

void appendValuesBefore(mlir::Block& block, mlir::Block::iterator end,
                        std::vector<mlir::Value>& values) {
  for (mlir::Operation& op : llvm::reverse(llvm::make_range(block.begin(), end)))
    llvm::append_range(values, op.getResults());
  llvm::append_range(values, block.getArguments());
}

} // namespace

mlir::Operation* operationAt(const ir::Module& module, const exec::Site& site) {
  for (const auto& [op, text] : module.texts)
    if (text.range.begin == site.range.begin)
      return op;
  return nullptr;
}

Place after(mlir::Operation* op) {
  return op->getNextNode() ? op->getNextNode() : op;
}

Place endOf(mlir::Operation* loop) {
  return &loop->getRegions().back().back().back();
}

bool isLoop(mlir::Operation* op) {
  const OpKind kind = ir::kindOf(op);
  return kind == OpKind::For || kind == OpKind::While ||
         op->getName().getStringRef() == "affine.for";
}

mlir::Operation* controlParent(mlir::Operation* op) {
  mlir::Operation* parent = op->getParentOp();
  if (!parent)
    return nullptr;
  const OpKind kind = ir::kindOf(parent);
  const bool isControl = isLoop(parent) || kind == OpKind::If || kind == OpKind::ExecuteRegion ||
                         parent->getName().getStringRef() == "affine.if";
  return isControl ? parent : nullptr;
}

mlir::Operation* enclosingLoop(mlir::Operation* op) {
  do
    op = controlParent(op);
  while (op && !isLoop(op));
  return op;
}

mlir::Operation* kernelOf(mlir::Operation* op) {
  while (op->getParentOp() && ir::kindOf(op) != OpKind::Function &&
         op->getName().getStringRef() != "gpu.launch")
    op = op->getParentOp();
  return op;
}

llvm::SmallVector<mlir::Operation*> apartFrom(mlir::Operation* op, mlir::Operation* other) {
  llvm::SmallVector<mlir::Operation*> ops{op};
  while ((op = controlParent(op)) && !op->isAncestor(other))
    ops.push_back(op);
  return ops;
}

mlir::Operation* hoisted(mlir::Operation* op, mlir::Operation* other) {
  for (mlir::Operation* outer : apartFrom(op, other))
    if (isLoop(outer))
      op = outer;
  return op;
}

bool inSeparateArms(mlir::Operation* first, mlir::Operation* second) {
  mlir::Operation* op = first;
  while (op->getParentOp() && !op->getParentOp()->isAncestor(second))
    op = op->getParentOp();
  return op->getParentOp() && !isLoop(op->getParentOp()) &&
         !op->getParentRegion()->findAncestorOpInRegion(*second);
}

std::vector<mlir::Operation*> runBefore(mlir::Operation* op) {
  std::vector<mlir::Operation*> ops;
  for (; op; op = controlParent(op)) {
    for (mlir::Operation* earlier = op->getPrevNode(); earlier; earlier = earlier->getPrevNode())
      appendReversed(earlier, ops);
    if (!isLoop(op->getParentOp()))
      continue;
    for (mlir::Operation* later = &op->getBlock()->back(); later != op;
         later = later->getPrevNode())
      appendReversed(later, ops);
  }
  return ops;
}

std::vector<mlir::Value> visibleValues(Place place) {
  std::vector<mlir::Value> values;
  for (mlir::Operation* op = place; op->getBlock(); op = op->getParentOp()) {
    mlir::Region* region = op->getParentRegion();
    appendValuesBefore(*op->getBlock(), op->getIterator(), values);
    // Of the other blocks of a region, only the first is sure to have run.
    if (!op->getBlock()->isEntryBlock())
      appendValuesBefore(region->front(), region->front().end(), values);
    if (isIsolated(region))
      break;
  }
  return values;
}

bool isVisible(mlir::Value value, Place place) {
  return llvm::is_contained(visibleValues(place), value);
}

std::optional<std::int64_t> constantOf(mlir::Value value) {
  mlir::Operation* op = value ? value.getDefiningOp() : nullptr;
  if (!op || ir::kindOf(op) != OpKind::Constant)
    return std::nullopt;
  return ir::integerAttribute(op, "value");
}

} // namespace warplint::mlirfix
