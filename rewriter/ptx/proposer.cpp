#include "rewriter/ptx/proposer.h"

#include "rewriter/narrowing.h"
#include "rewriter/ptx/barriers.h"
#include "rewriter/ptx/counts.h"
#include "rewriter/ptx/fences.h"
#include "rewriter/ptx/global_order.h"
#include "rewriter/ptx/group_waits.h"
#include "rewriter/ptx/phase_waits.h"
#include "rewriter/ranking.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::rewriter::ptx {
namespace {

class PtxProposer : public Proposer {
public:
  PtxProposer(const Code& code, const driver::Diagnosis& diagnosis)
      : diagnosis_(diagnosis), code_(code), placer_(code_, allConflicts(diagnosis)) {}

  std::vector<Fix> propose(std::size_t finding) override {
    const std::vector<Conflict> conflicts = conflictsOf(diagnosis_, finding);
    if (conflicts.empty())
      return narrowInPtx(code_, diagnosis_, finding);
    if (std::vector<Fix> fixes = proposeGlobalOrder(placer_, conflicts); !fixes.empty())
      return fixes;
    std::vector<std::vector<Fix>> byRemedy;
    for (const Remedy remedy : remediesFor(conflicts))
      byRemedy.push_back(inEveryKernel(conflicts, remedy));
    return interleave(std::move(byRemedy));
  }

private:
  /// The instances of a template have one bug, so the n-th candidate of each makes the n-th of all.
  std::vector<Fix> inEveryKernel(const std::vector<Conflict>& conflicts, Remedy remedy) const {
    std::map<const exec::KernelAnalysis*, std::vector<Conflict>> byKernel;
    for (const Conflict& conflict : conflicts)
      byKernel[conflict.kernel].push_back(conflict);
    std::vector<Fix> fixes =
        candidates(byKernel.extract(conflicts.front().kernel).mapped(), remedy);
    for (const auto& [kernel, ofKernel] : byKernel) {
      const std::vector<Fix> more = candidates(ofKernel, remedy);
      for (std::size_t rank = 0; rank < fixes.size() && !more.empty(); ++rank)
        for (const Edit& edit : more[std::min(rank, more.size() - 1)].edits)
          if (!llvm::is_contained(fixes[rank].edits, edit))
            fixes[rank].edits.push_back(edit);
    }
    return fixes;
  }

  std::vector<Fix> candidates(std::span<const Conflict> conflicts, Remedy remedy) const {
    if (isBarrier(remedy))
      return proposeBarriers(placer_, conflicts, remedy);
    if (queueOf(remedy))
      return proposeGroupWaits(placer_, conflicts, remedy);
    switch (remedy) {
    case Remedy::PhaseWait: return proposePhaseWaits(placer_, conflicts);
    case Remedy::MapAcquire: return proposeMapAcquires(placer_, conflicts);
    case Remedy::Tcgen05Fences: return proposeTcgen05Fences(placer_, conflicts);
    case Remedy::Count: return proposeCounts(code_, conflicts.front());
    default: return proposeFences(placer_, conflicts, remedy);
    }
  }

  const driver::Diagnosis& diagnosis_;
  const Code& code_;
  Placer placer_;
};

} // namespace

std::unique_ptr<Proposer> makeProposer(const Code& code, const driver::Diagnosis& diagnosis) {
  return std::make_unique<PtxProposer>(code, diagnosis);
}

} // namespace warplint::rewriter::ptx
