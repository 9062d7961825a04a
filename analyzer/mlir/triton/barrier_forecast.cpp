#include "analyzer/mlir/triton/barrier_forecast.h"

#include "analyzer/mlir/model/types.h"
#include "analyzer/mlir/triton/scratch.h"

#include <llvm/ADT/SetOperations.h>

namespace warplint::ir {
namespace {

using Buffers = llvm::SmallDenseSet<mlir::Value, 4>;

struct Effects {
  Buffers read;
  Buffers written;

  bool conflictsWith(const Effects& other) const {
    return llvm::set_intersects(written, other.read) || llvm::set_intersects(read, other.written) ||
           llvm::set_intersects(written, other.written);
  }
  /// True if that was news.
  bool add(const Effects& other) {
    const bool readsMore = llvm::set_union(read, other.read);
    return llvm::set_union(written, other.written) || readsMore;
  }
};

/// Since the last barrier.
struct State {
  Effects effects;
  /// The loads and waits, which each warp has finished on its own.
  llvm::SmallDenseSet<mlir::Operation*, 4> unpublished;
};

bool lowersWithBarrier(mlir::Operation* op, OpKind kind) {
  switch (kind) {
  case OpKind::Barrier:
  case OpKind::ClusterWait:
  case OpKind::ClusterBarrier:
  case OpKind::ExpectBytes:
  case OpKind::Arrive:
  case OpKind::AsyncWait:
  case OpKind::TmaStoreWait:
  case OpKind::TmemStore:
  case OpKind::TensorMapAcquire: return true;
  case OpKind::TmemAlloc: return op->getNumOperands() > 0;
  default: return scratchOf(op).value_or(Scratch()).crossesWarps;
  }
}

/// Where the allocator reuses bytes, the pass adds barriers that the text gives no sign of.
bool mayGetBarrier(mlir::Operation* op, OpKind kind) {
  const std::optional<Scratch> scratch = scratchOf(op);
  return !scratch || (kind == OpKind::ConvertLayout && scratch->bytes > 0) ||
         kind == OpKind::LocalAlloc || kind == OpKind::Atomic || kind == OpKind::Unknown ||
         kind == OpKind::TensorMapCreate;
}

class Forecast {
public:
  Forecast(const Module& module, const DataFlow& flow, bool guardsTensorMemory)
      : module_(module), flow_(flow), guardsTensorMemory_(guardsTensorMemory) {}

  /// A barrier that a later trip needs also stands in the first, so walk until none is added.
  UnguardedPairs run() && {
    for (bool isSettled = false; !isSettled;) {
      pairs_.clear();
      isSettled_ = true;
      State state;
      walk(flow_.operations().front()->getRegion(0), state);
      isSettled = isSettled_;
    }
    return std::move(pairs_);
  }

private:
  void addAllocations(mlir::Value view, Buffers& found) const {
    const std::optional<MemDesc> type = view ? memDescOf(view.getType()) : std::nullopt;
    if (!type || type->inTensorMemory)
      return;
    llvm::SmallVector<mlir::Value> pending{view};
    for (Buffers seen; !pending.empty();) {
      const mlir::Value value = pending.pop_back_val();
      if (!seen.insert(value).second)
        continue;
      mlir::Operation* op = value.getDefiningOp();
      if (!flow_.sourcesOf(value).empty())
        llvm::append_range(pending, flow_.sourcesOf(value));
      else if (!op || kindOf(op) == OpKind::LocalAlloc)
        found.insert(value);
      else if (kindOf(op) == OpKind::WarpGroupDotWait)
        llvm::append_range(pending,
                           op->getOperands()
                               .take_front(mlir::cast<mlir::OpResult>(value).getResultNumber() + 1)
                               .take_back());
      else
        llvm::copy_if(op->getOperands(), std::back_inserter(pending),
                      [](mlir::Value operand) { return isMemDesc(operand.getType()); });
    }
  }

  const Effects& effectsOf(mlir::Operation* op) {
    const auto [entry, isNew] = effects_.try_emplace(op);
    if (isNew) {
      const Roles roles = rolesOf(module_, op);
      for (const mlir::Value source : roles.sources)
        addAllocations(source, entry->second.read);
      addAllocations(roles.destination, entry->second.written);
      for (const BarrierOperand& operand : roles.barriers)
        addAllocations(operand.barrier, entry->second.written);
    }
    return entry->second;
  }

  /// Only structured control flow is followed. Any other counts as a barrier.
  void walk(mlir::Region& region, State& state) {
    for (mlir::Block& block : region) {
      if (!region.hasOneBlock())
        state = {};
      for (mlir::Operation& op : block)
        if (flow_.holds(&op))
          visit(&op, state);
    }
  }

  /// The state at the end of a trip joins that at the head in the next walk. A loop is taken to
  /// make a trip, so that a barrier in it guards what follows.
  void visitLoop(mlir::Operation* loop, State& state) {
    state.effects.add(carried_[loop].effects);
    llvm::set_union(state.unpublished, carried_[loop].unpublished);
    const Effects atHead = state.effects;
    for (mlir::Region& region : loop->getRegions())
      walk(region, state);
    State& carried = carried_[loop];
    isSettled_ &= !carried.effects.add(state.effects);
    isSettled_ &= !llvm::set_union(carried.unpublished, state.unpublished);
    state.effects.add(atHead);
  }

  /// A barrier in either arm is taken to guard what follows.
  void visitBranches(mlir::Operation* op, State& state) {
    const State before = state;
    for (mlir::Region& region : op->getRegions()) {
      State arm = before;
      walk(region, arm);
      if (&region == &op->getRegion(0))
        state.effects = {};
      state.effects.add(arm.effects);
      llvm::set_subtract(state.unpublished,
                         llvm::set_difference(before.unpublished, arm.unpublished));
      llvm::set_union(state.unpublished, llvm::set_difference(arm.unpublished, before.unpublished));
    }
  }

  void visitApart(mlir::Operation* op, State& state) {
    llvm::SmallVector<mlir::Region*> regions;
    if (flow_.kindOf(op) == OpKind::WarpSpecialize) {
      regions.push_back(&op->getRegion(0));
      for (const Partition& partition : partitionsOf(op))
        regions.push_back(partition.region);
    }
    for (mlir::Region* region : regions)
      walk(*region, state = {});
    state = {};
  }

  void visit(mlir::Operation* op, State& state) {
    const OpKind kind = flow_.kindOf(op);
    switch (kind) {
    case OpKind::For:
    case OpKind::While: return visitLoop(op, state);
    case OpKind::If: return visitBranches(op, state);
    case OpKind::Call:
    case OpKind::ExecuteRegion:
    case OpKind::WarpSpecialize: return visitApart(op, state);
    default: break;
    }
    if (kind != OpKind::Unknown && kind < OpKind::ConvertLayout)
      return;
    const Effects& effects = effectsOf(op);
    if (lowersWithBarrier(op, kind) || state.effects.conflictsWith(effects)) {
      // What went round a loop before this barrier was known no longer does.
      if (barriers_.insert(op).second) {
        isSettled_ = false;
        carried_.clear();
      }
    }
    if (barriers_.contains(op))
      state = {};
    if (mayGetBarrier(op, kind))
      state.unpublished.clear();
    for (mlir::Operation* earlier : state.unpublished)
      if (flow_.kindOf(earlier) == OpKind::TmemLoad ? kind == OpKind::Mma
                                                    : !effects.written.empty())
        pairs_.insert({flow_.siteOf(earlier), flow_.siteOf(op)});
    state.effects.add(effects);
    if (kind == OpKind::WarpGroupDotWait || (kind == OpKind::TmemLoad && !guardsTensorMemory_))
      state.unpublished.insert(op);
  }

  const Module& module_;
  const DataFlow& flow_;
  const bool guardsTensorMemory_;
  llvm::DenseMap<mlir::Operation*, Effects> effects_;
  /// What reaches the head of each loop from its last trip.
  llvm::DenseMap<mlir::Operation*, State> carried_;
  /// The operations that have a barrier before them, or in them.
  llvm::DenseSet<mlir::Operation*> barriers_;
  UnguardedPairs pairs_;
  bool isSettled_ = true;
};

} // namespace

UnguardedPairs forecastUnguardedPairs(const Module& module, const DataFlow& flow,
                                      bool guardsTensorMemory) {
  const bool mayLackBarrier = llvm::any_of(flow.operations(), [&](mlir::Operation* op) {
    return flow.kindOf(op) == OpKind::WarpGroupDotWait ||
           (flow.kindOf(op) == OpKind::TmemLoad && !guardsTensorMemory);
  });
  return mayLackBarrier ? Forecast(module, flow, guardsTensorMemory).run() : UnguardedPairs();
}

} // namespace warplint::ir
