#include "analyzer/mlir/interpreter/check.h"

#include "analyzer/explore/verdict.h"
#include "analyzer/mlir/interpreter/graph.h"
#include "analyzer/mlir/interpreter/run.h"
#include "analyzer/mlir/interpreter/unknowns.h"

namespace warplint::ir {
namespace {

bool isAboutHanging(const sync::Hazard& hazard) {
  return hazard.fault == sync::Fault::Deadlock || hazard.pattern == sync::Pattern::NeverInitialised;
}

/// The kernel states its own shapes, and the explorer sees a cluster as one block of its grid.
class Target : public explore::Target {
public:
  Target(Semantics& semantics, bool strict)
      : semantics_(semantics), program_(compile(semantics)), graph_(graphOf(program_, semantics)),
        config_(semantics.machineShape()), agents_(program_.instructions.size()) {
    config_.strict = strict;
    config_.isPinned = [&flow = semantics.flow](sync::SiteId load, sync::SiteId release) {
      // Triton's arrival has a barrier before it, and the two together outlast any load.
      return flow.kindOf(flow.operations()[release]) == OpKind::Arrive ||
             flow.isUsedBefore(load, release);
    };
  }

  const explore::Program& program() const override { return graph_; }
  explore::ShapeChoices shapeChoices() const override { return {}; }
  ByteRange rangeOf(sync::SiteId site) const override { return siteAt(site).range; }
  exec::GapCode unreachedCode() const override { return exec::GapCode::Unreached; }

  explore::Run run(const explore::Request& request) override {
    sync::Config config = config_;
    config.checkOrder = request.mode == explore::Mode::Check;
    Run run(program_, semantics_, *this, request, config);
    run.execute();
    hasRun_ = true;
    if (!config.checkOrder)
      return std::move(run.result);
    for (const auto& [offset, use] : run.mbarrierUses)
      addMbarrierUse(offset, use);
    for (auto [agents, visits] : llvm::zip(agents_, run.result.visits))
      agents |= visits.warps;
    run.result.hazards = hazardsOf(run);
    return std::move(run.result);
  }

  std::optional<exec::InputId> inputNamed(std::string_view name) override {
    if (const auto input = gridInputNamed(inputs, name))
      return input;
    // A run reads every argument that matters before it does anything else.
    if (!hasRun_)
      run({.mode = explore::Mode::Trial, .stepLimit = program_.instructions.size()});
    std::string own = name.starts_with('%') ? std::string(name) : "%" + std::string(name);
    const auto arguments = semantics_.kernel->getRegion(0).getArguments();
    llvm::StringRef digits = name;
    digits.consume_front("param_");
    if (std::size_t position = 0; !digits.getAsInteger(10, position) && position < arguments.size())
      own = semantics_.module.nameOf(arguments[position]);
    for (exec::InputId input = 0; input < inputs.size(); ++input)
      if (inputs[input].name == own || inputs[input].name == name)
        return input;
    return std::nullopt;
  }

  bool acts() const { return llvm::any_of(program_.instructions, std::mem_fn(&Instruction::acts)); }

  void describeSites(exec::KernelAnalysis& analysis) {
    for (const auto [instruction, agents] : llvm::zip(program_.instructions, agents_)) {
      if (!instruction.acts() && instruction.kind < Instruction::Kind::Fork)
        continue;
      const auto [entry, isNew] = analysis.sites.try_emplace(instruction.site);
      if (isNew)
        entry->second = siteAt(instruction.site);
      entry->second.warps |= agents;
    }
    for (const Allocation& allocation : semantics_.views.allocations())
      if (allocation.space == sync::Space::Shared)
        analysis.buffers.push_back({allocation.name, allocation.address, allocation.size});
    for (auto& [offset, use] : mbarriers_)
      analysis.mbarriers.push_back(std::move(use));
  }

private:
  std::vector<sync::Hazard> hazardsOf(const Run& run) const {
    std::vector<sync::Hazard> hazards = run.machine.log.hazards();
    for (auto [index, hazard] : llvm::enumerate(hazards)) {
      if (index >= run.firstDoubtfulHazard)
        hazard.guesses.emplace_back("that an operation which is not known does not synchronise");
      if (isAboutHanging(hazard) && run.isSteeredByData)
        hazard.guesses.emplace_back("that the data differs between threads");
    }
    semantics_.review(hazards);
    // What was passed over may be just what a hang lacks, and the kernel is partial for it.
    if (run.result.outcome == explore::Outcome::Hung && run.result.gap)
      llvm::erase_if(hazards, isAboutHanging);
    return hazards;
  }

  void addMbarrierUse(std::uint32_t offset, const exec::MbarrierUse& use) {
    exec::MbarrierUse& total = mbarriers_[offset];
    total.offset = offset;
    total.init = std::min(total.init, use.init);
    for (const auto member : {&exec::MbarrierUse::signals, &exec::MbarrierUse::waits}) {
      llvm::append_range(total.*member, use.*member);
      llvm::sort(total.*member);
      (total.*member).erase(llvm::unique(total.*member), (total.*member).end());
    }
  }

  exec::Site siteAt(sync::SiteId site) const {
    return semantics_.module.siteOf(semantics_.flow.operations()[site]);
  }

  Semantics& semantics_;
  const Program program_;
  const explore::Program graph_;
  sync::Config config_;
  bool hasRun_ = false;
  /// For each instruction: the agents of a CTA that came to it in a check.
  std::vector<std::uint32_t> agents_;
  std::map<std::uint32_t, exec::MbarrierUse> mbarriers_;
};

} // namespace

void checkKernel(Semantics& semantics, const Launch& launch, bool strict,
                 exec::KernelAnalysis& analysis) {
  Target target(semantics, strict);
  semantics.describe(analysis);
  if (!target.acts())
    return;
  const explore::Shapes stated{analysis.threads, analysis.cluster};
  explore::check(target, launch, analysis);
  analysis.threads = stated.threads;
  analysis.cluster = stated.cluster;
  if (!analysis.hazards.empty())
    target.describeSites(analysis);
}

} // namespace warplint::ir
