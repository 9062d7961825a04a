// Checks a kernel at one shape: searches for inputs, checks the trials that meet new goals, and
// forces the conditions that no inputs turned.
#pragma once

#include "analyzer/explore/fit.h"
#include "analyzer/explore/search.h"

namespace warplint::explore {

class Exploration {
public:
  /// Makes only the first trials.
  Exploration(Target& target, const Launch& launch, const Shapes& shapes);

  /// Checks the furthest of the first trials. Null if nothing meets the facts.
  const Sample* checkFirstTrial();
  /// Does the rest. All that follows needs this first.
  void complete();

  /// The run that goes furthest among those that fit, or else among all. Null if nothing meets the
  /// facts.
  const Sample* mainRun() const;
  /// The cheapest run that fits and reaches as much as the main one.
  const Sample& broadRun() const;
  /// Of the runs that fit, and of the forced runs that showed no fault.
  const Coverage& coverage() const { return coverage_; }
  /// The events that no run judged and that are not dead.
  std::vector<PointId> unreached() const { return coverage_.unreached(infeasible_); }
  /// The goals that are neither met nor shown to be infeasible.
  const std::vector<Goal>& unmet() const { return unmet_; }

  /// A run with some branches forced, and whether only data steers those. Data is free, so such a
  /// run could really happen.
  struct Forced {
    const Sample* sample = nullptr;
    bool isByData = false;
    bool isClean = false;
  };
  const std::vector<Forced>& forcedRuns() const { return forced_; }

  bool isObserved(const Sample& sample) const { return search_.isObserved(sample); }

  Runs runs;
  Fit fit{runs};

private:
  /// Returns whether one of them did not fit.
  bool checkChosenTrials();
  bool check(const Sample& trial);
  void varyAddresses();
  void checkTails();
  void spanWarps();
  void failPeeks();
  void takeStock();
  bool showsNewFault(const Sample& sample) const;
  bool isExcluded(const Goal& goal) const;
  std::vector<Goal> openWays() const;
  void forceWays();
  bool force(const std::vector<Goal>& ways);
  bool isMetByCopy(const Goal& way) const;
  bool onlyEmptiesLoop(const Goal& way) const;
  void findUnmetGoals();

  Search search_{runs};
  Coverage coverage_{runs.program};
  std::set<const Sample*> checked_;
  std::set<Goal> infeasible_;
  std::vector<Forced> forced_;
  std::vector<Goal> unmet_;
  unsigned repairs_ = 0;
  const bool hasStarted_ = search_.start();
};

/// Whether two hazards are one fault as far as a reader is concerned: other sizes may run another
/// unrolled copy, and other shapes may let the accesses meet in the other order.
bool areAlike(const sync::Hazard& a, const sync::Hazard& b);

} // namespace warplint::explore
