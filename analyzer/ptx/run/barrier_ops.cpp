// Numbered barriers, the cluster barrier, the register pool, and fences.
#include "analyzer/ptx/run/effects.h"

#include <llvm/Support/MathExtras.h>

namespace warplint::ptx {
namespace {

/// Made-up data never lets a whole block agree, so a loop that runs until it does would not end.
/// Every so many trips, votes that come from data are unanimous.
LaneMask votesOf(const Step& step) {
  constexpr std::uint32_t period = 4;
  const unsigned predicate = step.argumentCount() - 1;
  const bool agrees = step.command.depth > 0 &&
                      step.strand.trips[step.command.depth - 1] % period == period - 1 &&
                      (step.read(predicate).taint() & exec::dataTaint);
  if (!agrees)
    return step.truthOf(predicate);
  return step.has(Qualifier::And) ? step.lanes : 0;
}

sync::BarrierArrival arrivalOf(const Step& step) {
  using Kind = sync::BarrierArrival::Kind;
  const Op op = step.command.op;
  const bool reduces = op == Op::BarRed;
  const unsigned first = reduces ? 1 : 0;
  sync::BarrierArrival arrival{.kind = reduces             ? Kind::Reduce
                                       : op == Op::BarSync ? Kind::Sync
                                                           : Kind::Arrive,
                               .id = step.scalar(first),
                               .aligned = step.has(Qualifier::Aligned),
                               .byNumber = true};
  if (step.argumentCount() > first + 1 + reduces)
    arrival.threads = step.scalar(first + 1);
  if (reduces)
    arrival.votes = votesOf(step);
  return arrival;
}

void writeReduction(const Step& step, const sync::BarrierRound& round) {
  const std::uint64_t value = step.has(Qualifier::Popc)  ? round.votes
                              : step.has(Qualifier::And) ? round.votes == round.voters
                                                         : round.votes > 0;
  step.write(0, value, step.read(step.argumentCount() - 1).taint());
}

bool ordersEverything(const Step& step, const sync::BarrierRound& round) {
  const sync::Config& config = step.machine().config;
  return round.released && round.voters == config.threadsPerCta && config.ctas == 1 &&
         step.world.kernel.isSynchronous() && !step.world.code.followsLoadedValues;
}

bool passOrBlock(Step& step, const sync::BarrierTicket& ticket) {
  if (step.machine().barriers.pass(step.actor(), ticket))
    return true;
  step.block(step.lanes, {.kind = Wait::Kind::Barrier, .ticket = ticket});
  return false;
}

/// The registers that each thread starts with. Unset if the kernel leaves them open, in which case
/// ptxas drops `setmaxnreg`.
std::optional<unsigned> initialRegisters(const Function& kernel) {
  constexpr unsigned registersPerSm = 65536;
  constexpr unsigned mostRegisters = 256;
  constexpr unsigned granule = 8;
  if (kernel.maxRegisters)
    return llvm::alignTo(kernel.maxRegisters, granule);
  const auto& bound = kernel.requiredThreads ? kernel.requiredThreads : kernel.maxThreads;
  if (!bound || !bound->count() || !kernel.minCtasPerSm)
    return std::nullopt;
  const std::uint64_t warps =
      llvm::divideCeil(bound->count(), sync::warpSize) * kernel.minCtasPerSm;
  const std::uint64_t threads = llvm::alignTo(warps, sync::warpsPerWarpgroup) * sync::warpSize;
  return std::min<unsigned>(llvm::alignDown(registersPerSm / threads, granule), mostRegisters);
}

} // namespace

sync::FenceScope scopeOf(const Step& step) {
  return step.has(Qualifier::CtaScope) ? sync::FenceScope::Cta : sync::FenceScope::Cluster;
}

void setMaxRegisters(Step& step) {
  const auto initial = initialRegisters(step.world.kernel.function);
  // Lanes that were blocked here have got what they asked for.
  if (!initial || std::exchange(step.strand.wait.ticket, nullptr))
    return;
  const sync::BarrierTicket ticket =
      step.machine().registerPool.resize(step.actor(), *initial, step.scalar(0));
  step.world.mayWake = true;
  if (!ticket->released)
    step.block(step.lanes, {.kind = Wait::Kind::Barrier, .ticket = ticket});
}

void useBarrier(Step& step) {
  sync::Barriers& barriers = step.machine().barriers;
  if (step.command.op == Op::ClusterArrive) {
    step.world.mayWake = true;
    const bool relaxed = step.has(Qualifier::Relaxed);
    return barriers.arriveAtCluster(step.actor(),
                                    relaxed ? sync::Semantics::Relaxed : sync::Semantics::Ordered);
  }
  // Lanes that were blocked here have arrived already, and kept their ticket.
  sync::BarrierTicket ticket = std::move(step.strand.wait.ticket);
  if (!ticket) {
    ticket = barriers.arrive(step.actor(), arrivalOf(step));
    step.world.mayWake |= ticket->released;
    if (ordersEverything(step, *ticket))
      step.machine().memory.forgetAccesses();
  }
  if (step.command.op != Op::BarArrive && passOrBlock(step, ticket) && step.hasResult())
    writeReduction(step, *ticket);
}

void waitAtCluster(Step& step) {
  step.strand.wait.ticket.reset();
  passOrBlock(step, step.machine().barriers.clusterTicket(step.actor()));
}

void fence(const Step& step) {
  sync::Threads& threads = step.machine().threads;
  const sync::Actor actor = step.actor();
  switch (step.command.op) {
  case Op::InitFence: return step.machine().mbarriers.fenceInits(actor);
  case Op::Tcgen05FenceBefore: return threads.releaseFence(actor);
  case Op::Tcgen05FenceAfter: return threads.tensorAcquireFence(actor);
  case Op::ProxyFence: {
    // The acquiring half of a split fence does nothing alone.
    if (step.opcode.space == Space::Global || step.has(Qualifier::Acquire))
      return;
    const bool isNarrow = step.opcode.space == Space::Shared || step.has(Qualifier::SyncRestrict);
    return threads.proxyFence(actor, isNarrow ? sync::FenceScope::Cta : sync::FenceScope::Cluster);
  }
  default:
    if (!step.has(Qualifier::Release))
      threads.acquireFence(actor);
    if (!step.has(Qualifier::Acquire))
      threads.releaseFence(actor, scopeOf(step));
  }
}

} // namespace warplint::ptx
