#include "analyzer/mlir/interpreter/graph.h"

#include "analyzer/mlir/model/types.h"

namespace warplint::ir {
namespace {

using explore::noPoint;
using explore::Point;
using explore::PointId;
using Kind = Instruction::Kind;

/// A first, a middle and a last one.
constexpr unsigned outerTrips = 3;
/// A ring whose slots are buffers of their own shows no size, and has no more than this.
constexpr std::int64_t leastSlots = 4;
/// More would be a table, and no ring.
constexpr std::int64_t mostSlots = 16;

/// The slots of the kernel's largest ring of buffers.
unsigned ringSlots(const Semantics& semantics) {
  std::int64_t slots = leastSlots;
  for (mlir::Operation* op : semantics.flow.operations()) {
    const OpKind kind = semantics.flow.kindOf(op);
    if (kind != OpKind::ViewIndex && kind != OpKind::ViewSubview)
      continue;
    if (const auto ring = memDescOf(op->getOperand(0).getType()); ring && !ring->shape.empty())
      slots = std::max(slots, std::min(ring->shape.front(), mostSlots));
  }
  return slots;
}

/// A loop with no events in any loop inside it should go round its ring more than twice.
std::vector<explore::Loop> loopsOf(const Program& program, unsigned slots) {
  std::vector<explore::Loop> loops;
  loops.reserve(program.loops.size());
  for (const Loop& loop : program.loops)
    loops.push_back({.parent = loop.parent, .testsFirst = true});
  for (const Instruction& instruction : program.instructions)
    if (instruction.isEvent() && instruction.loop != noLoop)
      loops[instruction.loop].wantedTrips = 2 * slots + 1;
  for (const explore::Loop& loop : llvm::reverse(loops))
    if (loop.wantedTrips && loop.parent != noLoop)
      loops[loop.parent].wantedTrips = outerTrips;
  return loops;
}

PointId joinOf(const Program& program, const Semantics& semantics, const Instruction& branch) {
  if (semantics.flow.kindOf(semantics.flow.operations()[branch.site]) == OpKind::CondBranch)
    return noPoint;
  const Instruction& before = program.instructions[branch.target - 1];
  const bool hasElse =
      before.kind == Kind::Jump && before.site == branch.site && before.target >= branch.target;
  return hasElse ? before.target : branch.target;
}

} // namespace

explore::Program graphOf(const Program& program, const Semantics& semantics) {
  std::vector<Point> points(program.instructions.size());
  for (const auto [pc, instruction] : llvm::enumerate(program.instructions)) {
    const auto next = static_cast<PointId>(pc + 1);
    Point point{.site = instruction.site, .loop = instruction.loop, .next = {next, noPoint}};
    if (instruction.isEvent()) {
      const OpKind kind = semantics.flow.kindOf(semantics.flow.operations()[instruction.site]);
      point.kind = kind == OpKind::LocalLoad ? Point::Kind::Access : Point::Kind::Synchronisation;
    } else if (instruction.branches()) {
      point.kind = Point::Kind::Branch;
      point.next = {instruction.target, next};
      point.join = joinOf(program, semantics, instruction);
    } else if (instruction.kind == Kind::Jump || instruction.kind == Kind::Exit) {
      point.next[0] = instruction.kind == Kind::Jump ? instruction.target : noPoint;
    }
    for (const Pc worker : instruction.workers) {
      points.push_back(
          {.site = instruction.site, .loop = instruction.loop, .next = {worker, point.next[1]}});
      point.next[1] = points.size() - 1;
    }
    points[pc] = point;
  }
  return {std::move(points), loopsOf(program, ringSlots(semantics))};
}

} // namespace warplint::ir
