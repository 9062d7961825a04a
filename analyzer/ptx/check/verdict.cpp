#include "analyzer/ptx/check/verdict.h"

#include "analyzer/exec/kernel_selection.h"
#include "analyzer/ptx/check/launch.h"
#include "analyzer/ptx/check/shapes.h"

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
std::optional<exec::Gap> findObstacle(const Kernel& kernel, const Launch& launch) {
  const ByteRange name = kernel.function.nameRange;
  if (const auto variable = kernel.layout.oversized())
    return exec::Gap{"limit", "its shared variables need more memory than any GPU gives a CTA",
                     kernel.module.variables[*variable].range};
  const std::uint64_t threads = threadChoices(kernel, launch).shapes.front().count();
  const std::uint64_t ctas = clusterChoices(kernel, launch).shapes.front().count();
  if (threads == 0 || threads > mostThreads)
    return exec::Gap{"limit", "a block must have 1 to " + std::to_string(mostThreads) + " threads",
                     name};
  if (ctas == 0 || ctas > mostCtas)
    return exec::Gap{"limit", "a cluster must have 1 to " + std::to_string(mostCtas) + " CTAs",
                     name};
  const std::uint64_t warps = (threads + sync::warpSize - 1) / sync::warpSize * ctas;
  if (kernel.function.registers.size() * warps > mostRegisters)
    return exec::Gap{"limit", "it uses too many registers to be run with this many warps", name};
  return std::nullopt;
}

std::optional<exec::Gap> findGap(const Kernel& kernel, const Launched& launched) {
  const Explored& explored = launched.explored;
  const auto gapAt = [&](InstructionId site, std::string code, std::string message) {
    return exec::Gap{std::move(code), std::move(message), kernel.at(site).range};
  };
  if (const auto& spot = explored.blindSpot)
    return gapAt(spot->site, spot->code, spot->message);
  if (launched.clusterUnknown)
    return gapAt(
        explored.missingCta.value_or(explored.lastSite), "unknown-cluster",
        "none of the usual cluster shapes lets it run to its end; state it with --cluster");
  if (explored.outcome == exec::Outcome::OutOfBudget)
    return gapAt(explored.lastSite, "budget",
                 "the run spent its budget of steps here; if an argument bounds the loop, pin it "
                 "with --param");
  if (explored.unreached.empty() && explored.doubtfulHang)
    return gapAt(*explored.doubtfulHang, "deadlock",
                 "the runs that go furthest hang here, perhaps only because their arguments do "
                 "not fit together; state them with --param");
  if (explored.unreached.empty())
    return std::nullopt;
  const std::size_t others = explored.unreached.size() - 1;
  const std::string what =
      others ? "this instruction and " + std::to_string(others) + " more" : "this instruction";
  if (explored.outcome == exec::Outcome::Hung)
    return gapAt(explored.unreached.front(), "deadlock",
                 "every run hangs before it reaches " + what);
  const std::string flags = launched.guessedThreads ? "--threads or --param" : "--param";
  return gapAt(explored.unreached.front(), "not-reached",
               "no arguments were found that reach " + what + "; state them with " + flags);
}

/// What could not be settled may be the real cause of any hazard.
void addGuesses(const Launched& launched, std::vector<exec::WitnessedHazard>& hazards) {
  const auto& spot = launched.explored.blindSpot;
  const bool mayMissOrder = spot && spot->code != "unknown-layout";
  if (launched.clusterUnknown && launched.explored.missingCta)
    hazards.clear();
  if (mayMissOrder)
    llvm::erase_if(hazards, [](const exec::WitnessedHazard& found) {
      return found.hazard.pattern == sync::Pattern::Hang;
    });

  for (auto& [hazard, arguments] : hazards) {
    if (launched.guessedThreads)
      hazard.guesses.push_back("the block is " + toText(launched.shapes.threads) +
                               " threads, which --threads can confirm");
    if (launched.guessedCluster || launched.clusterUnknown)
      hazard.guesses.push_back("the cluster is " + toText(launched.shapes.cluster) +
                               ", which --cluster can confirm");
    if (mayMissOrder)
      hazard.guesses.emplace_back("an instruction that is not known orders nothing");
  }
}

void addSites(const Kernel& kernel, const Explored& explored, exec::KernelAnalysis& analysis) {
  const auto add = [&](sync::SiteId id) {
    if (id == sync::noSite || analysis.sites.contains(id))
      return;
    exec::Site& site = analysis.sites[id] = siteOf(kernel.module, kernel.at(id));
    if (const auto warps = explored.warpsOfSites.find(id); warps != explored.warpsOfSites.end())
      site.warps = warps->second;
  };
  for (const auto& [hazard, arguments] : analysis.hazards) {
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

std::string describeLaunch(const Launched& launched) {
  const auto origin = [](bool guessed) { return guessed ? " (inferred)" : ""; };
  std::string text = toText(launched.shapes.threads) + " threads" + origin(launched.guessedThreads);
  if (launched.shapes.cluster.count() > 1)
    text += ", cluster " + toText(launched.shapes.cluster) + origin(launched.guessedCluster);
  if (const unsigned forced = launched.explored.forcedRuns)
    text += "; runs with a condition forced, for code that no arguments reached: " +
            std::to_string(forced);
  return text;
}

void addResults(const Kernel& kernel, Launched launched, exec::KernelAnalysis& analysis) {
  Explored& explored = launched.explored;
  analysis.gap = findGap(kernel, launched);
  analysis.hazards = std::move(explored.hazards);
  addGuesses(launched, analysis.hazards);
  addSites(kernel, explored, analysis);
  for (const Placement& array : kernel.layout.placements(Space::Shared))
    analysis.buffers.push_back({exec::readableName(kernel.module.variables[array.variable].name),
                                static_cast<std::uint32_t>(array.begin),
                                static_cast<std::uint32_t>(array.end - array.begin)});
  analysis.mbarriers = std::move(explored.mbarriers);
  analysis.threads = launched.shapes.threads;
  analysis.cluster = launched.shapes.cluster;
  analysis.launch = describeLaunch(launched);
  analysis.runs = std::move(explored.runs);
  for (const InstructionId site : explored.unreached)
    analysis.unreached.push_back(kernel.at(site).range);
}

} // namespace

exec::KernelAnalysis checkKernel(const Module& module, const Function& entry,
                                 const SourceText& source, const Options& options) {
  exec::KernelAnalysis analysis{.symbol = std::string(entry.name), .range = entry.nameRange};
  const Launch launch = exec::launchFor(entry.name, options);
  const Kernel kernel(module, entry, launch.sharedBytes);
  analysis.callCycles = cyclesOf(kernel);
  if (kernel.checked().empty()) {
    analysis.launch = "not run, since it neither synchronises nor touches shared memory";
    return analysis;
  }
  analysis.gap = findObstacle(kernel, launch);
  if (analysis.gap) {
    analysis.status = KernelStatus::Skipped;
    return analysis;
  }
  addResults(kernel, exploreBestLaunch(kernel, launch, source, options.strict), analysis);
  analysis.status = analysis.gap ? KernelStatus::Partial : KernelStatus::Checked;
  return analysis;
}

} // namespace warplint::ptx
