// What a behaviour sees when some lanes of an agent run its operation.
#pragma once

#include "analyzer/mlir/interpreter/run.h"

namespace warplint::ir {

using sync::mbarrierBytes;

/// The most arrivals or bytes that an mbarrier can count.
constexpr std::int64_t largestCount = (1 << 20) - 1;

class Context {
public:
  Context(Run& run, Agent& agent, Strand& strand)
      : run(run), machine(run.machine), views(run.semantics.views), agent(agent), strand_(strand),
        instruction_(run.program.instructions[strand.pc]) {}

  Run& run;
  sync::Machine& machine;
  Views& views;
  Agent& agent;

  sync::LaneMask lanes() const { return strand_.lanes; }
  sync::SiteId site() const { return instruction_.site; }
  sync::Actor actor() const { return run.actorOf(agent, strand_); }
  unsigned cta() const { return machine.config.ctaOf(agent.index * run.layout.warpsPerAgent); }

  // Values.

  /// `value` must be among the behaviour's needs.
  const Register& operator[](mlir::Value value) const;
  /// Its value in the first lane.
  const Scalar& uniform(mlir::Value value) const {
    return (*this)[value][sync::firstLane(lanes())];
  }
  /// Its bits in the first lane, as something that steers the run; `fallback` if it is null.
  std::int64_t control(mlir::Value value, std::int64_t fallback = 0);
  void steer(const Scalar& value) { run.trace.steering |= value.origins; }

  Flow set(unsigned result, const Scalar& value);
  Flow setLanes(unsigned result, sync::LaneMask lanes, const Scalar& value);
  bool hasUniformOperands() const;
  /// For the search: this comparison, which inputs steer, had this outcome.
  void noteComparison(const Origins& origins, std::int64_t difference, bool holds);
  /// Sets a result to `valueAt(lane)`, which may differ between lanes only as the operands do.
  template <typename Function> Flow compute(unsigned result, Function valueAt) {
    return hasUniformOperands() ? set(result, valueAt(sync::firstLane(lanes())))
                                : computeEach(result, valueAt);
  }
  template <typename Function> Flow computeEach(unsigned result, Function valueAt) {
    if (Register* target = resultRegister(result))
      for (const unsigned lane : sync::LanesOf(lanes()))
        target->set(lane, valueAt(lane));
    return Flow::Next;
  }

  // Waiting. An operation that returns `Blocked` is run again later.

  /// The barrier that an earlier try of this operation waited at; null on the first.
  sync::BarrierTicket ticket() const { return strand_.blocked ? strand_.blocked->ticket : nullptr; }
  Flow pass(const sync::BarrierTicket& ticket);
  Flow awaitMbarrier(sync::Address address);
  bool hasWholeWarp() const { return lanes() == agent.live; }
  /// Lets the other agents that are due here run this operation first. It is then run again.
  Flow yield();
  bool hasYielded() const { return strand_.hasYielded; }

  // Ways out.

  /// Goes on as if the operation did nothing. The kernel is partial, and later findings are
  /// guesses.
  Flow passOver(std::string code, std::string message);
  Flow giveUp(std::string code, std::string message);
  Flow rejectArguments();

  // Memory.

  /// Whether `size` units at `place` lie within its allocation.
  bool isInBounds(const Scalar& place, std::int64_t size) const;
  /// Reports an access that is not, or rejects the arguments that led to it.
  Flow leaveBounds(const Scalar& place, std::int64_t size, const sync::Traits& traits,
                   unsigned lane = 0);
  /// The units that the view at `place` spans.
  std::int64_t spanOf(const Scalar& place) const;
  /// What the view at `place` covers. It must be in bounds. Judging an access takes time in
  /// proportion to its size, so this spends steps of the run.
  llvm::SmallVector<sync::Range> touch(const Scalar& place);

  enum class MbarrierRole : std::uint8_t { Init, Inval, Signal, Wait };
  /// Keeps, for repairs, that this operation uses the mbarrier.
  void noteMbarrier(sync::Address address, MbarrierRole role);

private:
  Register* resultRegister(unsigned result) const;

  Strand& strand_;
  const Instruction& instruction_;
};

} // namespace warplint::ir
