#include "rewriter/ptx/body.h"

#include "analyzer/ptx/parser.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace warplint::rewriter::ptx {

bool announcesBytes(const Instruction& instruction) {
  return instruction.op == Op::MbarrierExpect || instruction.opcode->has(Qualifier::ExpectTx);
}

Body::Body(const SourceText& source, const Module& module, const Function& function)
    : source(source), module(module), function(function), flow(function),
      definitions(function.registers.size()) {
  for (InstructionId id = 0; id < size(); ++id) {
    function.forResultsOf((*this)[id],
                          [&](RegisterId result) { definitions[result].push_back(id); });
    if ((*this)[id].op == Op::BarSync && (*this)[id].guard == noIndex)
      barriers.push_back(id);
  }
}

unsigned Body::loopDepthOf(BlockId id) const {
  return block(id).loop == noIndex ? 0 : flow.loops()[block(id).loop].depth + 1;
}

const Operand& Body::operand(InstructionId id, unsigned index) const {
  return function.operandsOf((*this)[id])[index];
}

ByteRange Body::operandRange(InstructionId id, unsigned index) const {
  const Instruction& instruction = (*this)[id];
  const llvm::StringRef text = source.slice(instruction.range);
  const std::string_view name = instruction.opcode->spelling;
  std::size_t begin = text.find(name) + name.size();
  std::size_t end = begin;
  for (int depth = 0; end + 1 < text.size(); ++end) {
    depth +=
        llvm::StringRef("[{(").contains(text[end]) - llvm::StringRef("]})").contains(text[end]);
    if (text[end] != ',' || depth != 0)
      continue;
    if (index-- == 0)
      break;
    begin = end + 1;
  }
  const llvm::StringRef found = text.slice(begin, end).trim();
  const std::size_t offset = found.data() - source.text().data();
  return {offset, offset + found.size()};
}

std::string Body::operandText(InstructionId id, unsigned index) const {
  return std::string(source.slice(operandRange(id, index)));
}

std::string Body::guardText(InstructionId id) const {
  const Instruction& instruction = (*this)[id];
  if (instruction.guard == noIndex)
    return "";
  return (instruction.guardNegated ? "@!" : "@") +
         std::string(function.registers[instruction.guard].name) + " ";
}

std::optional<std::int64_t> Body::constantOf(const Operand& operand) const {
  constexpr int longestChain = 8;
  const Operand* value = &operand;
  for (int moves = 0; moves < longestChain && value->kind == Operand::Kind::Register; ++moves) {
    const auto& writers = definitions[value->id];
    if (writers.size() != 1 || (*this)[writers.front()].op != Op::Mov)
      return std::nullopt;
    value = &this->operand(writers.front(), 1);
  }
  return value->kind == Operand::Kind::Immediate ? std::optional(value->value) : std::nullopt;
}

InsertionPoint InsertionPoint::before(const Body& body, InstructionId instruction) {
  return {&body, body.flow.blockOf(instruction), instruction};
}

InsertionPoint InsertionPoint::after(const Body& body, InstructionId instruction) {
  return {&body, body.flow.blockOf(instruction), instruction + 1};
}

bool InsertionPoint::comesAfter(InstructionId instruction) const {
  const BlockId other = body->flow.blockOf(instruction);
  return other == block ? instruction < index : body->flow.dominates(other, block);
}

Code::Code(const SourceText& source) : source_(source), module_(parse(source.text())) {
  for (const Function& function : module_.functions)
    if (function.isDefined())
      defined_.emplace(function.body.end, &function);
}

InsertionPoint Code::pointOf(const exec::Site& site) const {
  const Function& function = *defined_.upper_bound(site.range.begin)->second;
  // A kernel may end with no `ret`; its last instruction then stands for its exit.
  const auto instruction =
      llvm::partition_point(llvm::drop_end(function.instructions), [&](const Instruction& earlier) {
        return earlier.range.end <= site.range.begin;
      });
  return InsertionPoint::before(bodyOf(function), instruction - function.instructions.begin());
}

std::vector<InsertionPoint> Code::callsOf(const Body& callee) const {
  const auto namesCallee = [&](const Operand& operand) {
    return operand.kind == Operand::Kind::Function &&
           &module_.functions[operand.id] == &callee.function;
  };
  std::vector<InsertionPoint> calls;
  for (const Function& caller : module_.functions)
    for (const auto [id, instruction] : llvm::enumerate(caller.instructions))
      if (instruction.op == Op::Call && llvm::any_of(caller.operandsOf(instruction), namesCallee))
        calls.push_back(InsertionPoint::before(bodyOf(caller), id));
  return calls;
}

const Body& Code::bodyOf(const Function& function) const {
  return bodies_.try_emplace(&function, source_, module_, function).first->second;
}

} // namespace warplint::rewriter::ptx
