// The goals that runs must meet for a kernel to be checked, and which of them some runs have met.
#pragma once

#include "analyzer/explore/target.h"

#include <set>

namespace warplint::explore {

struct Goal {
  enum class Kind : std::uint8_t {
    /// The event `subject` is carried out.
    Reach,
    /// The branch `subject` goes the way `value`.
    Way,
    /// And its loop then makes another trip, in which a skipped barrier would be missed.
    WayThenTrip,
    /// It does so in two trips in a row.
    WayAgain,
    /// It does so after it went the other way in the trip before.
    WayAfterOther,
    /// Some threads go each way.
    Split,
    /// The loop `subject` makes exactly `value` trips.
    Trips,
    /// And the loop round it then makes another.
    TripsThenTrip,
    /// The loop `subject` goes round its ring.
    Depth,
  };

  Kind kind = Kind::Reach;
  std::uint32_t subject = 0;
  std::uint32_t value = 0;

  bool isOfLoop() const { return kind >= Kind::Trips; }
  auto operator<=>(const Goal&) const = default;
};

/// Twice round a ring of 16 stages, which is more than shared memory holds of any useful tile.
constexpr std::uint32_t deepestRing = 33;

/// A run, with what was asked of it and what it achieved.
struct Sample {
  Sample(const Program& program, Request asked, Run result);

  bool meets(const Goal& goal) const { return std::ranges::binary_search(goals, goal); }
  /// It went as far as its inputs let it.
  bool isWhole() const {
    return run.outcome == Outcome::Finished || run.outcome == Outcome::WaitsOutside;
  }

  Request request;
  Run run;
  /// Sorted.
  std::vector<Goal> goals;
  /// The inputs that steered its branches.
  Taint steering = 0;
  unsigned reached = 0;
  /// Grows with each loop's trips, up to those that are wanted of it.
  unsigned depth = 0;
  /// Grows with the threads that take part in each event.
  unsigned breadth = 0;
  /// How often warps carried out events.
  std::uint64_t work = 0;
};

class Coverage {
public:
  explicit Coverage(const Program& program)
      : program_(&program), visits_(program.points().size()), trips_(program.loops().size()) {}

  void add(const Sample& sample);
  /// Whether it meets a new goal, or brings more threads to an event.
  bool gainsFrom(const Sample& sample) const;
  bool reachesMoreWith(const Sample& sample) const;
  bool has(const Goal& goal) const { return met_.contains(goal); }
  /// Of all the runs together.
  const Visits& visitsOf(PointId point) const { return visits_[point]; }
  std::uint32_t tripsOf(LoopId loop) const { return trips_[loop]; }
  /// The inputs that decide whether the loop goes on.
  Taint steeringOf(LoopId loop) const;

  /// The goals of the steered branches and loops that these runs came to, which `done` has not met.
  /// Those that lead to new code come first.
  std::vector<Goal> openGoals(const Coverage& done) const;
  /// The ways that steered branches have not gone, and that only choose values.
  std::vector<Goal> sideWays() const;
  bool hidesEvents(PointId branch, bool way) const;

  /// The events that no run carried out, though other inputs might. One that lies behind a branch
  /// that no input steers, or behind a way in `infeasible`, is dead.
  std::vector<PointId> unreached(const std::set<Goal>& infeasible = {}) const;

private:
  void addLoopGoals(LoopId loop, std::vector<Goal>& first, std::vector<Goal>& rest) const;

  const Program* program_;
  std::vector<Visits> visits_;
  std::vector<std::uint32_t> trips_;
  std::set<Goal> met_;
  bool hasWholeRun_ = false;
};

} // namespace warplint::explore
