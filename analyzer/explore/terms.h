// Expressions over a kernel's inputs. A run is concrete, and records beside each value that inputs
// steer how it was computed. The search evaluates those on other inputs, which is thousands of
// times cheaper than another run.
#pragma once

#include "analyzer/exec/registers.h"

#include <llvm/ADT/DenseMap.h>

#include <deque>

namespace warplint::explore {

using exec::Assignment;
using exec::InputId;
using exec::Taint;

/// Operands have lower ids than their users, and equal terms have equal ids.
using TermId = std::uint32_t;
constexpr TermId noTerm = 0;

/// How an operator reads its operands and writes its result. A real is held as its IEEE bits.
struct NumberType {
  enum class Kind : std::uint8_t { Unsigned, Signed, Real };

  Kind kind = Kind::Signed;
  std::uint8_t bits = 64;

  bool isReal() const { return kind == Kind::Real; }
  bool isSigned() const { return kind == Kind::Signed; }
  /// The low bits of `value`, extended as the type says.
  std::int64_t wrap(std::uint64_t value) const {
    const unsigned spare = 64 - bits;
    return isSigned() ? static_cast<std::int64_t>(value << spare) >> spare
                      : static_cast<std::int64_t>(value << spare >> spare);
  }
  double toReal(std::int64_t value) const;
  std::int64_t fromReal(double real) const;
};
constexpr NumberType truthType{NumberType::Kind::Unsigned, 1};

enum class Operator : std::uint8_t {
  Constant,
  /// A constant for each lane.
  PerLane,
  Input,
  /// Inputs steer it in a way that was not recorded. Its operand is what it was in one run.
  Unknown,
  /// From `Term::source`. A real becomes an integer by truncation.
  Convert,
  Add,
  Sub,
  Mul,
  MulHigh,
  Div,
  Rem,
  Min,
  Max,
  And,
  Or,
  Xor,
  Shl,
  Shr,
  /// These two give 0 or 1, and their type is that of their operands.
  Less,
  Equal,
  /// The second operand if the first is odd, and else the third.
  Select,
};

struct Term {
  Operator op = Operator::Constant;
  NumberType type;
  NumberType source;
  bool variesByLane = false;
  /// No `Unknown` is part of it.
  bool isExact = true;
  std::uint16_t height = 0;
  std::array<TermId, 3> operands{};
  /// A constant, an input's id, or the place of the lanes' constants.
  std::int64_t value = 0;
  Taint taint = 0;

  bool compares() const { return op == Operator::Less || op == Operator::Equal; }
  /// Its value, given its operands'. Not for a leaf.
  std::int64_t apply(std::int64_t a, std::int64_t b, std::int64_t c) const;
};

/// A term that should be true, or false.
struct Literal {
  TermId term = noTerm;
  bool holds = true;

  Literal operator!() const { return {term, !holds}; }
  auto operator<=>(const Literal&) const = default;
};

/// All the terms of one kernel. Any maker gives `noTerm` if an operand is, or if the term would be
/// too large to be worth evaluating.
class Terms {
public:
  Terms() : terms_(1) {}

  const Term& operator[](TermId id) const { return terms_[id]; }
  std::optional<std::int64_t> constantOf(TermId id) const;

  TermId constant(std::int64_t value);
  /// Lanes outside `lanes` take the value of the first inside.
  TermId perLane(const exec::Lanes& values, sync::LaneMask lanes);
  TermId mask(sync::LaneMask lanes);
  TermId input(InputId input, NumberType type);
  TermId unknown(TermId seen, Taint taint);
  TermId convert(TermId operand, NumberType from, NumberType to);
  TermId make(Operator op, NumberType type, TermId a, TermId b, TermId c = noTerm);
  TermId negation(TermId truth) { return make(Operator::Xor, truthType, truth, constant(1)); }

  /// The term as one lane sees it.
  TermId inLane(TermId id, unsigned lane);
  /// Given a loop's test in two trips in a row: the test `trips` after the second, if each side of
  /// each comparison goes on changing as it did. `noTerm` if the two are not alike.
  TermId extrapolate(TermId first, TermId second, std::uint32_t trips);
  /// Adds the simplest literals that together say the same as `literal`.
  void split(Literal literal, std::vector<Literal>& parts) const;

private:
  using Key = std::pair<std::uint64_t, std::uint64_t>;

  TermId intern(const Term& term, Key key);
  TermId add(Term term);
  TermId simplified(const Term& term);

  std::vector<Term> terms_;
  llvm::DenseMap<Key, TermId> ids_;
  std::deque<exec::LaneArray> lanes_;
  llvm::DenseMap<std::pair<TermId, unsigned>, TermId> inLane_;
};

} // namespace warplint::explore
