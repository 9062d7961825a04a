// One run looks for conflicts. Only if it finds one do others follow, with other arguments, to tell
// a fault of the kernel from an accident of the launch.
#include "analyzer/ptx/global/check.h"

#include "analyzer/exec/kernel_selection.h"
#include "analyzer/ptx/global/arguments.h"
#include "analyzer/ptx/global/grid_dependency.h"
#include "analyzer/ptx/global/grid_run.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace warplint::ptx {
namespace {

using sync::Pattern;

constexpr unsigned usualThreads = 128;
constexpr std::uint64_t largestBlock = 1024;
/// Registers times warps, over all the blocks of a run.
constexpr std::uint64_t mostRegisters = 4'000'000;

Axes axisOfIndex(const Module& module, const Operand& operand) {
  if (operand.kind != Operand::Kind::Special)
    return 0;
  const std::string_view name = module.specials[operand.id];
  const bool isIndex = name.starts_with("%ctaid.") || name.starts_with("%clusterid.");
  return isIndex && name.back() >= 'x' && name.back() <= 'z' ? 1U << (name.back() - 'x') : 0;
}

/// A loaded value depends on all that its address does.
std::vector<Axes> findAxesOfRegisters(const Kernel& kernel) {
  const Function& function = kernel.function;
  std::vector<Axes> axes(function.registers.size());
  std::vector<RegisterId> work;
  const auto addToResults = [&](const Instruction& instruction, Axes more) {
    function.forResultsOf(instruction, [&](RegisterId id) {
      if (more & ~std::exchange(axes[id], axes[id] | more))
        work.push_back(id);
    });
  };
  for (const Instruction& instruction : function.instructions)
    for (const Operand& operand : function.operandsOf(instruction))
      if (const Axes axis = axisOfIndex(kernel.module, operand))
        addToResults(instruction, axis);
  while (!work.empty()) {
    const RegisterId id = work.back();
    work.pop_back();
    for (const InstructionId use : kernel.facts.usesOf(id))
      addToResults(kernel.at(use), axes[id]);
  }
  return axes;
}

/// Those that the kernel reads, unless the launch has only one cluster along them.
Axes findGridAxes(const Kernel& kernel, const Launch& launch, const Dim3& cluster) {
  Axes axes = 0;
  for (const Operand& operand : kernel.function.operands)
    axes |= axisOfIndex(kernel.module, operand);
  if (const auto& grid = launch.grid)
    axes &=
        Axes{grid->x > cluster.x} | Axes{grid->y > cluster.y} << 1 | Axes{grid->z > cluster.z} << 2;
  return axes;
}

/// Whether the value that one warp loads reaches nothing but guarded stores, and the run shows that
/// other warps make them. Triton has every warp load a tensor that is smaller than the block.
bool isUnused(const Kernel& kernel, const sync::Party& load, const GridResult& run) {
  llvm::SmallSetVector<InstructionId, 16> reached;
  reached.insert(load.site);
  std::uint32_t storingWarps = 0;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const Instruction& use = kernel.at(reached[next]);
    if (use.op == Op::St && use.guard != noIndex) {
      if (const auto warps = run.warps.find(reached[next]); warps != run.warps.end())
        storingWarps |= warps->second;
    } else if (next > 0 && !isComputation(use.op) && !isLaneExchange(use.op)) {
      return false;
    }
    kernel.function.forResultsOf(
        use, [&](RegisterId id) { reached.insert_range(kernel.facts.usesOf(id)); });
  }
  return storingWarps && !(storingWarps >> load.warp & 1);
}

std::string blockName(Axes place) {
  return "(" + std::to_string(place & 1) + "," + std::to_string(place >> 1 & 1) + "," +
         std::to_string(place >> 2 & 1) + ")";
}

class RaceCheck {
public:
  RaceCheck(const Kernel& kernel, const Regions& regions, const Launch& launch,
            const SourceText& source, exec::KernelAnalysis& analysis)
      : kernel_(kernel), regions_(regions), analysis_(analysis),
        statedThreads_(kernel.function.requiredThreads ? kernel.function.requiredThreads
                                                       : launch.threads),
        shapes_(chooseShapes(launch)), graph_(kernel),
        code_(buildCode(kernel, Purpose::Global, Tracking::Integers)),
        table_(inputs_, kernel, launch, source, shapes_.cluster.count() > 1),
        arguments_(kernel, launch, table_), setup_{kernel, graph_, code_, launch, table_} {
    setup_.accesses.resize(kernel.function.instructions.size());
    bool signals = false;
    for (const GlobalAccess& access : regions.accesses()) {
      if (access.isObserved)
        setup_.accesses[access.site] = &access;
      signals |= access.isObserved && access.isStrong && access.writes();
    }
    if (signals)
      setup_.axes = findGridAxes(kernel, launch, shapes_.cluster);
    if (setup_.axes)
      setup_.axesOfRegister = findAxesOfRegisters(kernel);
  }

  /// Returns whether several blocks ran together.
  bool run(bool strict, std::map<sync::SiteId, std::uint32_t>& warpsOfSites) {
    const std::uint64_t threads = shapes_.threads.count();
    const std::uint64_t warps = ((threads / sync::warpSize + 1) * shapes_.cluster.count())
                                << std::popcount(setup_.axes);
    if (threads == 0 || threads > largestBlock || shapes_.cluster.count() == 0 ||
        shapes_.cluster.count() > mostCtas || warps * code_.slotCount > mostRegisters) {
      assume("global memory went unchecked, since the kernel is too large", std::nullopt);
      return false;
    }
    const std::optional<exec::Assignment> first = arguments_.choose(Bounds::Equal, shapes_);
    if (!first) {
      assume("global memory went unchecked, since no arguments were found for it that meet the "
             "assumptions",
             std::nullopt);
      return false;
    }
    exec::Assignment assignment = *first;
    GridResult main = runGrid(setup_, shapes_, assignment);
    // The numbers that the first run found in memory were all 1.
    if (auto fuller = arguments_.choose(Bounds::Equal, shapes_);
        !main.conflicts.bySites.empty() && fuller && *fuller != assignment) {
      assignment = std::move(*fuller);
      main = runGrid(setup_, shapes_, assignment);
    }
    if (main.isVoid)
      main = {};
    auto& conflicts = main.conflicts.bySites;
    const RegionSet doubted = main.conflicts.storedTwiceAtOneSite;
    std::erase_if(conflicts, [&](const auto& entry) {
      return (entry.second.regions & doubted) || isOfUnusedLoad(entry.second.hazard, main) ||
             (!strict && entry.second.hazard.level() == sync::Level::Strict);
    });
    confirm(main.conflicts);
    for (GlobalConflict& conflict : llvm::make_second_range(conflicts))
      report(conflict, main, assignment);
    for (const auto [site, own] : main.warps)
      warpsOfSites[site] |= own;
    noteOmissions(main, doubted);
    return setup_.axes != 0;
  }

private:
  static constexpr std::uint64_t mostCtas = 16;

  Shapes chooseShapes(const Launch& launch) const {
    if (!kernel_.checked().empty())
      return {analysis_.threads, analysis_.cluster};
    const Function& function = kernel_.function;
    const Dim3 guess = function.maxThreads.value_or(Dim3{usualThreads});
    return {statedThreads_.value_or(guess),
            function.requiredCluster.value_or(launch.cluster.value_or(Dim3()))};
  }

  bool isOfUnusedLoad(const sync::Hazard& hazard, const GridResult& run) const {
    const sync::Party& load = hazard.at.action == sync::Action::Read ? hazard.at : *hazard.other;
    return hazard.pattern == Pattern::Unordered && kernel_.at(load.site).op == Op::Ld &&
           isUnused(kernel_, load, run);
  }

  GlobalConflicts conflictsWith(Bounds bounds, const Shapes& shapes) const {
    // Where the assumptions allow no such bounds, they cannot speak against a race.
    std::optional<exec::Assignment> assignment = arguments_.choose(bounds, shapes_);
    if (!assignment)
      assignment = arguments_.choose(Bounds::Equal, shapes_);
    GridResult result = runGrid(setup_, shapes, assignment.value_or(exec::Assignment()));
    return result.isVoid ? GlobalConflicts() : std::move(result.conflicts);
  }

  void confirm(GlobalConflicts& found) const {
    for (const Bounds bounds : {Bounds::Rising, Bounds::Falling}) {
      if (found.bySites.empty() || !arguments_.taint())
        break;
      const GlobalConflicts again = conflictsWith(bounds, shapes_);
      std::erase_if(found.bySites,
                    [&](const auto& entry) { return !again.bySites.contains(entry.first); });
    }
    // Threads that store over each other may just be too many for the code, or their rows too long.
    const auto isContested = [&](const auto& entry) {
      return (entry.second.regions & found.storedTwice) != 0;
    };
    if (llvm::none_of(found.bySites, isContested))
      return;
    const Shapes narrow{statedThreads_.value_or(Dim3{sync::warpSize}), shapes_.cluster};
    const GlobalConflicts again = conflictsWith(Bounds::Small, narrow);
    RegionSet racing = 0;
    for (const GlobalConflict& conflict : llvm::make_second_range(again.bySites))
      racing |= conflict.regions & ~again.storedTwiceAtOneSite;
    std::erase_if(found.bySites, [&](const auto& entry) {
      return isContested(entry) && !(entry.second.regions & racing);
    });
  }

  /// Warps run far ahead of each other here, so the order of the run says little.
  void putInProgramOrder(sync::Hazard& hazard) const {
    const auto blockOf = [&](const sync::Party& party) -> const Block& {
      return kernel_.flow.blocks()[kernel_.flow.blockOf(party.site)];
    };
    const bool sharesLoop = blockOf(hazard.at).loop == blockOf(*hazard.other).loop;
    const auto placeOf = [&](const sync::Party& party) {
      return std::tuple(sharesLoop ? party.trips.counts : sync::Trips().counts,
                        blockOf(party).position, party.site);
    };
    if (placeOf(hazard.at) < placeOf(*hazard.other))
      std::swap(hazard.at, *hazard.other);
  }

  std::string describe(const GlobalConflict& conflict, const GridResult& run) const {
    std::string detail = "the pointer comes from memory";
    if (const auto origin = regions_.originOf(conflict.regions)) {
      const Variable& variable = kernel_.module.variables[origin->first];
      const std::string offset = origin->second ? "+" + std::to_string(origin->second) : "";
      detail =
          "the buffer is '" +
          (variable.space == Space::Param ? table_.namesOf(origin->first, origin->second).front()
                                          : exec::readableName(variable.name) + offset) +
          "'";
    }
    if (const auto [first, second] = conflict.blocks; first != second)
      detail += std::string(", and the ") + (shapes_.cluster.count() > 1 ? "clusters" : "blocks") +
                " are " + blockName(run.places[second]) + " and " + blockName(run.places[first]);
    return detail;
  }

  void report(GlobalConflict& conflict, const GridResult& run, const exec::Assignment& assignment) {
    sync::Hazard& hazard = conflict.hazard;
    if (hazard.pattern == Pattern::Unordered)
      putInProgramOrder(hazard);
    hazard.detail = describe(conflict, run);
    exec::Taint chosen = exec::dataTaint | arguments_.taint();
    for (exec::InputId input = 0; input < inputs_.size(); ++input)
      if (inputs_[input].isLoaded || inputs_[input].kind == exec::Input::Kind::Size)
        chosen |= exec::taintOf(input);
    if ((conflict.taint | run.controlTaint) & chosen)
      hazard.guesses.emplace_back("the host may pass such arguments and data");
    if (!statedThreads_)
      hazard.guesses.push_back("the block has " + std::to_string(shapes_.threads.count()) +
                               " threads");
    if (setup_.axes)
      hazard.guesses.emplace_back("flags start at zero");
    analysis_.threads = shapes_.threads;
    analysis_.cluster = shapes_.cluster;
    analysis_.hazards.push_back({std::move(hazard), inputs_.describe(0, assignment)});
  }

  void assume(std::string message, std::optional<InstructionId> site) {
    analysis_.assumptions.push_back({"global-unchecked", std::move(message),
                                     site ? std::optional(kernel_.at(*site).range) : std::nullopt});
  }

  void noteOmissions(const GridResult& run, RegionSet doubted) {
    std::vector<InstructionId> missed;
    for (const GlobalAccess& access : regions_.accesses())
      if (access.isObserved && (!run.warps.contains(access.site) || (access.regions & doubted)))
        missed.push_back(access.site);
    if (!missed.empty())
      assume("global memory went unchecked at this access" +
                 (missed.size() > 1 ? " and " + std::to_string(missed.size() - 1) + " more" : ""),
             missed.front());
    if (run.isCutShort)
      assume("global memory was checked only for the start of the run", std::nullopt);
    else if (run.outsideWait)
      analysis_.assumptions.push_back({"outside-signal",
                                       "something besides the blocks that ran ends this wait",
                                       kernel_.at(*run.outsideWait).range});
  }

  const Kernel& kernel_;
  const Regions& regions_;
  exec::KernelAnalysis& analysis_;
  const std::optional<Dim3> statedThreads_;
  const Shapes shapes_;
  const Graph graph_;
  const Code code_;
  exec::Inputs inputs_;
  InputTable table_;
  const GridArguments arguments_;
  GridSetup setup_;
};

} // namespace

void checkGlobalMemory(const Kernel& kernel, const Launch& launch, const SourceText& source,
                       bool strict, exec::KernelAnalysis& analysis,
                       std::map<sync::SiteId, std::uint32_t>& warpsOfSites) {
  const Regions regions(kernel);
  checkGridDependency(kernel, regions, launch, analysis);
  const std::vector<GlobalAccess>& accesses = regions.accesses();
  if (llvm::none_of(accesses, [](const GlobalAccess& access) { return access.writes(); }))
    return;
  const bool ranTogether =
      llvm::any_of(accesses, [](const GlobalAccess& access) { return access.isObserved; }) &&
      RaceCheck(kernel, regions, launch, source, analysis).run(strict, warpsOfSites);
  std::string message = "in global memory, pointer arguments do not overlap, indices from data "
                        "differ, and threads that store to one byte store one value";
  if (!ranTogether)
    message += "; no block touches what another writes";
  if (kernel.uses(Op::BulkTensor) || kernel.uses(Op::CpAsync))
    message += "; tensor copies and cp.async race with nothing there";
  analysis.assumptions.push_back({"global-memory", std::move(message)});
}

} // namespace warplint::ptx
