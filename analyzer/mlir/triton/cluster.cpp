#include "analyzer/mlir/triton/cluster.h"

#include "analyzer/mlir/triton/scratch.h"
#include "core/hardware.h"

namespace warplint::ir {
namespace {

constexpr llvm::VersionTuple firstToDistribute(3, 7);
constexpr llvm::VersionTuple firstToPublishInits(3, 8);
/// The bit of a rank that tells the two CTAs of a pair apart.
constexpr unsigned pairBit = 1;

/// A unit attribute, or one that is true.
bool isSet(mlir::Operation* op, llvm::StringRef name) {
  return op->hasAttr(name) && integerAttribute(op, name) != 0;
}

/// Whether no Triton before 3.7 writes such an operation.
bool isDistributed(const Module& module, mlir::Operation* op, OpKind kind) {
  return kind == OpKind::ClusterBarrier || kind == OpKind::InitFence || op->hasAttr("multicast") ||
         (kind == OpKind::InitBarrier &&
          llvm::any_of(rolesOf(module, op).barriers, [](const BarrierOperand& operand) {
            return rankBitsOf(operand.barrier).splitting != 0;
          }));
}

} // namespace

Ctas Route::from(unsigned rank) const {
  if (rank & silent)
    return 0;
  Ctas targets = Ctas{1} << rank;
  for (const unsigned spread : spreads)
    targets |= groupOf(rank, spread);
  return targets;
}

Cluster::Cluster(const Module& module, const DataFlow& flow, llvm::VersionTuple release)
    : module_(module), release_(release),
      statedSize_(
          integerOf(moduleAttribute(flow.operations().front(), "ttg.num-ctas")).value_or(1)),
      size_(statedSize_ <= mostCtas && llvm::isPowerOf2_64(statedSize_) && statedSize_ > 0
                ? static_cast<unsigned>(statedSize_)
                : 1) {
  if (size_ == 1)
    return;
  const mlir::Attribute pairs = moduleAttribute(flow.operations().front(), "ttng.two-ctas");
  hasPairs_ = integerOf(pairs).value_or(0) != 0;
  isDistributed_ = pairs || release >= firstToDistribute;
  for (mlir::Operation* op : flow.operations()) {
    hasPairs_ |= isSet(op, "two_ctas");
    isDistributed_ |= release.empty() && isDistributed(module, op, flow.kindOf(op));
  }
  for (mlir::Operation* op : flow.operations()) {
    const Roles roles = rolesOf(module, op);
    if (roles.barriers.empty())
      continue;
    signalsPeers_ |= flow.kindOf(op) == OpKind::AsyncSharedStore ||
                     sharersOf(roles.barriers.front().barrier) != 0 ||
                     routeOf(op, roles).from(0) != 1;
  }
}

unsigned Cluster::sharersOf(mlir::Value barrier) const {
  return isDistributed_ ? rankBitsOf(barrier).repeating & (size_ - 1) : 0;
}

/// A commit tells each CTA that holds a copy of an operand, since that CTA may load the next one.
llvm::SmallVector<unsigned, 2> Cluster::commitSpreads(mlir::Operation* op,
                                                      const Roles& roles) const {
  llvm::SmallVector<mlir::Value> operands;
  if (kindOf(op) == OpKind::MmaCommit)
    llvm::append_range(operands, op->getOperands().drop_front());
  else if (isSet(op, "multicast"))
    llvm::append_range(operands, roles.sources);
  const unsigned pair = hasPairs_ ? pairBit : 0;
  llvm::SmallVector<unsigned, 2> spreads{pair};
  for (const mlir::Value operand : operands)
    if (const auto type = memDescOf(operand.getType()); type && !type->inTensorMemory)
      spreads.push_back((rankBitsOf(operand).repeating | pair) & (size_ - 1));
  return spreads;
}

Route Cluster::routeOf(mlir::Operation* op, const Roles& roles) const {
  const unsigned all = size_ - 1;
  const auto fromFirstOf = [all](std::uint64_t spread) {
    return Route{static_cast<unsigned>(spread & all), {static_cast<unsigned>(spread & all)}};
  };
  switch (kindOf(op)) {
  case OpKind::ExpectBytes:
  case OpKind::Arrive:
    if (const std::int64_t spread = integerAttribute(op, "multicastCTA").value_or(0))
      return {0, {static_cast<unsigned>(spread) & all}};
    return fromFirstOf(~integerAttribute(op, "fromCTA").value_or(all));
  case OpKind::TmaLoad:
    return fromFirstOf(isSet(op, "multicast") ? rankBitsOf(roles.destination).repeating : 0);
  case OpKind::TryCancel: return fromFirstOf(integerAttribute(op, "multicast") == 0 ? 0 : all);
  case OpKind::Mma:
  case OpKind::TmemCopy:
  case OpKind::MmaCommit: return {tensorCoreRoute().silent, commitSpreads(op, roles)};
  default: return {};
  }
}

Route Cluster::tensorCoreRoute() const {
  return hasPairs_ ? Route{pairBit, {pairBit}} : Route();
}

bool Cluster::addsBarrierAfterInit() const {
  return isDistributed_ && signalsPeers_ && (release_.empty() || release_ >= firstToPublishInits);
}

bool Cluster::addsBarrierAt(mlir::Operation* op) const {
  if (size_ == 1)
    return false;
  switch (kindOf(op)) {
  case OpKind::Mma: return hasPairs_ && !isDistributed_;
  case OpKind::Atomic:
    return !llvm::is_contained(module_.textOf(op)->words, "relaxed") || crossesCtas(op);
  default: return crossesCtas(op);
  }
}

} // namespace warplint::ir
