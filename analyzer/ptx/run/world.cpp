#include "analyzer/ptx/run/world.h"

namespace warplint::ptx {
namespace {

sync::Config configFor(const Session& session, const Code& code) {
  return {.ctas = static_cast<unsigned>(session.shapes.cluster.count()),
          .threadsPerCta = static_cast<unsigned>(session.shapes.threads.count()),
          .checkOrder = code.purpose != Purpose::Explore,
          .strict = session.strict,
          .isPinned = session.isPinned};
}

void presetSpecial(World& world, Warp& warp, const Preset& preset) {
  const std::string_view name = world.kernel.module.specials[preset.operand.id];
  const unsigned firstThread = warp.index * sync::warpSize;
  if (!Environment::variesInWarp(name)) {
    const exec::Value value = world.environment.special(name, warp.cta, firstThread);
    if (value.taint && warp.isTraced())
      warp.derivations[preset.slot] = {world.environment.termOfSpecial(name, warp.cta), warp.live};
    return warp.registers.write(preset.slot, warp.live, warp.live, value.bits, value.taint);
  }
  exec::LaneArray values{};
  for (const unsigned lane : sync::LanesOf(warp.live))
    values[lane] = world.environment.special(name, warp.cta, firstThread + lane).bits;
  warp.registers.write(preset.slot, warp.live, warp.live, values, 0);
}

/// The registers that start alike in every warp of a CTA.
exec::Registers constantsOf(const World& world, unsigned cta) {
  exec::Registers registers(world.code.slotCount, world.session.arena);
  for (const auto& [slot, operand] : world.code.presets) {
    if (operand.kind == Operand::Kind::Special)
      continue;
    std::uint64_t value = operand.value;
    if (operand.kind == Operand::Kind::Variable) {
      value += world.kernel.layout.addressOf(operand.id);
      if (world.kernel.module.variables[operand.id].space == Space::Shared)
        value = sync::inCta(cta, value);
    }
    registers.write(slot, sync::allLanes, sync::allLanes, value, 0);
  }
  return registers;
}

/// Cooperative groups set up their barrier words bit by bit. Were the rest of a word data, every
/// branch on it would seem to be steered by the launch.
void clearReservedMemory(World& world) {
  for (const Placement& array : world.kernel.layout.placements(Space::Shared)) {
    if (!world.kernel.module.variables[array.variable].isReserved)
      continue;
    for (unsigned cta = 0; cta < world.ctas.size(); ++cta)
      for (auto word = array.begin; word < array.end; word += sizeof(std::uint32_t))
        world.shared.write(sync::inCta(cta, word), sizeof(std::uint32_t), {0});
  }
}

} // namespace

World::World(Session& owner, const Code& program, const RunPlan& runPlan)
    : session(owner), code(program), plan(runPlan), machine(configFor(owner, program)),
      environment(owner, plan.assignment), warps(machine.config.warps()),
      ctas(machine.config.ctas) {
  session.arena.reset();
  clearReservedMemory(*this);
  result.ctas = ctas.size();
  result.trace.emplace(session.graph.program());
  result.points.resize(code.commands.size());
  result.trips.resize(code.loops.size());
  exec::Registers constants;
  for (sync::WarpId id = 0; id < warps.size(); ++id) {
    Warp& warp = warps[id];
    warp.id = id;
    warp.cta = machine.config.ctaOf(id);
    warp.index = id % machine.config.warpsPerCta();
    warp.live = machine.threads.live(id);
    warp.strands.push_back({.lanes = warp.live});
    if (warp.index == 0)
      constants = constantsOf(*this, warp.cta);
    warp.registers = constants;
    if (!checks() && (session.tracedWarps.empty() || session.tracedWarps.contains(id)))
      warp.derivations.resize(code.slotCount);
    for (const Preset& preset : code.presets)
      if (preset.operand.kind == Operand::Kind::Special)
        presetSpecial(*this, warp, preset);
    if (checks() && kernel.uses(Op::Wgmma) && warp.cta == 0 &&
        warp.index % sync::warpsPerWarpgroup == 0)
      warp.wgmma.emplace(kernel, machine.log);
  }
}

void World::noteBlindSpot(InstructionId site, exec::GapCode code, std::string message) {
  if (!result.blindSpot)
    result.blindSpot = {site, code, std::move(message)};
}

} // namespace warplint::ptx
