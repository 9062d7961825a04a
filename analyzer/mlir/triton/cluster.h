// What a kernel's cluster is, and how the Triton that wrote it lowers the operations that cross it.
#pragma once

#include "analyzer/mlir/interpreter/data_flow.h"
#include "analyzer/mlir/triton/shares.h"

#include <llvm/Support/VersionTuple.h>

namespace warplint::ir {

/// The CTAs that one CTA signals when it runs an operation.
struct Route {
  /// A CTA with any of these bits in its rank stays silent.
  unsigned silent = 0;
  /// It signals the group that each of these spreads over; with none, only itself.
  llvm::SmallVector<unsigned, 2> spreads;

  Ctas from(unsigned rank) const;
};

class Cluster {
public:
  Cluster(const Module& module, const DataFlow& flow, llvm::VersionTuple release);

  /// As the module states it, which may be more than any GPU runs.
  std::int64_t statedSize() const { return statedSize_; }
  unsigned size() const { return size_; }

  /// The bits of a rank along which CTAs share one mbarrier, which the first of them holds. Before
  /// Triton 3.7 each CTA has its own, whatever the layout says.
  unsigned sharersOf(mlir::Value barrier) const;
  /// For an expectation, an arrival, a tensor load, a `try_cancel` or a commit.
  Route routeOf(mlir::Operation* op, const Roles& roles) const;
  /// The CTAs whose memory the tensor core works on, when it is given an operation.
  Route tensorCoreRoute() const;
  /// Whether a tensor's layout may send a load or a store to another CTA.
  bool hasRemoteAccesses() const { return size_ > 1 && isDistributed_; }

  // The cluster barriers that Triton adds on the way to PTX.

  bool addsBarrierAfterInit() const;
  bool addsBarrierAtExit() const { return hasRemoteAccesses(); }
  /// Before an MMA of two CTAs, or inside an operation that passes values between CTAs.
  bool addsBarrierAt(mlir::Operation* op) const;
  /// Before two CTAs allocate their tensor memory.
  bool addsBarrierAtEntry() const { return hasPairs_ && isDistributed_; }

private:
  llvm::SmallVector<unsigned, 2> commitSpreads(mlir::Operation* op, const Roles& roles) const;

  const Module& module_;
  const llvm::VersionTuple release_;
  const std::int64_t statedSize_;
  const unsigned size_;
  /// The tensor core works in pairs of CTAs.
  bool hasPairs_ = false;
  /// Triton 3.7 or later, where layouts say which CTA holds an element or an mbarrier.
  bool isDistributed_ = false;
  /// Some CTA signals another's mbarrier.
  bool signalsPeers_ = false;
};

} // namespace warplint::ir
