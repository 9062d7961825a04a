#include "rewriter/mlir/proposer.h"

#include "analyzer/mlir/reader/reader.h"
#include "rewriter/mlir/hazard_fixes.h"
#include "rewriter/mlir/structure_fixes.h"
#include "rewriter/ranking.h"

namespace warplint::mlirfix {
namespace {

Candidates joined(Candidates first, const Candidates& second) {
  llvm::append_range(first, second);
  return first;
}

Candidates candidatesFor(Remedy remedy, const OpConflict& conflict) {
  switch (remedy) {
  case Remedy::WarpBarrier:
  case Remedy::BlockBarrier:
  case Remedy::ClusterBarrier: return barriers(conflict, remedy);
  case Remedy::ProxyFence: return proxyFences(conflict);
  case Remedy::MapAcquire: return tensorMapAcquires(conflict);
  case Remedy::CpAsyncWait:
  case Remedy::BulkWait:
  case Remedy::WgmmaWait: return joined(movesBelowWait(conflict), groupWaits(conflict));
  case Remedy::PhaseWait: return joined(movesBelowWait(conflict), mbarrierWaits(conflict));
  case Remedy::Count: return joined(fittingCounts(conflict), otherParity(conflict));
  default: return explicitFences(conflict, remedy);
  }
}

class MlirProposer : public rewriter::Proposer {
public:
  MlirProposer(const SourceText& source, const driver::Diagnosis& diagnosis, const Options& options)
      : source_(source), diagnosis_(diagnosis), options_(options), chunks_(ir::splitInput(source)) {
  }

  std::vector<Fix> propose(std::size_t finding) override {
    const driver::FindingRecord& record = diagnosis_.records[finding].front();
    Candidates candidates;
    if (const auto occurrences = rewriter::conflictsOf(diagnosis_, finding); !occurrences.empty())
      candidates = forConflicts(occurrences);
    else if (const auto* fault = record.as<exec::ScheduleFault>())
      candidates = forSchedule(*fault);
    else if (const auto* advice = record.as<exec::TmemAdvice>())
      candidates = forAdvice(*advice);
    std::erase_if(candidates, [](const Fix& fix) { return fix.edits.empty(); });
    return candidates;
  }

private:
  /// The module that holds `site`. Every site of the diagnosis lies in a chunk that can be read.
  const ir::Module& moduleAt(const exec::Site& site) {
    const auto chunk = std::ranges::find_if(
        chunks_, [&](const ir::Chunk& each) { return site.range.begin < each.range.end; });
    std::unique_ptr<ir::Module>& module = modules_[chunk->range.begin];
    if (!module)
      module = std::make_unique<ir::Module>(ir::readModule(source_, *chunk));
    return *module;
  }

  /// Two copies into one buffer are ordered through whoever reads it in between. So what is missing
  /// is the reader's wait for the first, or else the second one's wait for the reader.
  rewriter::Conflict rootOf(const rewriter::Conflict& conflict) const {
    const auto reads = [](const sync::Party& party) { return party.action == sync::Action::Read; };
    const sync::Hazard& hazard = *conflict.hazard;
    if (!conflict.first || hazard.other->unit != sync::Unit::Bulk || reads(*hazard.other) ||
        reads(hazard.at))
      return conflict;
    std::vector<rewriter::Conflict> alike = rewriter::allConflicts(diagnosis_);
    std::erase_if(alike, [&](const rewriter::Conflict& each) {
      return !each.first || each.hazard->fault == sync::Fault::ProxyFence;
    });
    for (const rewriter::Conflict& each : alike)
      if (each.first == conflict.first && reads(each.hazard->at))
        return each;
    for (const rewriter::Conflict& each : alike)
      if (each.second == conflict.second && reads(*each.hazard->other))
        return each;
    return conflict;
  }

  Candidates forConflicts(const std::vector<rewriter::Conflict>& occurrences) {
    const rewriter::Conflict sites = rootOf(occurrences.front());
    const ir::Module& module = moduleAt(*sites.second);
    mlir::Operation* at = operationAt(module, *sites.second);
    mlir::Operation* other = sites.first ? operationAt(module, *sites.first) : at;
    if (!at || !other)
      return {};

    const OpConflict conflict{module, options_, sites, *sites.hazard, at, other};
    if (Candidates candidates = globalOrder(conflict); !candidates.empty())
      return candidates;
    std::vector<Remedy> remedies = rewriter::remediesFor(occurrences);
    // No barrier joins two roles, unless the branch between them is taken by all threads alike.
    if (inSeparateArms(at, other))
      rewriter::sortByKey(remedies, rewriter::isBarrier);
    Candidates candidates;
    for (const Remedy remedy : remedies)
      llvm::append_range(candidates, candidatesFor(remedy, conflict));
    return candidates;
  }

  Candidates forSchedule(const exec::ScheduleFault& fault) {
    using Kind = exec::ScheduleFault::Kind;
    const ir::Module& module = moduleAt(fault.loop);
    mlir::Operation* loop = operationAt(module, fault.loop);
    if (!loop)
      return {};
    switch (fault.kind) {
    case Kind::NegativeStage:
    case Kind::PartitionStage: return partitionStageChanges(module, loop);
    case Kind::PipelineStage:
    case Kind::PipelineCluster: return pipelineSlotChanges(module, loop);
    case Kind::RootDependency: return movesOutOfRoot(module, loop, fault.edges.front());
    case Kind::Cycle: return movesOffCycle(module, loop, fault.edges);
    default: return {};
    }
  }

  Candidates forAdvice(const exec::TmemAdvice& advice) {
    using Kind = exec::TmemAdvice::Kind;
    const ir::Module& module = moduleAt(advice.load);
    mlir::Operation* load = operationAt(module, advice.load);
    if (!load)
      return {};
    switch (advice.kind) {
    case Kind::SplitLoad: return splitLoad(module, load, options_);
    case Kind::SinkLoad: return sinkLoad(module, load);
    case Kind::ReduceLayout: return keepRowsInWarps(module, load);
    }
    return {};
  }

  const SourceText& source_;
  const driver::Diagnosis& diagnosis_;
  const Options& options_;
  std::vector<ir::Chunk> chunks_;
  /// By the start of their chunk; read when a finding first needs them.
  std::map<std::size_t, std::unique_ptr<ir::Module>> modules_;
};

} // namespace

std::unique_ptr<rewriter::Proposer>
makeProposer(const SourceText& source, const driver::Diagnosis& diagnosis, const Options& options) {
  return std::make_unique<MlirProposer>(source, diagnosis, options);
}

} // namespace warplint::mlirfix
