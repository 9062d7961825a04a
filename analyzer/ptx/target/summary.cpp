#include "analyzer/ptx/target/summary.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

using Kind = Command::Kind;
using explore::Misfit;
using explore::noPoint;
using explore::PointId;

/// Each slot of a ring has then been waited for at both parities.
constexpr std::uint32_t wantedPhases = 2;

class Summariser {
public:
  Summariser(const Session& session, const Code& code, RunResult& result)
      : kernel_(session.kernel), graph_(session.graph), code_(code), result_(result),
        run_(graph_.program()) {}

  explore::Run run() {
    run_.outcome = result_.outcome;
    run_.lastSite = result_.lastSite;
    run_.steps = result_.steps;
    run_.signalTaint = result_.signalTaint;
    run_.trips = result_.trips;
    run_.hazards = std::move(result_.hazards);
    llvm::erase_if(run_.hazards, [&](const sync::Hazard& hazard) {
      return hazard.other && (readsOwnConstant(hazard.at.site, hazard.other->site) ||
                              readsOwnConstant(hazard.other->site, hazard.at.site));
    });
    if (result_.trace)
      run_.trace = std::move(*result_.trace);
    if (const auto& spot = result_.blindSpot)
      run_.gap = {spot->code, spot->message, kernel_.at(spot->site).range};
    addEvents();
    for (Pc pc = 0; pc < code_.commands.size(); ++pc)
      addBranches(pc);
    addTestsOfCounters();
    addShortRings();
    addMisfits();
    addUsage();
    return std::move(run_);
  }

private:
  bool isConstant(const Operand& operand) const {
    if (operand.kind != Operand::Kind::Register)
      return operand.kind == Operand::Kind::Immediate || operand.kind == Operand::Kind::Variable;
    const auto definitions = kernel_.facts.definitionsOf(operand.id);
    if (definitions.size() != 1 || kernel_.at(definitions[0]).op != Op::Mov)
      return false;
    const Operand::Kind source = kernel_.operandsAt(definitions[0]).back().kind;
    return source == Operand::Kind::Immediate || source == Operand::Kind::Variable;
  }

  /// Whether each thread stores one constant to one cell, once, before it loads that cell. It then
  /// reads the same whoever wins. A third access that changes the cell races with the store too.
  bool readsOwnConstant(InstructionId load, InstructionId store) const {
    if (load == sync::noSite || store == sync::noSite || kernel_.at(load).op != Op::Ld ||
        kernel_.at(store).op != Op::St || kernel_.at(store).guard != noIndex)
      return false;
    const FlowGraph& flow = kernel_.flow;
    const BlockId block = flow.blockOf(store);
    const Operand& address = addressOf(kernel_.function, kernel_.at(store));
    return kernel_.at(store).opcode->space == Space::Shared &&
           flow.blocks()[block].loop == noIndex &&
           (block == flow.blockOf(load) ? store < load
                                        : flow.dominates(block, flow.blockOf(load))) &&
           address.count > 0 && isConstant(kernel_.function.operands[address.id]) &&
           isConstant(kernel_.operandsAt(store).back());
  }

  void addEvents() {
    for (const auto& [site, pc] : code_.events) {
      const PointId event = graph_.program().eventAt(site);
      if (event == noPoint)
        continue;
      const CommandVisits& seen = result_.points[pc];
      run_.visits[event] = {.count = seen.count,
                            .isReached = seen.isReached,
                            .warps = seen.warps,
                            .lanes = seen.lanes,
                            .taint = seen.addressTaint};
    }
  }

  void addBranch(PointId branch, std::array<bool, 2> went, exec::Taint taint) {
    if (branch == noPoint || (!went[0] && !went[1]))
      return;
    explore::Visits& visits = run_.visits[branch];
    ++visits.count;
    visits.went = {visits.went[0] || went[0], visits.went[1] || went[1]};
    visits.taint |= taint;
  }

  void addBranches(Pc pc) {
    const Command& command = code_.commands[pc];
    const CommandVisits& seen = result_.points[pc];
    if (command.kind != Kind::Switch)
      return seen.went[0] || seen.went[1]
                 ? addBranch(graph_.branchAt(command.site), seen.went, seen.taint)
                 : void();
    bool takesLater = false;
    for (std::uint32_t entry = command.argumentCount; entry-- > 0;) {
      const bool takes = result_.points[pc + 1 + entry].count;
      if (entry + 1 < command.argumentCount)
        addBranch(graph_.caseAt(command.site, entry), {takesLater, takes}, seen.taint);
      takesLater |= takes;
    }
  }

  // How far a counter gets is steered by what ends its loop.
  void addTestsOfCounters() {
    for (const auto [loop, info] : llvm::enumerate(code_.loops)) {
      exec::Taint taint = 0;
      for (const Pc exit : info.exits)
        taint |= result_.points[exit].taint;
      if (!taint)
        continue;
      for (const PointId branch : graph_.testsOfCounters(loop))
        if (explore::Visits& visits = run_.visits[branch]; visits.went[0] != visits.went[1])
          visits.taint |= taint;
    }
  }

  // A wait that has seen one mbarrier only is in no ring, or is one of its unrolled stages.
  void addShortRings() {
    std::map<InstructionId, std::pair<unsigned, bool>> rings;
    for (const auto& [address, last] : result_.phases) {
      auto& [slots, isShort] = rings[last.second];
      slots += sync::rankOf(address) == 0;
      isShort |= last.first < wantedPhases;
    }
    const FlowGraph& flow = kernel_.flow;
    for (const auto& [site, ring] : rings) {
      LoopId loop = flow.blocks()[flow.blockOf(site)].loop;
      if (kernel_.onlyWaitsIn(loop))
        loop = flow.loops()[loop].parent;
      if (loop != noIndex && ring.first > 1 && ring.second)
        run_.ringIsShort[loop] = true;
    }
  }

  void addMisfits() {
    if (result_.failedAssertion)
      run_.misfits.push_back(*result_.failedAssertion);
    for (auto& [site, overrun] : result_.overruns) {
      // A stride that starts from an argument and shrinks also comes back inside.
      const sync::Trips& trips = overrun.hazard.at.trips;
      const bool isInRing =
          overrun.wrapped && !(overrun.taint && trips == sync::Trips{.depth = trips.depth});
      run_.misfits.push_back(
          {overrun.missingCta ? Misfit::Kind::MissingCta : Misfit::Kind::OutOfBounds, site,
           overrun.taint, std::move(overrun.hazard), isInRing});
    }
  }

  void addUsage() {
    exec::Usage& usage = result_.usage;
    const auto add = [&](Misfit::Kind kind, InstructionId site) {
      const explore::Program& program = graph_.program();
      const PointId event = program.eventAt(site);
      if (event == noPoint)
        return;
      // A cell may pass from thread to thread as the trips go by, with a barrier between.
      const exec::Taint taint = run_.visits[event].taint;
      const explore::LoopId loop = program[event].loop;
      run_.misfits.push_back(
          {.kind = kind,
           .site = site,
           .taint = taint,
           .isInRing = !taint && loop != explore::noLoop && program.synchronisesIn(loop)});
    };
    // How much a tensor copy writes is a guess.
    if (!kernel_.uses(Op::BulkTensor))
      for (const InstructionId site : usage.readsUnwritten)
        add(Misfit::Kind::Unwritten, site);
    for (const InstructionId site : usage.sharesAddress)
      add(Misfit::Kind::SharedAddress, site);
    for (const InstructionId site : usage.overwrites)
      add(Misfit::Kind::Overwritten, site);
    run_.spans = std::move(usage.spans);
    run_.writtenBytes = usage.written.count();
    const auto& arrays = kernel_.layout.placements(Space::Shared);
    llvm::BitVector inArrays(usage.written.size());
    for (const Placement& array : arrays)
      if (kernel_.module.variables[array.variable].size && array.begin < inArrays.size())
        inArrays.set(array.begin, std::min<std::uint64_t>(array.end, inArrays.size()));
    inArrays &= usage.written;
    run_.filledBytes = inArrays.count();
  }

  const Kernel& kernel_;
  const Graph& graph_;
  const Code& code_;
  RunResult& result_;
  explore::Run run_;
};

} // namespace

explore::Run summarise(const Session& session, const Code& code, RunResult result) {
  return Summariser(session, code, result).run();
}

} // namespace warplint::ptx
