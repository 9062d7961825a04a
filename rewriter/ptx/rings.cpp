#include "rewriter/ptx/rings.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/STLExtras.h>

namespace warplint::rewriter::ptx {
namespace {

using Members = std::vector<const exec::MbarrierUse*>;

/// Unrolled copies of one statement count as the same code.
bool shareSignal(const exec::KernelAnalysis& kernel, const exec::MbarrierUse& left,
                 const exec::MbarrierUse& right) {
  return llvm::any_of(left.signals, [&](sync::SiteId one) {
    const std::vector<SourcePosition>& frames = kernel.sites.at(one).frames;
    return llvm::any_of(right.signals, [&](sync::SiteId other) {
      return one == other || (!frames.empty() && frames == kernel.sites.at(other).frames);
    });
  });
}

std::vector<Members> groupBySignals(const exec::KernelAnalysis& kernel) {
  const std::vector<exec::MbarrierUse>& uses = kernel.mbarriers;
  llvm::IntEqClasses linked(uses.size());
  for (unsigned later = 0; later < uses.size(); ++later)
    for (unsigned earlier = 0; earlier < later; ++earlier)
      if (shareSignal(kernel, uses[earlier], uses[later]))
        linked.join(earlier, later);
  linked.compress();
  std::vector<Members> groups(linked.getNumClasses());
  for (unsigned index = 0; index < uses.size(); ++index)
    groups[linked[index]].push_back(&uses[index]);
  return groups;
}

/// Unsized buffers may come with a size of 0, so the one that starts nearest below is taken.
const exec::Buffer* bufferAt(const exec::KernelAnalysis& kernel, std::uint32_t offset) {
  const exec::Buffer* nearest = nullptr;
  for (const exec::Buffer& buffer : kernel.buffers)
    if (buffer.offset <= offset && (!nearest || buffer.offset > nearest->offset))
      nearest = &buffer;
  return nearest;
}

void addSites(std::vector<const exec::Site*>& sites, const exec::KernelAnalysis& kernel,
              llvm::ArrayRef<sync::SiteId> ids) {
  for (const sync::SiteId id : ids)
    if (id != sync::noSite && !llvm::is_contained(sites, &kernel.sites.at(id)))
      sites.push_back(&kernel.sites.at(id));
}

std::optional<Ring> asRing(const exec::KernelAnalysis& kernel, const Members& members) {
  const std::uint32_t start = members.front()->offset;
  const exec::Buffer* buffer = bufferAt(kernel, start);
  if (!buffer)
    return std::nullopt;
  Ring ring{buffer->name, start - buffer->offset,
            members.size() > 1 ? members[1]->offset - start : 0,
            static_cast<std::uint32_t>(members.size())};
  for (const auto [slot, use] : llvm::enumerate(members)) {
    if (use->offset != start + slot * ring.stride)
      return std::nullopt;
    addSites(ring.inits, kernel, use->init);
    addSites(ring.signals, kernel, use->signals);
    addSites(ring.waits, kernel, use->waits);
  }
  return ring;
}

bool holdsAwaited(const Members& members, const sync::Hazard& hazard) {
  return hazard.awaited && llvm::any_of(members, [&](const exec::MbarrierUse* use) {
           return use->offset == sync::offsetOf(hazard.awaited->barrier);
         });
}

} // namespace

const Conflict& guideOf(std::span<const Conflict> conflicts) {
  return *llvm::min_element(conflicts, [](const Conflict& left, const Conflict& right) {
    return left.hazard->at.action == sync::Action::Read &&
           right.hazard->at.action != sync::Action::Read;
  });
}

std::vector<Ring> ringsFor(const Conflict& conflict) {
  std::vector<Ring> both;
  std::vector<Ring> unheard;
  std::vector<Ring> awaited;
  for (const Members& members : groupBySignals(*conflict.kernel)) {
    const std::optional<Ring> ring = asRing(*conflict.kernel, members);
    if (!ring || ring->signals.empty())
      continue;
    if (holdsAwaited(members, *conflict.hazard))
      (ring->waits.empty() ? both : awaited).push_back(*ring);
    else if (ring->waits.empty())
      unheard.push_back(*ring);
  }
  llvm::append_range(both, unheard);
  llvm::append_range(both, awaited);
  return both;
}

std::vector<CountedWait> countedWaitsFor(const Conflict& conflict) {
  const sync::Party& waiter = conflict.hazard->at;
  const bool refills = waiter.action != sync::Action::Read && waiter.unit != sync::Unit::TensorCore;
  std::vector<CountedWait> waits;
  for (const Ring& ring : ringsFor(conflict)) {
    std::vector<std::uint32_t> lags{0, ring.slots};
    if (refills)
      std::swap(lags[0], lags[1]);
    // One thread that both issues and refills waits for the step before, or for the oldest but one.
    if (ring.slots > 1)
      lags.insert(lags.begin() + 1, 1);
    if (ring.slots > 2)
      lags.push_back(ring.slots - 1);
    for (const std::uint32_t lag : lags)
      waits.push_back({ring, lag});
  }
  return waits;
}

} // namespace warplint::rewriter::ptx
