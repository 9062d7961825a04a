#include "analyzer/ptx/global/grid_dependency.h"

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

/// The instructions that some wait may precede: in the same thread, or in another that has
/// signalled this one since.
class AfterWait {
public:
  explicit AfterWait(const Kernel& kernel)
      : kernel_(kernel), follows_(kernel.function.instructions.size()) {
    for (InstructionId id = 0; id < follows_.size(); ++id) {
      const Instruction& instruction = kernel.at(id);
      // What is not known may hold a wait.
      if (isGridWait(instruction) || instruction.op == Op::Unknown)
        spreadFrom(id);
      const bool isFlag = isPlainMemory(instruction.op) && isStrongAccess(instruction);
      if (isSignalling(instruction.op) || (isFlag && instruction.op != Op::Ld))
        signals_.push_back(id);
      if (llvm::is_contained({Op::BarSync, Op::BarRed, Op::ClusterWait, Op::MbarrierWait},
                             instruction.op) ||
          (isFlag && kernel.isPolled(id)))
        blockers_.push_back(id);
    }
    for (bool hasSpread = true; hasSpread;) {
      hasSpread = false;
      for (const InstructionId blocker : blockers_)
        if (!follows_[blocker] && mayBeToldAt(blocker)) {
          spreadFrom(blocker);
          hasSpread = true;
        }
    }
  }

  bool holds(InstructionId id) const { return follows_[id]; }

private:
  void spreadFrom(InstructionId start) {
    std::vector<std::pair<BlockId, InstructionId>> work{{kernel_.flow.blockOf(start), start}};
    std::vector<bool> isEntered(kernel_.flow.blocks().size());
    while (!work.empty()) {
      auto [id, at] = work.back();
      work.pop_back();
      const Block& block = kernel_.flow.blocks()[id];
      for (; at < block.end && !follows_[at]; ++at)
        follows_[at] = true;
      if (at < block.end)
        continue;
      for (const BlockId next : block.successors)
        if (!isEntered[next]) {
          isEntered[next] = true;
          work.emplace_back(next, kernel_.flow.blocks()[next].begin);
        }
    }
  }

  /// A signal cannot end a wait that its own thread has had to pass first.
  bool mayBeToldAt(InstructionId blocker) const {
    const FlowGraph& flow = kernel_.flow;
    return llvm::any_of(signals_, [&](InstructionId signal) {
      return follows_[signal] && (kernel_.at(blocker).guard != noIndex ||
                                  !flow.dominates(flow.blockOf(blocker), flow.blockOf(signal)));
    });
  }

  const Kernel& kernel_;
  std::vector<bool> follows_;
  std::vector<InstructionId> signals_;
  std::vector<InstructionId> blockers_;
};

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

  const AfterWait afterWait(kernel);
  const std::vector<bool> leadsToWait = findBlocksBefore(kernel.flow, waits);
  std::map<RegionSet, const GlobalAccess*> firstLate;
  for (const GlobalAccess& access : regions.accesses())
    if (afterWait.holds(access.site) && access.regions != unknownRegion)
      firstLate.try_emplace(access.regions, &access);

  EarlyAccesses early;
  std::set<RegionSet> prefetched;
  for (const GlobalAccess& access : regions.accesses()) {
    const Instruction& instruction = kernel.at(access.site);
    const bool isGeneric = instruction.opcode->space == Space::Generic;
    const bool mayBeElsewhere = isGeneric && (access.regions == unknownRegion ||
                                              kernel.facts.mayTouch(instruction, Space::Shared));
    if (afterWait.holds(access.site) || mayBeElsewhere)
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
