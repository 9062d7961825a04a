#include "analyzer/ptx/global/grid_dependency.h"

#include "analyzer/ptx/lower/followers.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace warplint::ptx {
namespace {

using sync::Pattern;

bool isGridWait(const Instruction& instruction) {
  return instruction.op == Op::Nop && instruction.opcode->spelling == "griddepcontrol.wait";
}

bool canWait(const Module& module) {
  constexpr unsigned firstTarget = 90;
  llvm::StringRef target = module.target;
  unsigned number = 0;
  return target.consume_front("sm_") && !target.consumeInteger(10, number) && number >= firstTarget;
}

/// For each block: whether a path leads from it, or from within it, to one of `waits`.
std::vector<bool> findBlocksBefore(const FlowGraph& flow, std::span<const InstructionId> waits) {
  std::vector<bool> leads(flow.blocks().size());
  std::vector<BlockId> work;
  for (const InstructionId wait : waits)
    work.push_back(flow.blockOf(wait));
  while (!work.empty()) {
    const BlockId id = work.back();
    work.pop_back();
    if (!leads[id])
      llvm::append_range(work, flow.blocks()[id].predecessors);
    leads[id] = true;
  }
  return leads;
}

sync::Party partyOf(const GlobalAccess& access) {
  return {.site = access.site, .action = access.action};
}

/// One hazard stands for all the early accesses to a buffer, and its timeline lists them.
class EarlyAccesses {
public:
  void add(const GlobalAccess& access, RegionSet group, Pattern pattern,
           const GlobalAccess* other = nullptr) {
    const auto [entry, isNew] = indices_.try_emplace({group, pattern}, hazards_.size());
    if (isNew)
      hazards_.push_back({.fault = sync::Fault::GridDependency,
                          .pattern = pattern,
                          .at = partyOf(access),
                          .other = other ? std::optional(partyOf(*other)) : std::nullopt});
    hazards_[entry->second].timeline.push_back(partyOf(access));
  }

  void report(exec::KernelAnalysis& analysis) {
    for (sync::Hazard& hazard : hazards_)
      analysis.hazards.push_back({std::move(hazard)});
  }

private:
  std::map<std::pair<RegionSet, Pattern>, std::size_t> indices_;
  std::vector<sync::Hazard> hazards_;
};

} // namespace

void checkGridDependency(const Kernel& kernel, const Regions& regions, const Launch& launch,
                         exec::KernelAnalysis& analysis) {
  std::vector<InstructionId> waits;
  for (InstructionId id = 0; id < kernel.function.instructions.size(); ++id)
    if (isGridWait(kernel.at(id)))
      waits.push_back(id);
  if (waits.empty() && !(launch.dependent && canWait(kernel.module)))
    return;

  // What is not known may hold a wait.
  const std::vector<bool> afterWait = findFollowers(kernel, [&](InstructionId id) {
    return isGridWait(kernel.at(id)) || kernel.at(id).op == Op::Unknown;
  });
  const std::vector<bool> leadsToWait = findBlocksBefore(kernel.flow, waits);
  std::map<RegionSet, const GlobalAccess*> firstLate;
  for (const GlobalAccess& access : regions.accesses())
    if (afterWait[access.site] && access.regions != unknownRegion)
      firstLate.try_emplace(access.regions, &access);

  EarlyAccesses early;
  std::set<RegionSet> prefetched;
  for (const GlobalAccess& access : regions.accesses()) {
    const Instruction& instruction = kernel.at(access.site);
    const bool isGeneric = instruction.opcode->space == Space::Generic;
    const bool mayBeElsewhere = isGeneric && (access.regions == unknownRegion ||
                                              kernel.facts.mayTouch(instruction, Space::Shared));
    if (afterWait[access.site] || mayBeElsewhere)
      continue;
    const auto late = firstLate.find(access.regions);
    if (waits.empty())
      early.add(access, 0, Pattern::NoGridWait);
    else if (access.writes() && leadsToWait[kernel.flow.blockOf(access.site)])
      early.add(access, access.regions, Pattern::StoreBeforeGridWait);
    else if (access.writes())
      early.add(access, access.regions, Pattern::PathWithoutGridWait);
    else if (late != firstLate.end())
      early.add(access, access.regions, Pattern::LoadBeforeGridWait, late->second);
    else if (prefetched.insert(access.regions).second)
      analysis.assumptions.push_back(
          {"early-load",
           "the kernel ahead does not write what this reads before griddepcontrol.wait",
           instruction.range});
  }
  early.report(analysis);
  if (!waits.empty())
    analysis.assumptions.push_back(
        {"grid-dependency",
         "where one path to an access passes griddepcontrol.wait, the others need no wait",
         kernel.at(waits.front()).range});
}

} // namespace warplint::ptx
