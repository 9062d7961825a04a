// Barriers of a CTA, of a warp role, and of a cluster.
#include "analyzer/sync/barriers.h"
#include "analyzer/mlir/model/release.h"
#include "rewriter/mlir/hazard_fixes.h"
#include "rewriter/mlir/vocabulary.h"

#include <llvm/ADT/SetVector.h>

namespace warplint::mlirfix {
namespace {

std::string ctaBarrier(const OpConflict& conflict) {
  const ir::Module& module = conflict.module;
  if (!conflict.isTriton())
    return mentions(module, "nvvm.barrier0") || !mentions(module, "gpu.") ? "nvvm.barrier0"
                                                                          : "gpu.barrier";
  const bool isGlobal = conflict.hazard.fault == sync::Fault::GlobalRace;
  if (mentions(module, "ttg.barrier ") || isTritonAtLeast(conflict.options, 3, 7))
    return isGlobal ? "ttg.barrier all" : "ttg.barrier local";
  return !isGlobal && mentions(module, "ttg.local_barrier") ? "ttg.local_barrier" : "gpu.barrier";
}

/// Triton has one operation for it from 3.8 on.
std::vector<std::string> clusterBarrier(const OpConflict& conflict) {
  const ir::Module& module = conflict.module;
  if (!conflict.isTriton())
    return {"nvvm.cluster.arrive", "nvvm.cluster.wait"};
  if (mentions(module, "ttng.cluster_barrier") || mentions(module, "ttng.two-ctas") ||
      ir::releaseOf(module, conflict.options) >= llvm::VersionTuple(3, 8))
    return {"ttng.cluster_barrier"};
  return {tritonName(module, "ttng.cluster_arrive") + " {relaxed = false}",
          tritonName(module, "ttng.cluster_wait")};
}

/// The loops round both parties, innermost first.
llvm::SmallVector<mlir::Operation*> sharedLoops(const OpConflict& conflict) {
  llvm::SmallVector<mlir::Operation*> loops;
  for (mlir::Operation* loop = enclosingLoop(conflict.at); loop; loop = enclosingLoop(loop))
    if (loop->isAncestor(conflict.other))
      loops.push_back(loop);
  return loops;
}

/// The outermost of `loops` in which the two parties are on different trips; null if there is none.
mlir::Operation* loopCrossed(const OpConflict& conflict, llvm::ArrayRef<mlir::Operation*> loops) {
  if (!conflict.hazard.other)
    return nullptr;
  const sync::Trips& first = conflict.hazard.other->trips;
  const sync::Trips& second = conflict.hazard.at.trips;
  const std::size_t depth = std::min<std::size_t>({loops.size(), first.depth, second.depth});
  for (std::size_t level = 0; level < depth; ++level)
    if (first.counts[level] != second.counts[level])
      return loops[loops.size() - 1 - level];
  return nullptr;
}

/// Best first. The latest place outside all inner loops and branches serves the most accesses, and
/// is the likeliest to be reached by all threads.
llvm::SmallSetVector<Place, 8> barrierPlaces(const OpConflict& conflict) {
  const auto later = apartFrom(conflict.at, conflict.other);
  const auto earlier = apartFrom(conflict.other, conflict.at);
  const auto loops = sharedLoops(conflict);
  const bool inTextOrder = later.back()->getBlock() == earlier.back()->getBlock() &&
                           earlier.back()->isBeforeInBlock(later.back());

  llvm::SmallSetVector<Place, 8> places;
  if (mlir::Operation* crossed = loopCrossed(conflict, loops); crossed && !inTextOrder)
    places.insert(endOf(crossed));
  places.insert(later.back());
  for (mlir::Operation* loop : loops)
    places.insert(endOf(loop));
  for (mlir::Operation* op : llvm::reverse(later))
    places.insert(op);
  for (mlir::Operation* op : llvm::reverse(earlier))
    places.insert(after(op));
  return places;
}

/// The id of a barrier that the role round `place` has already, or else one that nobody has.
std::int64_t roleBarrierId(Place place, unsigned threads) {
  mlir::Region* role = place->getParentRegion();
  for (mlir::Operation* op = place; controlParent(op); op = controlParent(op))
    if (!isLoop(controlParent(op)))
      role = op->getParentRegion();
  std::optional<std::int64_t> own;
  // Barrier 0 is the whole CTA's.
  llvm::SmallVector<std::int64_t> taken{0};
  kernelOf(place)->walk([&](mlir::Operation* op) {
    if (!hasPrefix(op, {"nvvm.barrier"}) || op->getNumOperands() == 0)
      return;
    const auto id = constantOf(op->getOperand(0));
    taken.push_back(id.value_or(0));
    if (op->getNumOperands() > 1 && constantOf(op->getOperand(1)) == threads &&
        role->findAncestorOpInRegion(*op))
      own = id;
  });
  std::int64_t free = 1;
  while (free + 1 < sync::barriersPerCta && llvm::is_contained(taken, free))
    ++free;
  return own.value_or(free);
}

Fix roleBarrier(const OpConflict& conflict, Place place, unsigned threads) {
  Editor editor(conflict.module, place);
  const mlir::Type i32 = mlir::IntegerType::get(place->getContext(), 32);
  const std::string id = editor.constant(roleBarrierId(place, threads), i32);
  const std::string count = editor.constant(threads, i32);
  editor.add("nvvm.barrier id = " + id + " number_of_threads = " + count);
  return editor.finish("Insert a barrier of " + std::to_string(threads) + " threads " +
                       describe(place));
}

bool isInBranch(Place place) {
  for (mlir::Operation* op = controlParent(place); op; op = controlParent(op))
    if (!isLoop(op))
      return true;
  return false;
}

Fix warpBarrier(const OpConflict& conflict, Place place) {
  Editor editor(conflict.module, place);
  const std::string allLanes = editor.constant(-1, mlir::IntegerType::get(place->getContext(), 32));
  editor.add("nvvm.bar.warp.sync " + allLanes + " : i32");
  return editor.finish("Insert `nvvm.bar.warp.sync` " + describe(place));
}

Fix clusterBarrierBeforeExit(const OpConflict& conflict) {
  Editor editor(conflict.module);
  for (mlir::Region& region : kernelOf(conflict.at)->getRegions()) {
    for (mlir::Block& block : region) {
      if (block.empty() || block.back().getNumSuccessors() > 0)
        continue;
      editor.goTo(&block.back());
      for (const std::string& operation : clusterBarrier(conflict))
        editor.add(operation);
    }
  }
  return editor.finish("Insert a cluster barrier before the kernel ends");
}

} // namespace

Candidates barriers(const OpConflict& conflict, Remedy width) {
  if (conflict.hazard.fault == sync::Fault::ClusterExit &&
      conflict.hazard.pattern != sync::Pattern::AccessBeforeStart)
    return {clusterBarrierBeforeExit(conflict)};
  // Triton has no warp barrier, and its CTA barrier is the partition's.
  if (conflict.isTriton() && width == Remedy::WarpBarrier)
    return {};
  const std::optional<unsigned> role =
      conflict.isTriton() ? std::nullopt : rewriter::roleSizeOf(conflict.sites);
  Candidates candidates;
  for (const Place place : barrierPlaces(conflict)) {
    if (width == Remedy::ClusterBarrier)
      candidates.push_back(insertion(conflict.module, place, clusterBarrier(conflict)));
    else if (width == Remedy::WarpBarrier)
      candidates.push_back(warpBarrier(conflict, place));
    else if (role && isInBranch(place))
      candidates.push_back(roleBarrier(conflict, place, *role));
    else
      candidates.push_back(insertion(conflict.module, place, {ctaBarrier(conflict)}));
  }
  return candidates;
}

} // namespace warplint::mlirfix
