#include "rewriter/ptx/counts.h"

#include "rewriter/lines.h"
#include "rewriter/ranking.h"

namespace warplint::rewriter::ptx {
namespace {

bool isBlockBarrier(const Instruction& instruction) {
  return instruction.op == Op::BarSync || instruction.op == Op::BarArrive;
}

/// What the instruction's last operand counts; empty if it is no count.
std::string_view unitOf(const Instruction& instruction) {
  if (instruction.op == Op::MbarrierInit)
    return "arrival";
  if (announcesBytes(instruction))
    return "byte";
  return isBlockBarrier(instruction) && instruction.operandCount == 2 ? "thread" : "";
}

std::optional<std::int64_t> countOf(const Body& body, InstructionId id) {
  return body.constantOf(body.operand(id, body[id].operandCount - 1));
}

bool sharesCount(const Body& body, InstructionId one, InstructionId other) {
  if (unitOf(body[one]) != unitOf(body[other]) || countOf(body, one) != countOf(body, other))
    return false;
  return !isBlockBarrier(body[one]) ||
         body.constantOf(body.operand(one, 0)) == body.constantOf(body.operand(other, 0));
}

} // namespace

std::vector<Fix> proposeCounts(const Code& code, const Conflict& conflict) {
  const sync::Hazard& hazard = *conflict.hazard;
  const bool blamesInit = conflict.first && hazard.other->action == sync::Action::Init;
  const InsertionPoint wrong = code.pointOf(blamesInit ? *conflict.first : *conflict.second);
  const Body& body = *wrong.body;
  const std::string unit(unitOf(wrong.instruction()));
  if (hazard.fittingCount.value_or(0) == 0 || unit.empty() || !countOf(body, wrong.index))
    return {};

  const std::string count = std::to_string(*hazard.fittingCount);
  const auto change = [&](InstructionId id) {
    return replace(body.source, body.operandRange(id, body[id].operandCount - 1), count);
  };
  const std::string title = "Change the " + unit + " count to " + count;
  // The slots of a ring, and both sides of a named barrier, have the count in common.
  Fix everywhere{title, Safety::Unsafe};
  for (InstructionId id = 0; id < body.size(); ++id)
    if (sharesCount(body, wrong.index, id))
      everywhere.edits.push_back(change(id));
  return interleave({{{title, Safety::Unsafe, {change(wrong.index)}}}, {everywhere}});
}

} // namespace warplint::rewriter::ptx
