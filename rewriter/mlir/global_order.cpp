// The wait for the kernel ahead, and the fences round a flag in global memory.
#include "rewriter/mlir/hazard_fixes.h"
#include "rewriter/mlir/vocabulary.h"

#include <llvm/ADT/SetVector.h>

namespace warplint::mlirfix {
namespace {

llvm::SetVector<mlir::Operation*> operationsOfTimeline(const OpConflict& conflict) {
  llvm::SetVector<mlir::Operation*> operations;
  for (const sync::Party& party : conflict.hazard.timeline)
    if (const exec::Site* site = rewriter::siteOf(*conflict.sites.kernel, party))
      if (mlir::Operation* op = operationAt(conflict.module, *site))
        operations.insert(op);
  return operations;
}

/// The first of `accesses`, or what holds it, at the top of its function. Where branches make
/// blocks of their own, the end of the first block comes before them all.
Place beforeAll(llvm::ArrayRef<mlir::Operation*> accesses) {
  mlir::Block& entry = kernelOf(accesses.front())->getRegion(0).front();
  Place place = &entry.back();
  for (mlir::Operation* access : accesses)
    if (mlir::Operation* top = entry.findAncestorOpInBlock(*access);
        top && top->isBeforeInBlock(place))
      place = top;
  return place;
}

Fix gridWait(const OpConflict& conflict, Place place) {
  Editor editor(conflict.module, place);
  if (!conflict.isTriton())
    editor.add("nvvm.griddepcontrol wait");
  else if (mentions(conflict.module, "tt.grid_dependency_") ||
           isTritonAtLeast(conflict.options, 3, 9))
    editor.add("tt.grid_dependency_wait");
  else
    editor.define("waited",
                  "tt.elementwise_inline_asm \"griddepcontrol.wait; // dummy $0\" "
                  "{constraints = \"=r\", packed_element = 1 : i32, pure = false} -> i32");
  return editor.finish("Wait for the kernel ahead " + describe(place));
}

} // namespace

Candidates globalOrder(const OpConflict& conflict) {
  const sync::Pattern pattern = conflict.hazard.pattern;
  const bool isEarly = conflict.hazard.fault == sync::Fault::GridDependency;
  const bool acquires = pattern == sync::Pattern::FlagNotAcquired;
  const bool releases =
      pattern == sync::Pattern::FlagNotReleased || pattern == sync::Pattern::LoadNotReleased;
  if (pattern == sync::Pattern::GlobalNotFenced)
    return {insertion(conflict.module, conflict.at,
                      {"nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.global>}"})};
  const llvm::SetVector<mlir::Operation*> operations = operationsOfTimeline(conflict);
  if ((!isEarly && !acquires && !releases) || operations.empty())
    return {};
  if (isEarly)
    return {gridWait(conflict, beforeAll(operations.getArrayRef()))};

  Editor editor(conflict.module);
  for (mlir::Operation* flag : operations) {
    editor.goTo(acquires ? after(flag) : flag);
    editor.add("nvvm.memory.barrier #nvvm.mem_scope<gpu>");
  }
  return {editor.finish(acquires ? "Insert a fence after the read of the flag"
                                 : "Insert a fence before the write of the flag")};
}

} // namespace warplint::mlirfix
