// What the checked runs of a kernel have reached, and what they leave out.
#pragma once

#include "analyzer/mlir/interpreter/run.h"

namespace warplint::ir {

/// What inputs steer, and every run has found in its way: a Boolean, or a loop that makes no trip.
struct Obstacle {
  /// The instruction that computes the Boolean, or the loop's test.
  Pc pc = 0;
  /// The value that no run has given the Boolean.
  bool wanted = false;
  exec::Taint taint = 0;

  bool operator==(const Obstacle&) const = default;
};

class Coverage {
public:
  explicit Coverage(const Program& program)
      : program_(program), visits_(program.instructions.size()) {}

  void add(const Trace& trace);
  const std::vector<Visits>& visits() const { return visits_; }

  /// The sites of events that no run reached, though other inputs might. An event is left out if it
  /// lies behind a branch that no input can turn.
  std::vector<sync::SiteId> unreachedEvents() const;
  /// What keeps every run from some event.
  std::vector<Obstacle> obstacles() const;

private:
  /// The unreached events that control can come to from `start`. With `staysUnreached` it stops at
  /// whatever has run.
  std::vector<Pc> unreachedFrom(Pc start, bool staysUnreached) const;

  const Program& program_;
  std::vector<Visits> visits_;
};

/// `program` with each obstacle out of the way, for all its uses alike. It refers to the behaviours
/// of `program`.
Program withoutObstacles(const Program& program, llvm::ArrayRef<Obstacle> obstacles);

} // namespace warplint::ir
