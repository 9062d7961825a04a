// Chooses the arguments under which a kernel is worth checking.
//
// Trials are cheap runs with the race check off. The search
//   1. starts every input at its initial value;
//   2. raises the inputs that steer something unexplored, one at a time and then all together,
//      until all the code is reached and each ring has gone round twice;
//   3. tries the boundaries 0, 1 and 2, so that loops also run never and once;
//   4. for code still unreached, moves an input by the difference seen at a comparison;
//   5. picks the deepest trial, and the cheapest ones that add something to it.
#pragma once

#include "analyzer/exec/inputs.h"

#include <functional>

namespace warplint::exec {

enum class Outcome : std::uint8_t {
  Finished,
  Hung,
  /// It waits for something outside the cluster, or a loop that the inputs steer ran too long.
  CutShort,
  OutOfBudget,
};

/// A comparison of values that depend on inputs.
struct Comparison {
  /// An index into `Trial::features`.
  std::uint32_t point = 0;
  /// Left less right, the last time it ran.
  std::int64_t difference = 0;
  Taint taint = 0;
};

/// What happened at one point of the program.
enum Feature : std::uint8_t {
  Reached = 1 << 0, ///< Set only where there is something to check.
  WentTrue = 1 << 1,
  WentFalse = 1 << 2,
  TurnedTrue = 1 << 3,
  TurnedFalse = 1 << 4,
  Diverged = 1 << 5,
  /// Of a comparison. These guide the search, and are no reason to check a trial.
  ComparedTrue = 1 << 6,
  ComparedFalse = 1 << 7,
};

/// A loop or barrier, by a number of the front end's choice, and how deep it has gone.
using Progress = std::pair<std::uint64_t, unsigned>;

struct Trial {
  Assignment assignment;
  Outcome outcome = Outcome::Finished;
  std::uint64_t steps = 0;
  /// Of the points with something to check.
  unsigned reached = 0;
  /// Grows with trips and phases, up to the depth that is wanted of each loop and barrier.
  unsigned depth = 0;
  /// Of those that are short of that depth; sorted. A front end may leave it empty.
  std::vector<Progress> shortfalls;
  /// A loop that inputs steer has run, but never twice in a row.
  bool hasUnrepeatedLoop = false;
  /// Grows with the threads that take part in each access.
  unsigned breadth = 0;
  /// How many comparisons on the way to unreached code have gone the right way.
  unsigned closeness = 0;
  std::vector<std::uint8_t> features;
  /// Sorted by point.
  std::vector<Comparison> comparisons;
  /// The points of those that keep it from unreached code.
  std::vector<std::uint32_t> obstacles;

  Taint steering = 0;
  Taint steeringLoops = 0;
  /// Steers a shallow loop, a bound that leaves threads out, or a branch to unreached code.
  Taint wanted = 0;
  /// Compared with the CTA's index: in a cluster, a host passes a multiple of its size.
  Taint gridBounds = 0;
};

/// How far a hang can be blamed on the kernel, and not on arguments that no host would pass.
enum class HangVerdict : std::uint8_t { Certain, DependsOnArguments, Excused };

struct ChosenTrial {
  /// Counted in the order in which the trials ran.
  std::size_t number = 0;
  Trial trial;
  HangVerdict hang = HangVerdict::Excused;
};

struct SearchProblem {
  const Inputs& inputs;
  std::function<Trial(const Assignment&)> run;
  /// The number of points with something to check.
  unsigned goal = 0;
  unsigned clusterSize = 1;
  /// Of all trials together.
  std::uint64_t mostSteps = 2'000'000;
};

/// The deepest trial comes first.
std::vector<ChosenTrial> searchArguments(const SearchProblem& problem);

} // namespace warplint::exec
