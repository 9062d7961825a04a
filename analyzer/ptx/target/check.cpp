#include "analyzer/ptx/target/check.h"

#include "analyzer/exec/kernel_selection.h"
#include "analyzer/explore/judgement.h"
#include "analyzer/explore/verdict.h"
#include "analyzer/ptx/global/check.h"
#include "analyzer/ptx/target/shapes.h"
#include "analyzer/ptx/target/target.h"
#include "analyzer/ptx/target/wide_fences.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

/// Registers times warps: what a run's memory grows with.
constexpr std::uint64_t mostRegisters = 4'000'000;

exec::Site siteOf(const Module& module, const Instruction& instruction) {
  return {.range = instruction.range,
          .operation = std::string(instruction.opcode->spelling),
          .frames = module.framesOf(instruction),
          .wrapperFrames = module.wrapperFramesOf(instruction)};
}

std::vector<exec::CallCycle> cyclesOf(const Kernel& kernel) {
  std::vector<exec::CallCycle> cycles;
  for (const Recursion& recursion : kernel.inlined.recursions) {
    exec::CallCycle& cycle = cycles.emplace_back();
    for (const auto [function, call] : llvm::zip(recursion.functions, recursion.calls)) {
      cycle.functions.emplace_back(function->name);
      cycle.calls.push_back(siteOf(kernel.module, *call));
    }
  }
  return cycles;
}

/// Why the kernel cannot be run at all.
std::optional<exec::Gap> findObstacle(const Kernel& kernel, const explore::ShapeChoices& choices) {
  const ByteRange name = kernel.function.nameRange;
  if (const auto variable = kernel.layout.oversized())
    return exec::Gap{exec::GapCode::Limit,
                     "its shared variables need more memory than any GPU gives a CTA",
                     kernel.module.variables[*variable].range};
  const std::uint64_t threads = choices.blocks.front().count();
  const std::uint64_t ctas = choices.clusters.front().count();
  if (threads == 0 || threads > mostThreads)
    return exec::Gap{exec::GapCode::Limit,
                     "a block must have 1 to " + std::to_string(mostThreads) + " threads", name};
  if (ctas == 0 || ctas > mostCtas)
    return exec::Gap{exec::GapCode::Limit,
                     "a cluster must have 1 to " + std::to_string(mostCtas) + " CTAs", name};
  const std::uint64_t warps = (threads + sync::warpSize - 1) / sync::warpSize * ctas;
  if (kernel.function.registers.size() * warps > mostRegisters)
    return exec::Gap{exec::GapCode::Limit,
                     "it uses too many registers to be run with this many warps", name};
  return std::nullopt;
}

/// An instruction that is not known may be just what orders two accesses, or ends a wait.
void doubtHazards(exec::KernelAnalysis& analysis) {
  if (analysis.gap && analysis.gap->code == exec::GapCode::UnknownValue)
    for (exec::WitnessedHazard& found : analysis.hazards)
      found.hazard.guesses.emplace_back("a value that is not modelled makes no difference");
  if (!analysis.gap || (analysis.gap->code != exec::GapCode::UnknownInstruction &&
                        analysis.gap->code != exec::GapCode::UnknownCall))
    return;
  llvm::erase_if(analysis.hazards, [](const exec::WitnessedHazard& found) {
    return found.hazard.pattern == sync::Pattern::Hang;
  });
  for (exec::WitnessedHazard& found : analysis.hazards)
    found.hazard.guesses.emplace_back("an instruction that is not known orders nothing");
}

/// A function of another module may hold the very barrier that a race lacks.
void addTrustedCalls(const Kernel& kernel, exec::KernelAnalysis& analysis) {
  const std::string trust = "a function of another module does not synchronise";
  for (const InstructionId call : kernel.inlined.trustedCalls)
    explore::addAssumption(analysis.assumptions, {"external-call", trust, kernel.at(call).range});
  for (exec::WitnessedHazard& found : analysis.hazards)
    if (!kernel.inlined.trustedCalls.empty() && found.hazard.other)
      found.hazard.guesses.push_back(trust);
}

void addSites(const Kernel& kernel, const std::map<sync::SiteId, std::uint32_t>& warpsOfSites,
              exec::KernelAnalysis& analysis) {
  const auto add = [&](sync::SiteId id) {
    if (id == sync::noSite || analysis.sites.contains(id))
      return;
    exec::Site& site = analysis.sites[id] = siteOf(kernel.module, kernel.at(id));
    if (const auto warps = warpsOfSites.find(id); warps != warpsOfSites.end())
      site.warps = warps->second;
  };
  for (const exec::WitnessedHazard& found : analysis.hazards) {
    const sync::Hazard& hazard = found.hazard;
    add(hazard.at.site);
    if (hazard.other)
      add(hazard.other->site);
    for (const sync::Party& party : hazard.timeline)
      add(party.site);
    for (const sync::StuckWait& wait : hazard.waits)
      add(wait.waiter.site);
  }
  // The rewriter needs to know who runs the synchronisation around a fault.
  if (!analysis.hazards.empty())
    llvm::for_each(kernel.checked(), add);
}

void addBuffers(const Kernel& kernel, exec::KernelAnalysis& analysis) {
  for (const Placement& array : kernel.layout.placements(Space::Shared))
    analysis.buffers.push_back({exec::readableName(kernel.module.variables[array.variable].name),
                                static_cast<std::uint32_t>(array.begin),
                                static_cast<std::uint32_t>(array.end - array.begin)});
}

exec::KernelAnalysis check(const Kernel& kernel, const Launch& launch, const SourceText& source,
                           bool strict) {
  exec::KernelAnalysis analysis{.symbol = std::string(kernel.function.name),
                                .range = kernel.function.nameRange};
  analysis.callCycles = cyclesOf(kernel);
  if (kernel.checked().empty()) {
    analysis.launch = "not run, since it neither synchronises nor touches shared memory";
    std::map<sync::SiteId, std::uint32_t> warpsOfSites;
    checkGlobalMemory(kernel, launch, source, strict, analysis, warpsOfSites);
    addSites(kernel, warpsOfSites, analysis);
    return analysis;
  }
  explore::ShapeChoices choices = shapeChoices(kernel, launch);
  analysis.gap = findObstacle(kernel, choices);
  if (analysis.gap) {
    analysis.status = KernelStatus::Skipped;
    return analysis;
  }
  Target target(kernel, launch, source, std::move(choices), strict);
  auto warpsOfSites = explore::check(target, launch, analysis);
  checkGlobalMemory(kernel, launch, source, strict, analysis, warpsOfSites);
  doubtHazards(analysis);
  addTrustedCalls(kernel, analysis);
  addSites(kernel, warpsOfSites, analysis);
  addBuffers(kernel, analysis);
  analysis.mbarriers = target.mbarriersAt({analysis.threads, analysis.cluster});
  return analysis;
}

} // namespace

exec::KernelAnalysis checkKernel(const Module& module, const Function& entry,
                                 const SourceText& source, const Options& options) {
  const Launch launch = exec::launchFor(entry.name, options);
  const Kernel kernel(module, entry, launch.sharedBytes);
  exec::KernelAnalysis analysis = check(kernel, launch, source, options.strict);
  const auto checkVariant = [&](InlinedKernel variant) {
    return check(Kernel(module, std::move(variant), launch.sharedBytes), launch, source,
                 /*strict=*/true);
  };
  for (auto& [id, narrow] : findWideFences(kernel, analysis, checkVariant))
    analysis.wideFences.push_back({siteOf(module, kernel.at(id)), std::move(narrow)});
  return analysis;
}

} // namespace warplint::ptx
