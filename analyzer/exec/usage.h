// Which bytes of shared memory a run used, whatever the order of its accesses.
#pragma once

#include "analyzer/sync/access.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <set>

namespace warplint::exec {

/// Of the cluster's first CTA.
struct Usage {
  llvm::BitVector written;
  /// The loads that read bytes which the whole run never writes.
  std::set<sync::SiteId> readsUnwritten;
  /// The stores at which two threads hit one address, with no read of it in between.
  std::set<sync::SiteId> sharesAddress;
  /// The same, where the first thread stored at another instruction.
  std::set<sync::SiteId> overwrites;
  /// The lowest and highest bytes that each instruction touched.
  llvm::DenseMap<sync::SiteId, std::pair<sync::Address, sync::Address>> spans;
};

/// Only stores that are `indexedByThread` can share an address: any other is meant to.
Usage usageOf(const sync::AccessHistory& history,
              llvm::function_ref<bool(sync::SiteId)> indexedByThread);

} // namespace warplint::exec
