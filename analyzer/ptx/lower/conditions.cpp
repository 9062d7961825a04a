#include "analyzer/ptx/lower/conditions.h"

namespace warplint::ptx {
namespace {

constexpr unsigned deepestCondition = 6;

void addClauses(const Kernel& kernel, const Operand& predicate, bool wanted, unsigned depth,
                Condition& condition) {
  if (predicate.kind != Operand::Kind::Register)
    return;
  const auto definitions = kernel.facts.definitionsOf(predicate.id);
  if (definitions.size() != 1 || depth == deepestCondition) {
    condition.isOpen = true;
    return;
  }
  wanted ^= predicate.negated;
  const Op op = kernel.at(definitions[0]).op;
  const std::span<const Operand> operands = kernel.operandsAt(definitions[0]);
  const bool inverts = op == Op::Not || (op == Op::Xor && operands[2].value != 0);
  if (op == Op::Setp && operands.size() == 3 && operands[0].kind == Operand::Kind::Register) {
    condition.clauses.push_back({definitions[0], wanted});
  } else if (op == Op::And || op == Op::Or || op == Op::Mov || inverts) {
    for (const Operand& operand : operands.subspan(1))
      addClauses(kernel, operand, wanted != inverts, depth + 1, condition);
  } else {
    condition.isOpen = true;
  }
}

} // namespace

Condition conditionOf(const Kernel& kernel, RegisterId predicate) {
  Condition condition;
  addClauses(kernel, {.kind = Operand::Kind::Register, .id = predicate}, true, 0, condition);
  return condition;
}

} // namespace warplint::ptx
