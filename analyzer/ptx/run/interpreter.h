// Runs the commands of one strand.
#pragma once

#include "analyzer/ptx/run/step.h"

namespace warplint::ptx {

class Interpreter {
public:
  explicit Interpreter(World& world) : world_(world), commands_(world.code.commands) {}

  /// Runs until the strand blocks, splits, exits, or could meet another; then `strand` may no
  /// longer be valid. Returns true if instead it has just passed a `Yield`.
  bool run(Warp& warp, Strand& strand);
  /// The run must end; `RunResult::outcome` says why.
  bool hasStopped() const { return stopped_; }

private:
  void compute(const Step& step);
  std::optional<bool> forcedOutcome(Warp& warp, const Strand& strand);
  void checkAssertion(Warp& warp, const Strand& strand, const Command& command, LaneMask failing);

  /// Each returns whether the strand can simply go on.
  bool perform(Warp& warp, Strand& strand, const Command& command, LaneMask lanes);
  bool branch(Warp& warp, Strand& strand, const Command& command, LaneMask lanes);
  void dispatch(Warp& warp, Strand& strand, const Command& command);
  void leave(Warp& warp, Strand& strand, const Command& command);

  LaneMask guardedLanes(Warp& warp, const Strand& strand, const Command& command);
  void noteExecution(const Warp& warp, const Strand& strand, const Command& command,
                     LaneMask lanes);
  void jump(Warp& warp, Strand& strand, Pc target);
  void startTrip(Warp& warp, Strand& strand, const Command& entry);
  bool shouldFastForward(LoopId loop, std::uint32_t trip, const LoopWatch* watch);
  /// Null while the loop is not watched.
  LoopWatch* watchOf(Warp& warp, LoopId loop, std::uint32_t trip);
  bool isSteered(LoopId loop) const;
  /// In the trial with the same inputs; 0 if this is one.
  std::uint32_t knownTripsOf(LoopId loop) const;
  void stop(Outcome outcome, InstructionId site);

  World& world_;
  std::span<const Command> commands_;

  /// From `findFastForwardPath`, once a strand fast-forwards.
  std::vector<Pc> fastForwardPath_;
  std::uint64_t performed_ = 0;
  bool stopped_ = false;
};

} // namespace warplint::ptx
