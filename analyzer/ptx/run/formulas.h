// Writes an instruction's results as terms over its operands.
#pragma once

#include "analyzer/ptx/run/step.h"

namespace warplint::ptx {

/// A term, and its value in the step's first lane.
struct Formula {
  explore::TermId term = explore::noTerm;
  std::int64_t value = 0;
  /// The bits of the result that count.
  std::uint8_t bits = 64;

  bool gives(std::uint64_t result) const { return ((result ^ value) << (64 - bits)) == 0; }
};

/// One for each part of the result; none for an instruction that has no formula.
using Formulas = llvm::SmallVector<Formula, 2>;

/// Call it before the instruction overwrites an operand.
Formulas formulasOf(const Step& step);

explore::NumberType numberTypeOf(Type type);

} // namespace warplint::ptx
