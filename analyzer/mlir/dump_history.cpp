#include "analyzer/mlir/dump_history.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ir {
namespace {

// What identifies a fault from dump to dump, where its offsets and value names change. Some dumps
// print no locations, so those cannot be part of it: faults of one look are told apart by count.

template <typename Enum> std::string numbered(char prefix, Enum value) {
  return prefix + std::to_string(static_cast<unsigned>(value)) + " ";
}

std::string lookOf(const exec::WitnessedHazard& witnessed, const exec::KernelAnalysis& kernel) {
  const auto operationAt = [&](const sync::Party& party) {
    const auto site = kernel.sites.find(party.site);
    return site == kernel.sites.end() ? "" : site->second.operation + " ";
  };
  const sync::Hazard& hazard = witnessed.hazard;
  return numbered('f', hazard.fault) + numbered('p', hazard.pattern) + operationAt(hazard.at) +
         (hazard.other ? operationAt(*hazard.other) : "");
}

std::string lookOf(const exec::ScheduleFault& fault, const exec::KernelAnalysis&) {
  std::string look = numbered('s', fault.kind) + fault.culprit.operation;
  for (const exec::Dependence& edge : fault.edges)
    look += " " + edge.producer.site.operation + ">" + edge.consumer.site.operation;
  return look;
}

std::string lookOf(const exec::TmemAdvice& advice, const exec::KernelAnalysis&) {
  return numbered('t', advice.kind);
}

std::string lookOf(const exec::CallCycle& cycle, const exec::KernelAnalysis&) {
  return "c" + cycle.functions.front();
}

} // namespace

void DumpHistory::add(exec::KernelAnalysis analysis, unsigned compilation) {
  const auto [found, isFirst] = kernels_.try_emplace({compilation, analysis.symbol});
  History& history = found->second;
  std::multiset<std::string> present;
  const auto isOld = [&](const std::string& look) {
    present.insert(look);
    if (present.count(look) <= history.faults.count(look))
      return true;
    history.faults.insert(look);
    return false;
  };
  bool hasNews = analysis.gap && !isOld("g" + analysis.gap->message);
  const auto keepNew = [&](auto& faults) {
    llvm::erase_if(faults, [&](const auto& fault) { return isOld(lookOf(fault, analysis)); });
    hasNews |= !faults.empty();
  };
  keepNew(analysis.hazards);
  keepNew(analysis.scheduleFaults);
  keepNew(analysis.tmemAdvice);
  keepNew(analysis.callCycles);

  if (!isFirst && !entries_[history.last].hasNews)
    entries_[history.last].analysis.reset();
  history.last = entries_.size();
  entries_.push_back({std::move(analysis), hasNews});
}

std::vector<exec::KernelAnalysis> DumpHistory::take() && {
  std::vector<exec::KernelAnalysis> kept;
  for (Entry& entry : entries_)
    if (entry.analysis)
      kept.push_back(std::move(*entry.analysis));
  return kept;
}

} // namespace warplint::ir
