// The runs of a kernel at one shape: makes each once, and keeps the budget.
#pragma once

#include "analyzer/explore/coverage.h"
#include "analyzer/explore/facts.h"

#include <deque>

namespace warplint::explore {

/// A loop that inputs steer has shown all that it does well before this many trips.
constexpr std::uint32_t usualTripLimit = 48;

/// A problem has three extents and a batch, and those are free. Any more inputs are quotients and
/// shares of them, which the host works out.
constexpr std::size_t independentSizes = 4;

/// References to samples stay valid.
class Runs {
public:
  Runs(Target& owner, const Launch& known, const Shapes& at);
  Runs(const Runs&) = delete;
  Runs& operator=(const Runs&) = delete;

  /// With `tripLimit`, unless another is given.
  const Sample& trial(const Assignment& assignment, std::optional<std::uint32_t> limit = {});
  /// Any mode; the shapes are filled in.
  const Sample& make(Request request);
  /// A check like `base` with other inputs. Null if the facts exclude them, or if it is a new run
  /// and the budget is spent.
  const Sample* recheck(const Sample& base, const Assignment& changes);
  /// The same for a trial.
  const Sample* retry(const Sample& base, const Assignment& changes);

  /// The two inputs stand for one size, as the depths of a product's two operands do.
  void tie(InputId a, InputId b) { ties_.emplace_back(a, b); }
  /// Where one of two tied inputs differs from `base`, gives the other its value.
  void followTies(Assignment& assignment, const Sample& base) const;
  /// Two tied inputs that differ in the sample.
  std::optional<std::pair<InputId, InputId>> brokenTie(const Sample& sample) const;

  const std::vector<const Sample*>& trials() const { return trials_; }
  /// With no condition forced.
  const std::vector<const Sample*>& checks() const { return checks_; }
  bool isSpent(Mode mode) const;
  std::uint64_t steps() const { return steps_[0] + steps_[1]; }

  std::int64_t valueOf(InputId input, const Sample& sample) const {
    return target.inputs.valueOf(input, sample.request.assignment);
  }
  /// The inputs in `taint` that stand for sizes, modes and indices.
  std::vector<InputId> numbersIn(Taint taint) const;
  /// The inputs that a sample's outcome depends on.
  Taint relevantTo(const Sample& sample) const;
  /// Whether so many inputs steer the run that some must agree in ways that only the host knows.
  bool hasInterlockedInputs(const Sample& sample) const;
  /// If a pointer is null: the 64-bit numbers that steer and count nothing. A host that passes no
  /// buffer passes 0 for its stride.
  std::vector<InputId> stridesBesideNull(const Sample& sample) const;
  /// The worst among the relevant inputs.
  Oddity oddityOf(const Sample& sample) const;
  std::vector<Argument> argumentsOf(const Sample& sample) const;
  /// Such as "K = 64, mode = 2", for the debug trace and for messages.
  std::string describe(const Sample& sample) const;

  /// Writes a line of the debug trace, which `WARPLINT_TRACE_RUNS` turns on.
  void trace(std::string_view what, const Goal& goal,
             std::span<const Literal> conditions = {}) const;

  Target& target;
  const Program& program;
  const Launch& launch;
  const Shapes shapes;
  Roles roles;
  const Facts facts;
  std::uint32_t tripLimit = usualTripLimit;

private:
  using Key = std::tuple<Mode, Assignment, std::uint32_t, ForcedWays, bool>;

  std::uint64_t budget() const;
  const Sample* vary(const Sample& base, Mode mode, const Assignment& changes);

  std::deque<Sample> samples_;
  std::map<Key, const Sample*> known_;
  std::vector<const Sample*> trials_;
  std::vector<const Sample*> checks_;
  std::vector<std::pair<InputId, InputId>> ties_;
  /// By mode.
  std::array<std::uint64_t, 2> steps_{};
};

/// A variation is of use only if it costs about as much as the run that it varies.
std::uint64_t stepLimitAfter(const Sample& base);

inline Assignment equalData() {
  return {{exec::dataSpread, 1}};
}
/// As sorted keys and offsets are.
inline Assignment ascendingData() {
  return {{exec::dataBase, 1}, {exec::dataSpread, 1}};
}

std::string toText(const Dim3& shape);

} // namespace warplint::explore
