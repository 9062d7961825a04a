// What a behaviour sees when an agent runs its operation.
#pragma once

#include "analyzer/exec/gap.h"
#include "analyzer/mlir/interpreter/run.h"

namespace warplint::ir {

using sync::mbarrierBytes;

/// The most arrivals or bytes that an mbarrier can count.
constexpr std::int64_t largestCount = (1 << 20) - 1;

class Context {
public:
  Context(Run& run, Agent& agent)
      : run(run), machine(run.machine), views(run.semantics.views), agent(agent),
        instruction_(run.program.instructions[agent.pc]) {}

  Run& run;
  sync::Machine& machine;
  Views& views;
  Agent& agent;

  sync::SiteId site() const { return instruction_.site; }
  sync::Actor actor() const { return run.actorOf(agent); }
  unsigned cta() const { return machine.config.ctaOf(agent.index * run.layout.warpsPerAgent); }

  // Values.

  /// `value` must be among the behaviour's needs.
  const Scalar& operator[](mlir::Value value) const;
  /// Its bits, as something that steers the run; `fallback` if it is null.
  std::int64_t control(mlir::Value value, std::int64_t fallback = 0);
  void steer(const Scalar& value) { run.isSteeredByData |= value.origins.fromData; }

  Flow set(unsigned result, const Scalar& value);
  // Waiting. An operation that returns `Blocked` is run again later.

  /// The barrier that an earlier try of this operation waited at; null on the first.
  sync::BarrierTicket ticket() const { return agent.blocked ? agent.blocked->ticket : nullptr; }
  Flow pass(const sync::BarrierTicket& ticket);
  Flow awaitMbarrier(sync::Address address);

  // Ways out.

  /// Goes on as if the operation did nothing. The kernel is partial, and later findings are
  /// guesses.
  Flow passOver(exec::GapCode code, std::string message);
  Flow giveUp(exec::GapCode code, std::string message);
  /// Ends the run, as no host passes the arguments that led here.
  Flow rejectArguments(explore::Misfit::Kind why, const Origins& origins);
  /// Every launch makes `condition` true. This one does if `holds`.
  Flow require(bool holds, explore::TermId condition, const Origins& origins);

  // Memory.

  /// Whether `size` units at `place` lie within its allocation.
  bool isInBounds(const Scalar& place, std::int64_t size) const;
  /// Reports an access that is not, or rejects the arguments that led to it.
  Flow leaveBounds(const Scalar& place, std::int64_t size, const sync::Traits& traits);
  /// The units that the view at `place` spans.
  std::int64_t spanOf(const Scalar& place) const;
  /// What the view at `place` covers. It must be in bounds. Judging an access takes time in
  /// proportion to its size, so this spends steps of the run.
  llvm::SmallVector<sync::Range> touch(const Scalar& place);

  enum class MbarrierRole : std::uint8_t { Init, Inval, Signal, Wait };
  /// Keeps, for repairs, that this operation uses the mbarrier.
  void noteMbarrier(sync::Address address, MbarrierRole role);

private:
  const Instruction& instruction_;
};

} // namespace warplint::ir
