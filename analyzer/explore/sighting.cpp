#include "analyzer/explore/sighting.h"

#include "analyzer/explore/exploration.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::explore {

using sync::Hazard;
using sync::Pattern;

bool endsRun(const Hazard& hazard) {
  const bool isTiming = hazard.pattern == Pattern::PhaseOverrun ||
                        hazard.pattern == Pattern::Oversubscribed ||
                        hazard.pattern == Pattern::RepeatedArrival;
  return hazard.fault == sync::Fault::Deadlock ? !isTiming
                                               : hazard.pattern == Pattern::NeverInitialised;
}

bool showsAlike(const Sample& sample, const Hazard& hazard) {
  return llvm::any_of(sample.run.hazards,
                      [&](const Hazard& other) { return areAlike(hazard, other); }) ||
         llvm::any_of(sample.run.misfits, [&](const Misfit& misfit) {
           return misfit.hazard && areAlike(hazard, *misfit.hazard);
         });
}

const Visits& visitsOf(const Program& program, const Sample& sample, sync::SiteId site) {
  static constexpr Visits none;
  const PointId event = program.eventAt(site);
  return event == noPoint ? none : sample.run.visits[event];
}

bool runsSitesOf(const Program& program, const Sample& sample, const Hazard& hazard) {
  const auto runsSite = [&](sync::SiteId site) {
    return program.eventAt(site) == noPoint || visitsOf(program, sample, site).count;
  };
  return runsSite(hazard.at.site) && (!hazard.other || runsSite(hazard.other->site));
}

Taint addressTaintOf(const Program& program, const Sighting& seen) {
  return visitsOf(program, *seen.sample, seen.hazard->at.site).taint |
         (seen.hazard->other ? visitsOf(program, *seen.sample, seen.hazard->other->site).taint : 0);
}

bool isIndexedByData(const Program& program, const Sighting& seen) {
  return seen.hazard->other && (addressTaintOf(program, seen) & exec::dataTaint);
}

// An index may be the difference of two sorted keys. Made-up ones then give a negative one,
// which leads into another warp's part of the array.
bool showsWithOrderlyData(Runs& runs, const Sighting& seen) {
  return !isIndexedByData(runs.program, seen) ||
         llvm::any_of(std::array{ascendingData(), equalData()}, [&](const Assignment& data) {
           const Sample* other = runs.recheck(*seen.sample, data);
           return !other || showsAlike(*other, *seen.hazard);
         });
}

std::string launchOf(const Runs& runs, const Sample& sample) {
  const std::string arguments = runs.describe(sample);
  return arguments.empty() ? "the least arguments" : arguments;
}

} // namespace warplint::explore
