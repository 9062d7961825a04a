#include "analyzer/sync/hazard.h"

#include <algorithm>

namespace warplint::sync {

// docs/ordering.md gives the reason for each level.
Level levelOf(Pattern pattern) {
  switch (pattern) {
  case Pattern::PinnedReadThenAsyncWrite:
  case Pattern::BarrierThenAsyncWrite:
  case Pattern::CpAsyncThenMma:
  case Pattern::AllocResultThenAsyncWrite:
  case Pattern::ExitWithStoreReading:
  case Pattern::ConvergedLaneSpeaksForWarp:
  case Pattern::WarpSpeaksForWarpgroup:
  case Pattern::CtaScopeAcrossCtas:
  case Pattern::OrderThroughCompletion:
  case Pattern::RepeatedArrival:
  case Pattern::IdleBarrierReinit:
  case Pattern::SameValueStores:
  case Pattern::IdleBarrierReused:
  case Pattern::NoTcgen05Fence:
  case Pattern::TensorCoreOrder:
  case Pattern::PinnedLoadNotAwaited:
  case Pattern::InitNotFenced:
  case Pattern::LaneOverwritesLoad:
  case Pattern::FlagNotAcquired:
  case Pattern::LoadNotReleased:
  case Pattern::InvalWithLastArrival: return Level::Strict;
  case Pattern::ReadThenAsyncWrite:
  case Pattern::StoreThenAsyncWrite:
  case Pattern::CpAsyncWaitThenTcgen05:
  case Pattern::MapNeverAcquired:
  case Pattern::LaneSpeaksForWarp:
  case Pattern::RemoteStoreAtCtaScope:
  case Pattern::CtaScopeAtomics:
  case Pattern::MixedSizeAtomics:
  case Pattern::LiveBarrierReinit:
  case Pattern::Oversubscribed:
  case Pattern::AllocBeforeStart:
  case Pattern::UninitializedValue:
  case Pattern::MaybeSameValueStores:
  case Pattern::VolatileExchange:
  case Pattern::OverwriteAfterMeeting:
  case Pattern::DataDependentIndices:
  case Pattern::LiveBarrierReused:
  case Pattern::NoTcgen05FenceRelaxed:
  case Pattern::LoadNotAwaited:
  case Pattern::PhaseOverrun:
  case Pattern::ExitedThreads:
  case Pattern::LanesUnordered:
  case Pattern::BlocksUnordered:
  case Pattern::BlocksStoreOneCell:
  case Pattern::GlobalNotFenced:
  case Pattern::StoreBeforeGridWait:
  case Pattern::LoadBeforeGridWait:
  case Pattern::PathWithoutGridWait:
  case Pattern::NoGridWait:
  case Pattern::ArriveAfterExit: return Level::Warning;
  default: return Level::Error;
  }
}

Level Hazard::level() const {
  return std::min(levelOf(pattern), guesses.empty() ? Level::Error : Level::Warning);
}

} // namespace warplint::sync
