#include "rewriter/ptx/values.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::rewriter::ptx {
namespace {

/// Bounds the walks back through definitions.
constexpr unsigned longestComputation = 12;

std::string typeName(const Type& type) {
  return type.kind == Type::Kind::Predicate ? "pred" : "b" + std::to_string(type.bits);
}

/// The operands that go into the result as they are, or with something added.
std::span<const Operand> termsOf(const Body& body, InstructionId id) {
  const auto sources = body.function.operandsOf(body[id]).subspan(1);
  if (body[id].op == Op::Mad)
    return sources.last(1);
  const bool onlyAdds = llvm::is_contained({Op::Mov, Op::Add, Op::Cvt, Op::Cvta}, body[id].op);
  return onlyAdds ? sources : std::span<const Operand>();
}

const Variable* findSharedBase(const Body& body, const Operand& operand,
                               std::set<RegisterId>& visited) {
  if (operand.kind == Operand::Kind::Variable) {
    const Variable& variable = body.module.variables[operand.id];
    return isShared(variable.space) ? &variable : nullptr;
  }
  if (operand.kind == Operand::Kind::Address)
    return findSharedBase(body, body.function.partsOf(operand).front(), visited);
  if (operand.kind != Operand::Kind::Register || visited.size() > 4 * longestComputation ||
      !visited.insert(operand.id).second)
    return nullptr;
  for (const InstructionId writer : body.definitions[operand.id])
    for (const Operand& term : termsOf(body, writer))
      if (const Variable* variable = findSharedBase(body, term, visited))
        return variable;
  return nullptr;
}

} // namespace

bool Scope::provide(const Operand& operand) {
  bool provided = true;
  point_.body->function.forRegistersIn(operand, [&](RegisterId id) { provided &= provide(id); });
  return provided;
}

bool Scope::provide(RegisterId id, unsigned depth) {
  const Body& body = *point_.body;
  const auto& writers = body.definitions[id];
  // A register with several writers is a variable, and holds its current value anywhere.
  if (writers.size() != 1 || point_.comesAfter(writers.front()) || copied_.contains(id))
    return true;
  const Instruction& writer = body[writers.front()];
  if (depth == longestComputation || !isComputation(writer.op) || writer.guard != noIndex ||
      body.operand(writers.front(), 0).kind != Operand::Kind::Register)
    return false;
  bool provided = true;
  body.function.forSourcesOf(
      writer, [&](RegisterId source) { provided = provided && provide(source, depth + 1); });
  copied_.insert(id);
  declare(typeName(body.function.registers[id].type), body.function.registers[id].name);
  computations_.emplace_back(body.source.slice(writer.range));
  return provided;
}

void Scope::declare(std::string_view type, std::string_view name) {
  declarations_.push_back(".reg ." + std::string(type) + " " + std::string(name) + ";");
}

std::vector<std::string> Scope::around(const std::vector<std::string>& lines) const {
  if (declarations_.empty())
    return lines;
  std::vector<std::string> all{"{"};
  for (const auto* part : {&declarations_, &computations_, &lines})
    llvm::append_range(all, *part);
  all.emplace_back("}");
  return all;
}

const Variable* sharedBaseOf(const Body& body, const Operand& operand) {
  std::set<RegisterId> visited;
  return findSharedBase(body, operand, visited);
}

} // namespace warplint::rewriter::ptx
