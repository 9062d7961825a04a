// Arrival counts, byte counts and parities that make a kernel hang. All these fixes are unsafe.
#include "rewriter/mlir/arithmetic.h"
#include "rewriter/mlir/hazard_fixes.h"
#include "rewriter/mlir/mbarriers.h"
#include "rewriter/mlir/vocabulary.h"

namespace warplint::mlirfix {
namespace {

/// Replaces the operand after the barrier, which is the count or the parity in every dialect.
void replaceSecondOperand(Editor& editor, mlir::Operation* op, const std::string& name) {
  const ir::Module& module = editor.module();
  const llvm::StringRef rest = textOf(module, op).split(',').second.ltrim();
  editor.replace(rangeOf(module, rest.take_front(module.nameOf(op->getOperand(1)).size())), name);
}

void setCount(Editor& editor, mlir::Operation* op, std::uint64_t count) {
  const ir::OpText* text = editor.module().textOf(op);
  if (text && !text->integers.empty())
    return editor.replace(text->integers.front().range, std::to_string(count));
  if (!text || op->getNumOperands() < 2)
    return;
  editor.goTo(op);
  replaceSecondOperand(editor, op, editor.constant(count, op->getOperand(1).getType()));
}

Fix withCount(const ir::Module& module, llvm::ArrayRef<BarrierUse> uses, std::uint64_t count) {
  Editor editor(module);
  for (const BarrierUse& use : uses)
    setCount(editor, use.op, count);
  return editor.finish("Set the count of " + titleOf(uses.front().op) + " to " +
                           std::to_string(count),
                       Safety::Unsafe);
}

/// Only a producer may pass its first wait at once. A consumer that did would also end a hang, but
/// by reading a buffer that nobody has filled.
bool precedesRefill(mlir::Operation* wait) {
  mlir::Operation* next = wait->getNextNode();
  while (next && hasNoEffect(next))
    next = next->getNextNode();
  return next && holds(next, [](mlir::Operation* op) {
           return isExpect(op) ||
                  hasPrefix(op, {"ttg.local_store", "ttg.async_copy", "ttng.tmem_store",
                                 "memref.store", "vector.store", "nvgpu.device_async_copy"});
         });
}

} // namespace

Candidates fittingCounts(const OpConflict& conflict) {
  const auto count = conflict.hazard.fittingCount;
  auto involved = barrierUsesOf(conflict.module, conflict.at);
  llvm::append_range(involved, barrierUsesOf(conflict.module, conflict.other));
  if (!count || involved.empty())
    return {};
  const BarrierUse& use = involved.front();
  const bool isBytes = conflict.hazard.pattern == sync::Pattern::ByteCount;
  std::vector<BarrierUse> stated =
      usesOfRing(conflict.module, use, isBytes ? isExpect : isMbarrierInit);
  // A group may hold barriers with different jobs, each at a fixed slot.
  if (const auto slot = constantOf(use.slot); slot && !conflict.isTriton())
    std::erase_if(stated, [&](const BarrierUse& each) { return constantOf(each.slot) != slot; });
  if (stated.empty())
    return {};
  // Operations that hold the right count already are not changed by this.
  return {withCount(conflict.module, stated, *count)};
}

Candidates otherParity(const OpConflict& conflict) {
  llvm::SmallVector<mlir::Operation*> waits{conflict.at};
  for (const sync::StuckWait& stuck : conflict.hazard.waits)
    if (const exec::Site* site = rewriter::siteOf(*conflict.sites.kernel, stuck.waiter))
      waits.push_back(operationAt(conflict.module, *site));

  Candidates candidates;
  llvm::SmallPtrSet<mlir::Operation*, 4> tried;
  for (mlir::Operation* wait : waits) {
    if (!wait || !isMbarrierWait(wait) || !precedesRefill(wait) || !tried.insert(wait).second)
      continue;
    Editor editor(conflict.module, wait);
    Arithmetic arithmetic(editor);
    replaceSecondOperand(editor, wait, arithmetic.flipped(arithmetic.of(wait->getOperand(1))).name);
    candidates.push_back(editor.finish("Wait for the other parity", Safety::Unsafe));
  }
  return candidates;
}

} // namespace warplint::mlirfix
