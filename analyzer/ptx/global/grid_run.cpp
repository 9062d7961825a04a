#include "analyzer/ptx/global/grid_run.h"

#include "analyzer/ptx/run/lanewise.h"
#include "analyzer/ptx/run/tracked_values.h"

#include <llvm/ADT/STLExtras.h>

#include <deque>
#include <limits>

namespace warplint::ptx {
namespace {

/// For all the blocks of a run together. Shadowing a word counts as a step, and so does a clock.
constexpr std::uint64_t stepBudget = 200'000;
/// A copy that is larger than any shared memory comes from arguments that do not suit the kernel.
constexpr std::uint32_t largestCopy = 256 << 10;
/// A spin is put to sleep once it has seen the same values this often.
constexpr unsigned idlePolls = 3;

bool hasPart(const Opcode& opcode, std::string_view part) {
  return opcode.spelling.find(part) != std::string_view::npos;
}

bool reachesOtherBlocks(const Opcode& opcode) {
  return !opcode.has(Qualifier::CtaScope) && !opcode.has(Qualifier::SyncRestrict) &&
         !hasPart(opcode, ".cluster");
}

/// The compiler widens a load over elements that the source never reads. For such a load, one bit
/// for each of the others; else 0.
unsigned usedElementsOf(const Kernel& kernel, InstructionId site) {
  const Instruction& load = kernel.at(site);
  const auto parts = kernel.function.partsOf(kernel.operandsAt(site)[0]);
  if (load.op != Op::Ld || parts.size() != load.opcode->count || parts.size() >= sync::warpSize)
    return 0;
  unsigned used = 0;
  for (const auto [element, part] : llvm::enumerate(parts))
    if (part.kind == Operand::Kind::Register && !kernel.facts.usesOf(part.id).empty())
      used |= 1U << element;
  return used == (1U << parts.size()) - 1 ? 0 : used;
}

std::vector<Axes> placesAlong(Axes axes) {
  std::vector<Axes> places;
  for (unsigned place = 0; place <= axes; ++place)
    if (!(place & ~axes))
      places.push_back(place);
  return places;
}

class GridRun {
public:
  GridRun(const GridSetup& setup, const Shapes& shapes, const exec::Assignment& arguments)
      : setup_(setup), arguments_(arguments), result_{.places = placesAlong(setup.axes)},
        order_(result_.places.size()),
        shadow_(order_,
                {.ctas = static_cast<unsigned>(shapes.cluster.count()),
                 .threadsPerCta = static_cast<unsigned>(shapes.threads.count())},
                result_.places) {
    for (unsigned block = 0; block < result_.places.size(); ++block)
      addBlock(block, shapes);
  }

  GridResult run() {
    runTogether(worlds_);
    for (const World* world : worlds_) {
      result_.isVoid |= world->result.failedAssertion || world->result.blindSpot;
      result_.isCutShort |= world->result.outcome >= Outcome::CutShort;
      for (const CommandVisits& point : world->result.points)
        result_.controlTaint |= point.taint;
      for (const Warp& warp : world->warps)
        for (const Strand& strand : warp.strands)
          if (strand.wait.isExternal)
            result_.outsideWait = setup_.code.commands[strand.pc].site;
    }
    result_.conflicts = std::move(shadow_.conflicts);
    return std::move(result_);
  }

private:
  struct Spin {
    std::uint64_t subject = 0;
    std::uint64_t version = 0;
    unsigned repeats = 0;
  };

  void addBlock(unsigned block, const Shapes& shapes) {
    Session& session = sessions_.emplace_back(
        Session{setup_.kernel, setup_.graph, setup_.launch, setup_.inputs, terms_, shapes});
    session.tracedWarps = {sync::noWarp};
    RunPlan& plan = plans_.emplace_back();
    plan.assignment = arguments_;
    plan.tripLimit = std::numeric_limits<std::uint32_t>::max();
    plan.stepLimit = stepBudget / result_.places.size();
    plan.observer = [this, block](Step& step) { return observe(block, step); };
    for (unsigned axis = 0; axis < 3; ++axis) {
      const unsigned index = result_.places[block] >> axis & 1;
      plan.assignment[setup_.inputs.clusterIndex(axis)] = index;
      plan.assignment[setup_.inputs.clustersAfter(axis)] = (setup_.axes >> axis & 1) - index;
    }
    World& world = blocks_.emplace_back(session, setup_.code, plan);
    world.maySkip = false;
    worlds_.push_back(&world);
  }

  /// Returns whether that is all that the instruction does.
  bool observe(unsigned block, Step& step) {
    step.strand.wait.isExternal = false;
    const Agent agent{block, step.actor(), step.machine().threads};
    bool isDone = step.command.duties == Observes;
    if (const GlobalAccess* access = setup_.accesses[step.command.site])
      isDone |= touch(agent, step, *access);
    else
      synchronise(agent, step);
    step.world.result.steps += order_.takeWork();
    return isDone;
  }

  void synchronise(const Agent& agent, const Step& step) {
    const Opcode& opcode = step.opcode;
    if (step.command.op == Op::BulkWait && !hasPart(opcode, ".read"))
      shadow_.landBulkStores(agent);
    else if (step.command.op == Op::ProxyFence && !isShared(opcode.space) &&
             !opcode.has(Qualifier::SyncRestrict))
      order_.proxyFence(agent);
    else if (step.command.op == Op::Fence && setup_.axes && reachesOtherBlocks(opcode))
      order_.fence(agent, !opcode.has(Qualifier::Release), !opcode.has(Qualifier::Acquire));
  }

  /// Returns whether the access has been carried out on the flags' values.
  bool touch(const Agent& agent, Step& step, const GlobalAccess& access) {
    const LaneArray addresses = genericAddresses(step, access.operand, Space::Global);
    if (spaceOfGeneric(addresses[step.firstLane()]) != Space::Global)
      return false;
    if (!access.isOfFlag) {
      record(agent, step, access, addresses);
      return false;
    }
    if (step.command.polls && !mayPoll(agent, step, addresses[step.firstLane()]))
      return true;
    llvm::SmallVector<std::uint64_t, sync::warpSize> flags;
    forEachDistinct(addresses, step.lanes,
                    [&](LaneMask, std::uint64_t address) { flags.push_back(address); });
    const bool isWide = reachesOtherBlocks(step.opcode);
    const bool isBoth = step.has(Qualifier::AcqRel);
    // Inside a block, any flag is taken to order.
    sync::Flags& inBlock = step.machine().flags;
    if (access.mayAcquire) {
      order_.read(agent, flags, isWide, isBoth || step.has(Qualifier::Acquire));
      for (const std::uint64_t flag : flags)
        inBlock.read(agent.actor, flag, sync::Semantics::Ordered);
    }
    record(agent, step, access, addresses);
    if (access.isStrong && access.writes()) {
      order_.write(agent, flags, isWide, isBoth || step.has(Qualifier::Release));
      for (const std::uint64_t flag : flags)
        inBlock.write(agent.actor, flag, sync::Semantics::Ordered);
    }
    moveValues(step, access, addresses);
    return true;
  }

  bool mayPoll(const Agent& agent, Step& step, std::uint64_t address) {
    Spin& spin = spins_[{agent.block, agent.actor.warp, agent.actor.site}];
    const std::uint64_t subject = address ^ exec::scramble(step.lanes);
    if (spin.subject != subject || spin.version != version_)
      spin = {subject, version_};
    if (++spin.repeats <= idlePolls)
      return true;
    step.block(step.lanes,
               {.kind = Wait::Kind::Poll, .changes = step.world.changes(), .isExternal = true});
    return false;
  }

  void moveValues(const Step& step, const GlobalAccess& access, const LaneArray& addresses) {
    const unsigned size = std::clamp<unsigned>(step.opcode.type.bytes(), 1, sizeof(std::uint64_t));
    const Width width(step.opcode.type);
    const Taint inherited = step.read(access.operand).taint() & exec::dataTaint;
    bool hasChanged = false;
    for (unsigned element = 0; element < step.opcode.count; ++element) {
      const Lanes operand = step.read(access.operand + 1, element);
      const Lanes replacement = step.read(access.operand + 2, element);
      LaneArray olds{};
      Taint taint = inherited;
      for (const unsigned lane : sync::LanesOf(step.lanes)) {
        const std::uint64_t address = addresses[lane] + std::uint64_t{element} * size;
        const exec::Value old = values_.read(address, size).value_or(exec::Value());
        olds[lane] = width.extend(old.bits);
        taint |= old.taint;
        if (!access.writes())
          continue;
        exec::Value value{operand[lane], operand.taint() | replacement.taint()};
        if (access.action == sync::Action::Update)
          value = {combineAtomically(step.opcode, old.bits, operand[lane], replacement[lane]),
                   value.taint | old.taint};
        hasChanged |= values_.write(address, size, value);
      }
      if (step.hasResult())
        step.write(element, olds, taint);
    }
    if (!hasChanged)
      return;
    ++version_;
    for (World* world : worlds_) {
      ++world->valueChanges;
      world->mayWake = true;
    }
  }

  /// The inputs that stand for numbers in memory, which a run discovers as it goes.
  Taint loadedTaint() {
    const exec::Inputs& all = setup_.inputs.all;
    for (; inputsSeen_ < all.size(); ++inputsSeen_)
      if (all[inputsSeen_].kind != exec::Input::Kind::Pointer && all[inputsSeen_].isLoaded)
        loadedTaint_ |= exec::taintOf(inputsSeen_);
    return loadedTaint_;
  }

  Axes axesOf(const Operand& operand) const {
    Axes axes = 0;
    setup_.kernel.function.forRegistersIn(
        operand, [&](RegisterId id) { axes |= setup_.axesOfRegister[id]; });
    return axes;
  }

  void record(const Agent& agent, const Step& step, const GlobalAccess& access,
              const LaneArray& addresses) {
    const bool isBulk = step.command.op == Op::BulkCopy;
    const Taint taint = step.read(access.operand).taint() | (isBulk ? step.read(2).taint() : 0);
    const std::uint32_t size = isBulk ? step.read(2)[step.firstLane()] : accessSize(step);
    if ((taint & exec::dataTaint) || size > largestCopy)
      return;
    // Straight-line code is not stopped by the budget, so the shadow stops by itself.
    std::uint64_t& steps = step.world.result.steps;
    steps += std::uint64_t{(size + 3) / 4} * std::popcount(step.lanes);
    if (steps > step.world.plan.stepLimit) {
      result_.isCutShort = true;
      return;
    }
    result_.warps[access.site] |= 1U << step.warp.index;
    const Taint guardTaint = step.warp.registers.read(step.command.guard, step.lanes).taint();
    GlobalEvent event{.access = &access,
                      .block = agent.block,
                      .actor = agent.actor,
                      .time = agent.threads.now(agent.actor.warp),
                      .taint = taint | guardTaint,
                      .loadedTaint = taint & loadedTaint(),
                      .isOneCell = !isBulk && exec::areEqual(addresses, step.lanes),
                      .isBulk = isBulk,
                      .hasCtaScope = step.has(Qualifier::CtaScope)};
    if (const auto operands = setup_.kernel.operandsAt(access.site);
        setup_.axes && step.command.op == Op::St)
      event.axesOfValueAlone = axesOf(operands[1]) & ~axesOf(operands[0]);
    const unsigned used = usedElementsOf(setup_.kernel, access.site);
    if (!used)
      return shadow_.access(agent, event, addresses, size);
    const std::uint32_t each = size / step.opcode.count;
    for (const unsigned element : sync::LanesOf(used)) {
      const std::uint64_t offset = std::uint64_t{element} * each;
      shadow_.access(
          agent, event,
          mapLanes([=](std::uint64_t start) { return start + offset; }, addresses.data()), each);
    }
  }

  const GridSetup& setup_;
  const exec::Assignment& arguments_;
  GridResult result_;
  GridOrder order_;
  GlobalShadow shadow_;
  explore::Terms terms_;
  std::deque<Session> sessions_;
  std::deque<RunPlan> plans_;
  std::deque<World> blocks_;
  std::vector<World*> worlds_;

  exec::ValueMemory values_;
  /// Grows whenever a flag's value changes.
  std::uint64_t version_ = 0;
  /// By block, warp and site.
  std::map<std::tuple<unsigned, sync::WarpId, InstructionId>, Spin> spins_;
  exec::InputId inputsSeen_ = 0;
  Taint loadedTaint_ = 0;
};

} // namespace

GridResult runGrid(const GridSetup& setup, const Shapes& shapes,
                   const exec::Assignment& arguments) {
  return GridRun(setup, shapes, arguments).run();
}

} // namespace warplint::ptx
