#include "analyzer/mlir/structure/tmem_loads.h"

#include "analyzer/mlir/model/layout.h"
#include "analyzer/mlir/model/operations.h"

#include <llvm/ADT/MapVector.h>
#include <mlir/IR/BuiltinTypes.h>

namespace warplint::ir {
namespace {

/// `tcgen05.ld` is not worth splitting below this.
constexpr std::int64_t narrowestHalf = 8;
constexpr unsigned twoWarpgroups = 8;
/// Work counts as real if it is on at least this fraction of the elements loaded.
constexpr std::int64_t realWorkDivisor = 4;
/// Sinking a load that fills fewer registers of a thread is not worth a note.
constexpr std::int64_t fewestRegistersWorthSaving = 16;

bool isNamed(mlir::Operation* op, llvm::StringRef name) {
  return op && op->getName().getStringRef() == name && op->getNumResults() > 0;
}

/// Empty for any value but a tensor.
llvm::ArrayRef<std::int64_t> shapeOf(mlir::Value value) {
  const auto tensor = llvm::dyn_cast<mlir::RankedTensorType>(value.getType());
  return tensor && tensor.hasStaticShape() ? tensor.getShape() : llvm::ArrayRef<std::int64_t>();
}

std::int64_t elementsOf(mlir::Value value) {
  return mlir::ShapedType::getNumElements(shapeOf(value));
}

mlir::Operation* onlyUserOf(mlir::Operation* op) {
  const mlir::Value value = op->getResult(0);
  return value.hasOneUse() ? *value.user_begin() : nullptr;
}

bool spreadsOver(const std::vector<Shape>& bases, unsigned dimension) {
  return llvm::any_of(bases, [&](const Shape& basis) { return basis[dimension] != 0; });
}

/// Whether `load` gives each CTA a matrix with a row for every lane of tensor memory.
bool loadsAllLanes(mlir::Operation* load) {
  if (load->getNumResults() == 0 || shapeOf(load->getResult(0)).size() != 2)
    return false;
  std::int64_t rows = shapeOf(load->getResult(0))[0];
  if (const auto distribution = distributionOf(load->getResult(0).getType()))
    rows >>= llvm::count_if(distribution->ctas, [](const Shape& basis) { return basis[0] != 0; });
  return rows == tensorMemoryLanes;
}

std::int64_t registersOf(mlir::Operation* load) {
  const mlir::Value value = load->getResult(0);
  constexpr std::int64_t registerBits = 32;
  const auto distribution = distributionOf(value.getType());
  const std::int64_t elements = distribution ? std::int64_t{1} << distribution->registers.size()
                                             : elementsOf(value) / (warpsAt(load) * sync::warpSize);
  return elements * elementBits(value.getType()) / registerBits;
}

/// Whether `op` can neither write tensor memory nor tell anyone else that they may.
bool letsLoadPass(mlir::Operation* op) {
  switch (kindOf(op)) {
  case OpKind::Elementwise:
  case OpKind::Pure:
  case OpKind::Constant:
  case OpKind::GlobalEffect:
  case OpKind::ConvertLayout:
  case OpKind::Reduce:
  case OpKind::Scan:
  case OpKind::Gather:
  case OpKind::Histogram:
  case OpKind::Dot:
  case OpKind::LocalAlloc:
  case OpKind::LocalDealloc:
  case OpKind::LocalLoad:
  case OpKind::LocalStore:
  case OpKind::AsyncCopy:
  case OpKind::AsyncCommit:
  case OpKind::TmaStore:
  case OpKind::TmaStoreWait:
  case OpKind::ProxyFence:
  case OpKind::TmemLoad:
  case OpKind::ViewIndex:
  case OpKind::ViewSubview:
  case OpKind::ViewSubslice:
  case OpKind::ViewTranspose:
  case OpKind::ViewReshape:
  case OpKind::ViewReinterpret:
  case OpKind::TmemSubslice:
  case OpKind::Yield: return true;
  case OpKind::For:
  case OpKind::If:
    return llvm::all_of(op->getRegions(), [](mlir::Region& region) {
      return llvm::all_of(llvm::make_pointer_range(region.getOps()), letsLoadPass);
    });
  default: return false;
  }
}

bool isVariableTensor(mlir::Value value) {
  mlir::Operation* source = value.getDefiningOp();
  return !shapeOf(value).empty() &&
         !(source && (kindOf(source) == OpKind::Constant || isNamed(source, "tt.splat")));
}

/// Whether `op` needs no registers but those of its one tensor operand.
bool passesValueOn(mlir::Operation* op) {
  return (kindOf(op) == OpKind::ConvertLayout || kindOf(op) == OpKind::Elementwise) &&
         op->getNumResults() == 1 && llvm::count_if(op->getOperands(), isVariableTensor) == 1;
}

/// The load, and all that merely passes its value on within the block.
llvm::SmallVector<mlir::Operation*> passingChainOf(mlir::Operation* load) {
  llvm::SmallVector<mlir::Operation*> chain{load};
  for (mlir::Operation* user = onlyUserOf(load);
       user && user->getBlock() == load->getBlock() && chain.back()->isBeforeInBlock(user) &&
       passesValueOn(user);
       user = onlyUserOf(user))
    chain.push_back(user);
  return chain;
}

/// Whether `op` itself computes on `elements` or more. Broadcasts and the like cost nothing.
bool isRealWork(mlir::Operation* op, std::int64_t elements) {
  const OpKind kind = kindOf(op);
  const auto isLarge = [&](mlir::Value value) { return elementsOf(value) >= elements; };
  return kind != OpKind::Constant && kind != OpKind::Pure && kind != OpKind::Yield &&
         (llvm::any_of(op->getOperands(), isLarge) || llvm::any_of(op->getResults(), isLarge));
}

/// The operations strictly between two of one block.
auto between(mlir::Operation* from, mlir::Operation* to) {
  return llvm::make_pointer_range(
      llvm::make_range(std::next(from->getIterator()), to->getIterator()));
}

/// Whether `op` is a load, or merely passes a load's value on.
bool carriesLoad(mlir::Operation* op) {
  while (passesValueOn(op)) {
    const auto operands = op->getOperands();
    mlir::Operation* source = (*llvm::find_if(operands, isVariableTensor)).getDefiningOp();
    if (!source || source->getBlock() != op->getBlock() || !source->isBeforeInBlock(op) ||
        !onlyUserOf(source))
      return false;
    op = source;
  }
  return kindOf(op) == OpKind::TmemLoad;
}

/// Other loads are no work to pass, or two of them would overtake each other for ever.
bool holdsRealWork(mlir::Operation* op, std::int64_t elements) {
  const auto visit = [&](mlir::Operation* inner) {
    return isRealWork(inner, elements) && !carriesLoad(inner) ? mlir::WalkResult::interrupt()
                                                              : mlir::WalkResult::advance();
  };
  return op->walk(visit).wasInterrupted();
}

/// The first operation of `op`'s block after it that uses `value`, or holds a use of it.
mlir::Operation* firstUseAfter(mlir::Operation* op, mlir::Value value) {
  mlir::Operation* first = nullptr;
  for (mlir::Operation* user : value.getUsers()) {
    mlir::Operation* here = op->getBlock()->findAncestorOpInBlock(*user);
    if (here && op->isBeforeInBlock(here) && (!first || here->isBeforeInBlock(first)))
      first = here;
  }
  return first;
}

} // namespace

std::optional<SplitLoad> matchSplitLoad(mlir::Operation* load) {
  if (!loadsAllLanes(load))
    return std::nullopt;
  const llvm::ArrayRef<std::int64_t> shape = shapeOf(load->getResult(0));
  const std::int64_t half = shape[1] / 2;
  SplitLoad match{{load}};
  const auto take = [&](llvm::StringRef name) {
    mlir::Operation* user = onlyUserOf(match.chain.back());
    if (!isNamed(user, name))
      return static_cast<mlir::Operation*>(nullptr);
    return match.chain.emplace_back(user);
  };

  take("ttg.convert_layout");
  mlir::Operation* reshape = take("tt.reshape");
  if (half < narrowestHalf || !reshape ||
      !shapeOf(reshape->getResult(0)).equals({shape[0], 2, half}))
    return std::nullopt;
  take("ttg.convert_layout");
  mlir::Operation* transpose = take("tt.trans");
  if (!transpose ||
      integerList(transpose->getAttr("order")) != llvm::SmallVector<std::int64_t>{0, 2, 1})
    return std::nullopt;
  take("ttg.convert_layout");
  if (!take("tt.split"))
    return std::nullopt;
  return match;
}

std::optional<SinkableLoad> matchSinkableLoad(mlir::Operation* load) {
  if (load->getNumResults() == 0 || shapeOf(load->getResult(0)).empty() ||
      registersOf(load) < fewestRegistersWorthSaving)
    return std::nullopt;
  const std::int64_t elements = elementsOf(load->getResult(0)) / realWorkDivisor;
  mlir::Operation* tokenUse =
      load->getNumResults() > 1 ? firstUseAfter(load, load->getResult(1)) : nullptr;

  const llvm::SmallVector<mlir::Operation*> chain = passingChainOf(load);
  // Take along as much of the chain as gains something.
  std::optional<SinkableLoad> match;
  for (std::size_t length = 1; length <= chain.size(); ++length) {
    mlir::Operation* last = chain[length - 1];
    mlir::Operation* use = firstUseAfter(last, last->getResult(0));
    if (!use || (tokenUse && tokenUse->isBeforeInBlock(use)) ||
        !llvm::all_of(between(last, use), letsLoadPass))
      break;
    if (llvm::any_of(between(last, use),
                     [&](mlir::Operation* op) { return holdsRealWork(op, elements); }))
      match = SinkableLoad{{chain.begin(), chain.begin() + length}, use};
  }
  return match;
}

std::optional<CrossWarpReduction> matchCrossWarpReduction(mlir::Operation* load) {
  if (!loadsAllLanes(load) || warpsAt(load) != twoWarpgroups)
    return std::nullopt;
  const auto distribution = distributionOf(load->getResult(0).getType());
  if (!distribution || !spreadsOver(distribution->warps, 1))
    return std::nullopt;

  // Breadth first, each operation with the one that led to it.
  llvm::MapVector<mlir::Operation*, mlir::Operation*> reachedFrom;
  reachedFrom.insert({load, nullptr});
  for (std::size_t next = 0; next < reachedFrom.size(); ++next) {
    mlir::Operation* op = reachedFrom.begin()[next].first;
    if (kindOf(op) == OpKind::Reduce) {
      CrossWarpReduction match;
      for (; op; op = reachedFrom.lookup(op))
        match.chain.insert(match.chain.begin(), op);
      return match;
    }
    for (mlir::Operation* user : op->getResult(0).getUsers()) {
      const bool reducesColumns =
          kindOf(user) == OpKind::Reduce && integerAttribute(user, "axis") == 1;
      if (reducesColumns || (kindOf(user) == OpKind::Elementwise && user->getNumResults() == 1))
        reachedFrom.insert({user, op});
    }
  }
  return std::nullopt;
}

std::vector<exec::TmemAdvice> adviceOn(const Module& module, mlir::Operation* load) {
  using Kind = exec::TmemAdvice::Kind;
  std::vector<exec::TmemAdvice> advice;
  const auto add = [&](Kind kind, mlir::Operation* use) {
    advice.push_back({kind, module.siteOf(load), module.siteOf(use),
                      shapeOf(load->getResult(0)).back(), registersOf(load)});
  };
  if (const auto split = matchSplitLoad(load))
    add(Kind::SplitLoad, split->chain.back());
  else if (const auto sinkable = matchSinkableLoad(load))
    add(Kind::SinkLoad, sinkable->firstUse);
  if (const auto reduction = matchCrossWarpReduction(load))
    add(Kind::ReduceLayout, reduction->chain.back());
  return advice;
}

} // namespace warplint::ir
