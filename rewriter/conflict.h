// A hazard as a repair sees it: two instructions that something must come between.
#pragma once

#include "driver/diagnose.h"

namespace warplint::rewriter {

struct Conflict {
  const exec::KernelAnalysis* kernel = nullptr;
  const sync::Hazard* hazard = nullptr;
  /// Null where the hazard has only one party.
  const exec::Site* first = nullptr;
  const exec::Site* second = nullptr;

  /// Whether both parties are in one CTA, and in one warp of it.
  bool withinCta() const { return hazard->other && hazard->other->cta == hazard->at.cta; }
  bool withinWarp() const { return withinCta() && hazard->other->warp == hazard->at.warp; }
  /// 2 within one warp, 1 within one CTA, else 0. A barrier for less close parties serves closer
  /// ones.
  int closeness() const { return withinCta() + withinWarp(); }

  /// The first party has touched the memory of another CTA than its own.
  bool firstIsRemote() const;

  /// The barriers and arrivals that the first party's warp passed between the two parties, in the
  /// order of the run. Only the first few and the last few are known.
  std::vector<const exec::Site*> releases() const;
};

/// Null for a party that is at no instruction.
const exec::Site* siteOf(const exec::KernelAnalysis& kernel, const sync::Party& party);

/// Every occurrence of one finding, the one that it shows first.
std::vector<Conflict> conflictsOf(const driver::Diagnosis& diagnosis, std::size_t finding);

std::vector<Conflict> allConflicts(const driver::Diagnosis& diagnosis);

} // namespace warplint::rewriter
