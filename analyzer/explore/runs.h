// The runs of a kernel at one shape: makes each once, and keeps the budget.
#pragma once

#include "analyzer/explore/coverage.h"
#include "analyzer/explore/facts.h"

#include <deque>

namespace warplint::explore {

/// A loop that inputs steer has shown all that it does well before this many trips.
constexpr std::uint32_t usualTripLimit = 48;

/// References to samples stay valid.
class Runs {
public:
  Runs(Target& owner, const Launch& known, const Shapes& at);
  Runs(const Runs&) = delete;
  Runs& operator=(const Runs&) = delete;

  const Sample& trial(const Assignment& assignment, std::uint32_t tripLimit = usualTripLimit);
  /// Any mode; the shapes are filled in.
  const Sample& make(Request request);
  /// A check like `base` with other inputs. Null if the facts exclude them, or if it is a new run
  /// and the budget is spent.
  const Sample* recheck(const Sample& base, const Assignment& changes);
  /// The same for a trial.
  const Sample* retry(const Sample& base, const Assignment& changes);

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
  /// The worst among those inputs.
  Oddity oddityOf(const Sample& sample) const;
  std::vector<Argument> argumentsOf(const Sample& sample) const;
  /// Such as "K = 64, mode = 2", for the debug trace and for messages.
  std::string describe(const Sample& sample) const;

  /// Writes a line of the debug trace, which `WARPLINT_TRACE_RUNS` turns on.
  void trace(std::string_view what, const Goal& goal) const;

  Target& target;
  const Program& program;
  const Launch& launch;
  const Shapes shapes;
  Roles roles;
  const Facts facts;

private:
  using Key = std::tuple<Mode, Assignment, std::uint32_t, ForcedWays, bool>;

  std::uint64_t budget() const;
  const Sample* vary(Request request, const Assignment& changes);

  std::deque<Sample> samples_;
  std::map<Key, const Sample*> known_;
  std::vector<const Sample*> trials_;
  std::vector<const Sample*> checks_;
  /// By mode.
  std::array<std::uint64_t, 2> steps_{};
};

/// A variation is of use only if it costs about as much as the run that it varies.
std::uint64_t stepLimitAfter(const Sample& base);

std::string toText(const Dim3& shape);

} // namespace warplint::explore
