#include "analyzer/explore/tape.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace warplint::explore {

Tape::Tape(const Terms& terms, std::span<const Literal> literals) {
  llvm::DenseMap<TermId, TermId> places{{noTerm, 0}};
  steps_.emplace_back();
  const auto place = [&](const auto& self, TermId id) -> TermId {
    if (const auto known = places.find(id); known != places.end())
      return known->second;
    Term step = terms[id];
    for (TermId& operand : step.operands)
      operand = self(self, operand);
    steps_.push_back(step);
    return places[id] = steps_.size() - 1;
  };
  for (const Literal& literal : literals)
    literals_.push_back({place(place, literal.term), literal.holds});
  for (const auto [index, step] : llvm::enumerate(steps_)) {
    results_.push_back(step.value);
    if (step.op != Operator::Constant)
      varying_.push_back(index);
    if (step.op == Operator::Input)
      inputs_.push_back(index);
  }
}

void Tape::partsOf(std::size_t literal, std::vector<InputId>& inputs,
                   std::vector<std::int64_t>& constants) const {
  llvm::SmallSetVector<TermId, 32> seen;
  seen.insert(literals_[literal].term);
  for (std::size_t next = 0; next < seen.size(); ++next) {
    const Term& step = steps_[seen[next]];
    if (step.op == Operator::Input && !llvm::is_contained(inputs, step.value))
      inputs.push_back(step.value);
    for (const TermId operand : step.operands) {
      if (operand == noTerm)
        continue;
      if (steps_[operand].op != Operator::Constant) {
        seen.insert(operand);
        continue;
      }
      const std::int64_t value = steps_[operand].value;
      const bool isShift = step.op == Operator::Shl || step.op == Operator::Shr;
      const NumberType type{NumberType::Kind::Signed, std::max<std::uint8_t>(step.type.bits, 8)};
      const std::int64_t constant = isShift ? std::int64_t{1} << (value & 31) : type.wrap(value);
      if (!llvm::is_contained(constants, constant))
        constants.push_back(constant);
    }
  }
}

void Tape::evaluate(const Values& values) {
  // A search changes one input at a time, and most steps do not depend on that one.
  Taint changed = 0;
  for (const std::uint32_t place : inputs_)
    if (const Term& step = steps_[place]; results_[place] != step.type.wrap(values[step.value]))
      changed |= step.taint;
  const bool isFirst = work_ == 0;
  work_ += varying_.size();
  for (const std::uint32_t place : varying_) {
    const Term& step = steps_[place];
    if (!isFirst && !(step.taint & changed))
      continue;
    const auto [a, b, c] = step.operands;
    results_[place] = step.op == Operator::Input
                          ? step.type.wrap(values[step.value])
                          : step.apply(results_[a], results_[b], results_[c]);
  }
}

std::size_t Tape::failures() const {
  std::size_t count = 0;
  for (std::size_t literal = 0; literal < literals_.size(); ++literal)
    count += !holds(literal);
  return count;
}

std::size_t Tape::overflows() const {
  constexpr NumberType word{.bits = 32};
  return llvm::count_if(varying_, [&](std::uint32_t place) {
    Term step = steps_[place];
    if (step.type.isReal() || step.type.bits != word.bits ||
        (step.op != Operator::Add && step.op != Operator::Mul && step.op != Operator::Shl))
      return false;
    step.type = {};
    const std::int64_t wide =
        step.apply(word.wrap(results_[step.operands[0]]), word.wrap(results_[step.operands[1]]), 0);
    return wide != word.wrap(wide);
  });
}

std::optional<double> Tape::differenceOf(std::size_t literal) const {
  const Term& step = steps_[literals_[literal].term];
  if (!step.compares())
    return std::nullopt;
  // A count that runs down past zero is near its end, whatever sign the test gives it.
  const NumberType type = step.op == Operator::Equal && !step.type.isReal()
                              ? NumberType{NumberType::Kind::Signed, step.type.bits}
                              : step.type;
  return type.toReal(results_[step.operands[0]]) - type.toReal(results_[step.operands[1]]);
}

} // namespace warplint::explore
