#include "rewriter/gluon.h"

#include "rewriter/remedy.h"

namespace warplint::rewriter {
namespace {

/// Empty for what Gluon has no call for, or adds by itself.
std::string callFor(Remedy remedy, const Conflict& conflict) {
  const std::string count = std::to_string(waitCountsFor(conflict).front());
  switch (remedy) {
  case Remedy::ProxyFence: return "fence_async_shared()";
  case Remedy::CpAsyncWait: return "async_copy.wait_group(" + count + ")";
  case Remedy::BulkWait: return "tma.store_wait(" + count + ")";
  case Remedy::WgmmaWait: return "warpgroup_mma_wait(" + count + ", deps=[...])";
  case Remedy::PhaseWait: return "mbarrier.wait(barrier, phase)";
  default: return "";
  }
}

/// A fence belongs to the code that made the access, and a wait for a group to the code that issued
/// it. In another partition a call before the second party would do nothing.
bool goesAfterFirst(Remedy remedy, const Conflict& conflict) {
  const bool isOnePartition =
      conflict.withinWarp() || conflict.first->warps == conflict.second->warps;
  return remedy == Remedy::ProxyFence || (remedy != Remedy::PhaseWait && !isOnePartition);
}

} // namespace

void suggestGluonCalls(const driver::Diagnosis& diagnosis, Report& report) {
  for (std::size_t index = 0; index < report.findings.size(); ++index) {
    Finding& finding = report.findings[index];
    const std::vector<Conflict> conflicts = conflictsOf(diagnosis, index);
    if (conflicts.empty() || !conflicts.front().first || finding.related.empty() ||
        diagnosis.authorLanguages[finding.kernels.front()] == driver::AuthorLanguage::CuteDsl)
      continue;
    const Conflict& conflict = conflicts.front();
    const std::vector<Remedy> remedies = remediesFor(conflict);
    if (remedies.empty() || conflict.hazard->fault == sync::Fault::Deadlock)
      continue;
    const std::string call = callFor(remedies.front(), conflict);
    const bool isAfter = goesAfterFirst(remedies.front(), conflict);
    Related note =
        isAfter ? finding.related.front() : Related{"", finding.location, finding.source};
    if (call.empty() || !note.source || !note.source->file.ends_with(".py"))
      continue;
    note.message = "in Gluon, call `" + call + "` " + (isAfter ? "after" : "before") + " this line";
    finding.related.push_back(std::move(note));
  }
}

} // namespace warplint::rewriter
