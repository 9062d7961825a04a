#include "analyzer/sync/tensor_maps.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::sync {

TensorMaps::Map& TensorMaps::stateOf(std::uint64_t map) {
  const auto [entry, isNew] = maps_.try_emplace(map);
  if (isNew)
    meter_.hold(sizeof(Map));
  return entry->second;
}

Viewpoint TensorMaps::viewpointOf(const Actor& actor) const {
  return {threads_.clockOf(actor).seen, actor.warp, actor.lanes, true, threads_.metAt(actor.warp)};
}

// A warp edits, releases and acquires a map as one, so any order among its lanes will do.
bool TensorMaps::precedes(const Event& event, const Actor& actor) const {
  return viewpointOf(actor).knownLanes(event.actor.warp, event.time, Order::Lockstep) &
         event.actor.lanes;
}

void TensorMaps::edit(const Actor& actor, std::uint64_t map) {
  if (!config_.checkOrder)
    return;
  Map& state = stateOf(map);
  for (const Event& copy : state.copies) {
    const Finished finished =
        completions_.query(copy.completion, copy.actor.lanes, viewpointOf(actor), Order::Lockstep);
    if (finished.order != Order::None)
      continue;
    const Party first = log_.party(copy.actor, Action::Read, Unit::Bulk);
    const Party second = log_.party(actor, Action::Write);
    if (Hazard* hazard = log_.report(Fault::AsyncWait, Pattern::MapInFlight, second, first)) {
      hazard->awaited = completions_.signalledPhase(copy.completion);
      hazard->timeline = {first, second};
    }
  }
  state = {.edit = now(actor)};
}

void TensorMaps::release(const Actor& actor) {
  if (!config_.checkOrder)
    return;
  meter_.spend(maps_.size());
  for (auto& [address, state] : maps_)
    if (state.edit && !state.release && precedes(*state.edit, actor))
      state.release = now(actor);
  threads_.step(actor, SyncEvent::Kind::Fence);
}

void TensorMaps::acquire(const Actor& actor, std::uint64_t map) {
  if (!config_.checkOrder)
    return;
  Map& state = stateOf(map);
  const bool isFirstOfWarp = llvm::none_of(
      state.acquires, [&](const Event& earlier) { return earlier.actor.warp == actor.warp; });
  if (isFirstOfWarp && (!state.edit || (state.release && precedes(*state.release, actor))))
    state.acquires.push_back(now(actor));
  threads_.step(actor, SyncEvent::Kind::Fence);
}

void TensorMaps::use(const Actor& actor, std::uint64_t map, CompletionId completion) {
  if (!config_.checkOrder)
    return;
  Map& state = stateOf(map);
  meter_.hold(sizeof(Event));
  state.copies.push_back({actor, threads_.now(actor.warp), completion});
  const bool acquired = llvm::any_of(state.acquires, [&](const Event& acquire) {
    return config_.ctaOf(acquire.actor.warp) == config_.ctaOf(actor.warp) &&
           precedes(acquire, actor);
  });
  if (acquired)
    return;
  const Party copy = log_.party(actor, Action::Read, Unit::Bulk);
  if (!state.edit) {
    log_.report(Fault::TensorMapFence, Pattern::MapNeverAcquired, copy);
    return;
  }
  const Party edit = log_.party(state.edit->actor, Action::Write);
  const Pattern pattern = state.release ? Pattern::MapNotAcquired : Pattern::MapNotReleased;
  if (Hazard* hazard = log_.report(Fault::TensorMapFence, pattern, copy, edit))
    hazard->timeline = {edit, copy};
}

} // namespace warplint::sync
