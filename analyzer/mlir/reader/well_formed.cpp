#include "analyzer/mlir/reader/well_formed.h"

#include "analyzer/mlir/model/operations.h"

namespace warplint::ir {
namespace {

/// Null unless `region` is one block that ends in an operation of this kind.
mlir::Operation* soleTerminator(mlir::Region& region, OpKind kind) {
  if (!region.hasOneBlock() || region.front().empty())
    return nullptr;
  mlir::Operation* last = &region.front().back();
  return kindOf(last) == kind ? last : nullptr;
}

bool yields(mlir::Region& region, std::size_t count) {
  mlir::Operation* yield = soleTerminator(region, OpKind::Yield);
  return yield && yield->getNumOperands() == count;
}

bool isSoundFor(mlir::Operation* op) {
  const unsigned carried = op->getNumResults();
  return op->getNumOperands() == carried + 3 && op->getNumRegions() == 1 &&
         yields(op->getRegion(0), carried) && op->getRegion(0).getNumArguments() == carried + 1;
}

bool isSoundIf(mlir::Operation* op) {
  if (op->getNumOperands() != 1 || op->getNumRegions() != 2)
    return false;
  // The generic form prints an absent `else` as an empty region.
  mlir::Region& otherwise = op->getRegion(1);
  if (otherwise.hasOneBlock() && otherwise.front().empty() && otherwise.getNumArguments() == 0)
    otherwise.front().erase();
  return yields(op->getRegion(0), op->getNumResults()) &&
         (otherwise.empty() ? op->getNumResults() == 0 : yields(otherwise, op->getNumResults()));
}

bool isSoundWhile(mlir::Operation* op) {
  if (op->getNumRegions() != 2)
    return false;
  mlir::Operation* condition = soleTerminator(op->getRegion(0), OpKind::Condition);
  return condition && condition->getNumOperands() == op->getNumResults() + 1 &&
         op->getRegion(0).getNumArguments() == op->getNumOperands() &&
         yields(op->getRegion(1), op->getNumOperands()) &&
         op->getRegion(1).getNumArguments() == op->getNumResults();
}

bool isSoundBranch(mlir::Operation* op, unsigned conditions) {
  std::size_t passed = conditions;
  for (mlir::Block* target : op->getSuccessors())
    passed += target->getNumArguments();
  return op->getNumSuccessors() == conditions + 1 && op->getNumOperands() == passed;
}

bool isSoundWarpSpecialize(mlir::Operation* op) {
  return op->getNumRegions() > 0 && !op->getRegion(0).empty() &&
         llvm::all_of(partitionsOf(op), [](const Partition& partition) {
           return partition.warps > 0 && !partition.region->empty() &&
                  partition.region->getNumArguments() == partition.captures.size();
         });
}

/// What is wrong with `op`; empty if nothing is.
std::string_view faultOf(mlir::Operation* op) {
  constexpr std::string_view mismatch = "has operands, arguments and results that do not match";
  const auto unless = [](bool sound, std::string_view fault) { return sound ? "" : fault; };
  if (mlir::isa<mlir::ModuleOp>(op))
    return unless(op->getNumRegions() == 1 && op->getRegion(0).hasOneBlock(), "needs one block");
  switch (const OpKind kind = kindOf(op)) {
  case OpKind::Function:
    return unless(op->getNumRegions() == 1 && !symbolOf(op).empty(), "needs a name and a body");
  case OpKind::For: return unless(isSoundFor(op), mismatch);
  case OpKind::If: return unless(isSoundIf(op), mismatch);
  case OpKind::While: return unless(isSoundWhile(op), mismatch);
  case OpKind::ExecuteRegion: return unless(op->getNumRegions() == 1, "needs one region");
  case OpKind::Branch: return unless(isSoundBranch(op, 0), mismatch);
  case OpKind::CondBranch: return unless(isSoundBranch(op, 1), mismatch);
  case OpKind::WarpSpecialize: return unless(isSoundWarpSpecialize(op), mismatch);
  case OpKind::Constant: return unless(op->getNumResults() == 1, "needs one result");
  default: return unless(op->getNumOperands() >= fewestOperands(kind), "has too few operands");
  }
}

} // namespace

void checkWellFormed(const Module& module) {
  // MLIR is built without exceptions, so none may be thrown from inside its walk.
  mlir::Operation* faulty = nullptr;
  module.root.get()->walk([&](mlir::Operation* op) {
    if (!faulty && !faultOf(op).empty())
      faulty = op;
  });
  if (faulty)
    throw exec::ReadError(module.siteOf(faulty).range.begin,
                          "'" + faulty->getName().getStringRef().str() + "' " +
                              std::string(faultOf(faulty)));
}

} // namespace warplint::ir
