#include "rewriter/conflict.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::rewriter {

const exec::Site* siteOf(const exec::KernelAnalysis& kernel, const sync::Party& party) {
  const auto found = kernel.sites.find(party.site);
  return found == kernel.sites.end() ? nullptr : &found->second;
}

bool Conflict::firstIsRemote() const {
  return hazard->other && hazard->extent &&
         sync::rankOf(hazard->extent->address) != hazard->other->cta;
}

std::vector<const exec::Site*> Conflict::releases() const {
  std::vector<const exec::Site*> sites;
  if (!hazard->other)
    return sites;
  const sync::Party& issuer = *hazard->other;
  bool isAfterFirst = false;
  for (const sync::Party& step : hazard->timeline) {
    const exec::Site* site = siteOf(*kernel, step);
    if (!site || step.cta != issuer.cta || step.warp != issuer.warp)
      continue;
    if (isAfterFirst && (step.action == sync::Action::Arrive || site->operation.starts_with("bar")))
      sites.push_back(site);
    isAfterFirst |= site == first;
  }
  return sites;
}

std::vector<Conflict> conflictsOf(const driver::Diagnosis& diagnosis, std::size_t finding) {
  std::vector<Conflict> conflicts;
  for (const driver::FindingRecord& record : diagnosis.records[finding]) {
    const auto* witnessed = record.as<exec::WitnessedHazard>();
    if (!witnessed)
      continue;
    const sync::Hazard& hazard = witnessed->hazard;
    const exec::KernelAnalysis& kernel = *record.kernel;
    if (const exec::Site* second = siteOf(kernel, hazard.at))
      conflicts.push_back(
          {&kernel, &hazard, hazard.other ? siteOf(kernel, *hazard.other) : nullptr, second});
  }
  return conflicts;
}

std::vector<Conflict> allConflicts(const driver::Diagnosis& diagnosis) {
  std::vector<Conflict> conflicts;
  for (std::size_t finding = 0; finding < diagnosis.records.size(); ++finding)
    llvm::append_range(conflicts, conflictsOf(diagnosis, finding));
  return conflicts;
}

} // namespace warplint::rewriter
