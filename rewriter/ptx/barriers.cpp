#include "rewriter/ptx/barriers.h"

#include "analyzer/sync/barriers.h"
#include "rewriter/ptx/insertion.h"
#include "rewriter/ptx/values.h"
#include "rewriter/ranking.h"

#include <llvm/ADT/STLExtras.h>

#include <bitset>

namespace warplint::rewriter::ptx {
namespace {

/// How many on each side of a point are looked at for one that suits it.
constexpr std::ptrdiff_t barriersToCopy = 32;

bool hasCount(const Instruction& barrier) {
  return barrier.operandCount == 2;
}

/// An existing barrier, spelled so that it can stand at `point`.
std::optional<Addition> copyOf(InstructionId barrier, const InsertionPoint& point) {
  const Body& body = *point.body;
  const Instruction& instruction = body[barrier];
  std::string text(
      body.source.slice({instruction.range.begin, body.operandRange(barrier, 0).begin}));
  Scope scope(point);
  for (unsigned index = 0; index < instruction.operandCount; ++index) {
    const Operand& operand = body.operand(barrier, index);
    const std::optional<std::int64_t> constant = body.constantOf(operand);
    if (!constant && !scope.provide(operand))
      return std::nullopt;
    text += index == 0 ? "" : ", ";
    text += constant ? std::to_string(*constant) : body.operandText(barrier, index);
  }
  return Addition{hasCount(instruction) ? "Insert the warp role's barrier" : "Insert a CTA barrier",
                  scope.around({text + ";"})};
}

/// The nearest barrier that the same threads reach, with a count or with none.
std::optional<Addition> neighbourOf(const Placer& placer, const InsertionPoint& point,
                                    bool counted) {
  const Body& body = *point.body;
  const Guards guards = placer.guardsOf(point);
  std::vector<InstructionId> barriers;
  const auto middle = std::ranges::lower_bound(body.barriers, point.index);
  for (const InstructionId id :
       std::span(middle - std::min(barriersToCopy, middle - body.barriers.begin()),
                 middle + std::min(barriersToCopy, body.barriers.end() - middle)))
    if (hasCount(body[id]) == counted &&
        std::ranges::includes(placer.guardsOf(InsertionPoint::before(body, id)), guards) &&
        (counted || body.constantOf(body.operand(id, 0)) == 0))
      barriers.push_back(id);
  sortByKey(barriers, [&](InstructionId id) {
    return std::pair(placer.guardsOf(InsertionPoint::before(body, id)).size(),
                     std::max(id, point.index) - std::min(id, point.index));
  });
  return barriers.empty() ? std::nullopt : copyOf(barriers.front(), point);
}

/// The barriers that may suit the threads that reach `point`, the likeliest first.
std::vector<Addition> blockBarriersAt(const Placer& placer, const InsertionPoint& point,
                                      const Conflict& conflict) {
  const Addition whole = neighbourOf(placer, point, /*counted=*/false)
                             .value_or(additionsFor(Remedy::BlockBarrier, conflict).front());
  const bool isGuarded = !placer.guardsOf(point).empty();
  std::vector<Addition> barriers;
  if (isGuarded || roleSizeOf(conflict))
    if (const auto own = neighbourOf(placer, point, /*counted=*/true))
      barriers.push_back(*own);
  if (const auto fresh = newRoleBarrier(placer.code(), conflict))
    barriers.push_back(*fresh);
  barriers.insert(isGuarded ? barriers.end() : barriers.begin(), whole);
  return barriers;
}

/// A compiler may merge the guards of two loops, so that some threads skip every point between
/// them. Those threads then run a barrier of their own, in the form that need not be aligned.
std::optional<Fix> onBothArms(const Placer& placer, const InsertionPoint& point) {
  const Body& body = *point.body;
  const Guards guards = placer.guardsOf(point);
  if (guards.size() != 1 || body.block(guards.front()).dominator == noIndex)
    return std::nullopt;
  const Block& fork = body.block(body.block(guards.front()).dominator);
  const Instruction& branch = body[fork.end - 1];
  if (branch.op != Op::Bra || branch.guard == noIndex ||
      fork.loop != body.block(point.block).loop ||
      !body.flow.postDominates(point.block, guards.front()))
    return std::nullopt;
  const bool skipsIfTaken = fork.successors.front() != guards.front();
  const std::string skippers = (skipsIfTaken == branch.guardNegated ? "@!" : "@") +
                               std::string(body.function.registers[branch.guard].name);
  return Fix{
      "Insert a CTA barrier on both arms of the branch",
      Safety::Safe,
      {insertAt(InsertionPoint::before(body, fork.end - 1), {{skippers + " barrier.sync 0;"}}),
       insertAt(point, {{"barrier.sync 0;"}})}};
}

std::vector<Fix> blockBarriers(const Placer& placer, const std::vector<InsertionPoint>& points,
                               const Conflict& conflict) {
  std::vector<Fix> fixes;
  for (const InsertionPoint& point : points) {
    const std::vector<Addition> barriers = blockBarriersAt(placer, point, conflict);
    if (fixes.empty())
      for (const Addition& barrier : barriers)
        fixes.push_back({barrier.title});
    for (const auto [choice, fix] : llvm::enumerate(fixes))
      fix.edits.push_back(
          insertAt(point, barriers[std::min(choice, barriers.size() - 1)].instructions));
  }
  if (const std::optional<Fix> split = onBothArms(placer, points.front());
      split && points.size() == 1)
    fixes.push_back(*split);
  return fixes;
}

/// The cluster barrier is not aligned, so warps may come to it at different exits.
std::vector<InsertionPoint> beforeEveryExit(const Body& kernel) {
  std::vector<InsertionPoint> exits;
  for (InstructionId id = 0; id < kernel.size(); ++id)
    if ((kernel[id].op == Op::Ret || kernel[id].op == Op::Exit) && kernel[id].guard == noIndex)
      exits.push_back(InsertionPoint::before(kernel, id));
  return exits;
}

std::vector<std::vector<InsertionPoint>>
plansFor(const Placer& placer, std::span<const Conflict> conflicts, Remedy remedy) {
  const Conflict& conflict = conflicts.front();
  // One lane or warp speaks for the others at a release, so they must meet before it.
  if (speaksForOthers(conflict))
    return placer.plans(conflicts, remedy,
                        {{Deadline::FirstRelease, Lean::Late, /*converged=*/true},
                         {Deadline::SecondParty, Lean::Late, /*converged=*/true},
                         {Deadline::FirstRelease, Lean::Early, /*converged=*/true, false}});
  const bool isAsynchronous = conflict.first && conflict.hazard->other->unit != sync::Unit::Thread;
  const Style best{.lean = isAsynchronous ? Lean::Late : Lean::EndOfBody, .converged = true};
  const Style last{.lean = Lean::Late, .converged = true, .thrifty = false};
  const Style first{.lean = Lean::Early, .converged = true, .thrifty = false};
  std::vector<std::vector<InsertionPoint>> plans =
      placer.plans(conflicts, remedy, {best, last, first});
  if (conflict.hazard->at.action == sync::Action::Exit)
    plans.push_back(beforeEveryExit(*placer.code().pointOf(*conflict.second).body));
  return plans;
}

/// One role may have lost its half of a barrier that the other still runs.
std::vector<Fix> missingHalves(const Code& code, const Conflict& conflict) {
  const InsertionPoint first = code.pointOf(*conflict.first);
  const InsertionPoint second = code.pointOf(*conflict.second);
  std::vector<Fix> beforeSecond;
  for (const Addition& barrier : partnerBarriers(first, Direction::Forward))
    beforeSecond.push_back(addAt({{second}}, barrier));
  std::vector<Fix> afterFirst;
  for (const Addition& barrier : partnerBarriers(second, Direction::Backward))
    afterFirst.push_back(addAt({{InsertionPoint::after(*first.body, first.index)}}, barrier));
  return interleave({beforeSecond, afterFirst});
}

} // namespace

std::vector<Fix> proposeBarriers(const Placer& placer, std::span<const Conflict> conflicts,
                                 Remedy remedy) {
  std::vector<std::vector<Fix>> byPlan;
  for (const std::vector<InsertionPoint>& points : plansFor(placer, conflicts, remedy))
    byPlan.push_back(remedy == Remedy::BlockBarrier
                         ? blockBarriers(placer, points, conflicts.front())
                         : std::vector{addAt(points, additionsFor(remedy, conflicts.front())[0])});
  if (remedy == Remedy::BlockBarrier && spansRoles(conflicts.front()))
    byPlan.push_back(missingHalves(placer.code(), conflicts.front()));
  return interleave(std::move(byPlan));
}

std::vector<Addition> partnerBarriers(const InsertionPoint& party, Direction direction) {
  constexpr std::size_t barriersToTry = 2;
  const Body& body = *party.body;
  const auto hasConstantOperands = [&](InstructionId id) {
    return (body[id].op == Op::BarSync || body[id].op == Op::BarArrive) &&
           llvm::all_of(body.function.operandsOf(body[id]),
                        [&](const Operand& operand) { return body.constantOf(operand); });
  };
  std::vector<Addition> barriers;
  for (const InstructionId id : nearest(party, direction, hasConstantOperands)) {
    // Roles come to the barrier by different instructions, which the aligned form forbids.
    std::string text = "barrier.sync " + std::to_string(*body.constantOf(body.operand(id, 0)));
    if (hasCount(body[id]))
      text += ", " + std::to_string(*body.constantOf(body.operand(id, 1)));
    const Addition barrier{"Meet the other role at `" + text + "`", {text + ";"}};
    if (barriers.size() < barriersToTry &&
        std::ranges::count(barriers, barrier.title, &Addition::title) == 0)
      barriers.push_back(barrier);
  }
  return barriers;
}

std::optional<Addition> newRoleBarrier(const Code& code, const Conflict& conflict) {
  const std::optional<unsigned> threads = roleSizeOf(conflict);
  if (!threads)
    return std::nullopt;
  const Body& body = *code.pointOf(*conflict.second).body;
  std::bitset<sync::barriersPerCta> used = 1;
  bool computesIds = false;
  for (InstructionId id = 0; id < body.size(); ++id) {
    if (!llvm::is_contained({Op::BarSync, Op::BarArrive, Op::BarRed}, body[id].op))
      continue;
    const std::optional<std::int64_t> barrier =
        body.constantOf(body.operand(id, body[id].hasResult));
    computesIds |= !barrier;
    used.set(static_cast<std::uint64_t>(barrier.value_or(0)) % sync::barriersPerCta);
  }
  // Computed ids count up from a small base, so the highest is the least likely to be taken.
  for (unsigned step = 1; step < sync::barriersPerCta; ++step)
    if (const unsigned id = computesIds ? sync::barriersPerCta - step : step; !used[id])
      return roleBarrier(id, *threads);
  return std::nullopt;
}

} // namespace warplint::rewriter::ptx
