#include "analyzer/mlir/triton/unguarded_reads.h"

namespace warplint::ir {
namespace {

std::optional<sync::Range> firstOverlap(llvm::ArrayRef<sync::Range> first,
                                        llvm::ArrayRef<sync::Range> second) {
  for (const sync::Range& a : first)
    for (const sync::Range& b : second) {
      const sync::Address begin = std::max(a.address, b.address);
      const sync::Address end = std::min(a.address + a.size, b.address + b.size);
      if (begin < end)
        return sync::Range{begin, end - begin};
    }
  return std::nullopt;
}

} // namespace

void UnguardedReads::judge(Context& context, const Read& read, const sync::Traits& traits,
                           llvm::ArrayRef<sync::Range> ranges) {
  std::optional<sync::Range> shared = firstOverlap(read.ranges, ranges);
  if (!shared || read.traits.space != traits.space)
    return;
  const bool isTensor = traits.space == sync::Space::Tensor;
  sync::HazardLog& log = context.machine.log;
  const sync::Party reader = log.party(read.actor, sync::Action::Read, read.traits.unit);
  const sync::Party writer = log.party(context.actor(), traits.action, traits.unit);
  sync::Hazard* hazard = log.report(isTensor ? sync::Fault::TmemRace : sync::Fault::WarRace,
                                    sync::Pattern::Unordered, writer, reader);
  if (!hazard)
    return;
  if (isTensor)
    shared->address =
        sync::inCta(context.cta(), sync::offsetOf(shared->address) % sync::tensorColumns);
  hazard->extent = {traits.space, shared->address, shared->size};
  hazard->timeline = {reader, writer};
  hazard->guesses.emplace_back(
      isTensor ? "that Triton adds no barrier here, as before 3.8; the kernel's PTX shows it"
               : "that Triton adds no barrier after the wait; the kernel's PTX shows it");
}

void UnguardedReads::note(Context& context, const sync::Traits& traits,
                          llvm::ArrayRef<sync::Range> ranges) {
  if (pairs_->empty())
    return;
  const sync::SiteId site = context.site();
  if (traits.action == sync::Action::Read) {
    const Read read{context.actor(), traits, llvm::SmallVector<sync::Range, 2>(ranges),
                    context.agent.wgmma.issued.size()};
    if (traits.unit == sync::Unit::Wgmma)
      inFlight_.push_back(read);
    else if (traits.unit == sync::Unit::Thread && traits.space == sync::Space::Tensor)
      finished_[site] = {read};
    return;
  }
  for (auto& [finisher, reads] : finished_) {
    if (!pairs_->contains({finisher, site}))
      continue;
    for (Read& read : reads)
      if (!llvm::is_contained(read.writes, site)) {
        read.writes.push_back(site);
        judge(context, read, traits, ranges);
      }
  }
}

void UnguardedReads::noteWait(Context& context) {
  if (pairs_->empty())
    return;
  std::vector<Read>& reads = finished_[context.site()];
  reads.clear();
  for (; !inFlight_.empty() && inFlight_.front().dot < context.agent.wgmma.finished;
       inFlight_.pop_front())
    reads.push_back(std::move(inFlight_.front()));
}

} // namespace warplint::ir
