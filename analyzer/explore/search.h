// Proposes inputs at one shape, and tries them, until the trials meet every goal that can be met.
#pragma once

#include "analyzer/explore/queries.h"
#include "analyzer/explore/runs.h"
#include "analyzer/explore/solver.h"

namespace warplint::explore {

class Search {
public:
  explicit Search(Runs& runs);

  /// Makes the first trials. False if nothing was found that meets the facts.
  bool start();
  /// Works on the open goals until it can do no more.
  void advance();
  /// These inputs turned out not to suit the kernel, so what their trial met is open again.
  void setAside(const Assignment& assignment) { setAside_.insert(assignment); }
  bool isSetAside(const Sample& trial) const {
    return setAside_.contains(trial.request.assignment);
  }
  /// Whether it skips some synchronisation while accesses run that none of `checked` runs with it.
  bool skipsAmidWork(const Sample& trial, std::span<const Sample* const> checked) const;
  /// Whether it has the arguments of a launch that really happens.
  bool isObserved(const Sample& sample) const { return observed_ == sample.request.assignment; }
  Solver& solver() { return solver_; }

  /// `input` at `value`, and the other inputs that must change with it for a run like `base` to do
  /// as much.
  Assignment moveKeepingWork(const Sample& base, InputId input, std::int64_t value);

  /// Whether, wherever a trial came to the branch, no inputs could have turned it this way.
  bool isInfeasible(const Goal& way) const;
  /// The trials whose inputs should have met the goal.
  std::span<const Sample* const> trialsFor(const Goal& goal) const;
  /// Whether inputs were found that should meet the goal, or the budget kept it from being tried.
  bool seemsFeasible(const Goal& goal) const;

private:
  struct Effort {
    unsigned trials = 0;
    bool isFeasible = false;
    /// Those that were made for it.
    std::vector<const Sample*> aimed;
    bool wasTried = false;
    /// A change to these led to a hang.
    Taint suspects = 0;
  };

  void takeStock();
  bool isUsable(const Sample& trial) const;
  std::vector<const Sample*> basesFor(const Goal& goal) const;
  /// Each returns whether it made a new trial.
  bool pursue(const Goal& goal);
  bool pursueFrom(const Goal& goal, const Sample& base);
  bool vary(const Goal& goal);
  void skipAmidWork(PointId branch, bool way);
  const Sample& attempt(const Assignment& assignment, const Goal& goal, const Sample& base);
  /// A trial that ends, in place of one that was cut short. Null if none was found.
  const Sample* shorten(const Sample& trial, Conditions kept);
  const Sample* tieSizes(const Sample& hung, const Sample& base);
  void mendHang(const Sample& hung);
  std::optional<Assignment> solve(Conditions required, const Sample& base, Taint fixed = 0);

  Runs& runs_;
  const Program& program_;
  Queries queries_;
  Solver solver_;
  /// Of all the trials, and of those that ran to their end and suit the kernel.
  Coverage seen_;
  Coverage done_;
  std::size_t counted_ = 0;
  std::set<Assignment> setAside_;
  std::optional<Assignment> observed_;
  std::map<Goal, Effort> efforts_;
  /// The queries that have no answer, and those that were put from each base.
  std::set<std::pair<Conditions, Taint>> failed_;
  std::set<std::pair<Conditions, const Sample*>> asked_;
  std::set<std::pair<Goal, const Sample*>> consulted_;
  std::set<Goal> varied_;
  /// For each way that skips synchronisation: the trial that takes it amid the most accesses.
  std::map<Goal, const Sample*> amidWork_;
  std::map<const Sample*, Query> wanted_;
  std::set<const Sample*> mended_;
  /// The inputs for which a twin has been looked for.
  std::set<InputId> untied_;
};

/// Whether `a` ended better, reached more, or went deeper or wider.
bool goesFurther(const Sample& a, const Sample& b);

} // namespace warplint::explore
