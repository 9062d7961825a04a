#include "analyzer/explore/terms.h"

#include "analyzer/exec/value_memory.h"

#include <algorithm>
#include <cmath>

namespace warplint::explore {
namespace {

/// A term is walked by recursion, and one this high is the counter of a loop that has long since
/// shown all that it does.
constexpr unsigned greatestHeight = 400;
/// About 100 MB with their index.
constexpr std::size_t mostTerms = 1'000'000;

std::uint64_t codeOf(NumberType type) {
  return static_cast<std::uint64_t>(type.kind) << 7 | type.bits;
}

std::uint64_t headOf(const Term& term) {
  return static_cast<std::uint64_t>(term.op) << 20 | codeOf(term.type) << 10 | codeOf(term.source);
}

std::int64_t applyToReals(const Term& term, double a, double b) {
  switch (term.op) {
  case Operator::Add: return term.type.fromReal(a + b);
  case Operator::Sub: return term.type.fromReal(a - b);
  case Operator::Mul: return term.type.fromReal(a * b);
  case Operator::Div: return term.type.fromReal(a / b);
  case Operator::Min: return term.type.fromReal(std::fmin(a, b));
  case Operator::Max: return term.type.fromReal(std::fmax(a, b));
  case Operator::Less: return a < b;
  default: return a == b;
  }
}

std::uint64_t quotient(NumberType type, std::int64_t a, std::int64_t b) {
  if (b == 0)
    return 0;
  if (!type.isSigned())
    return static_cast<std::uint64_t>(a) / static_cast<std::uint64_t>(b);
  return b == -1 ? -static_cast<std::uint64_t>(a) : a / b;
}

std::uint64_t highProduct(NumberType type, std::int64_t a, std::int64_t b) {
  if (type.isSigned())
    return static_cast<__int128>(a) * b >> type.bits;
  return static_cast<unsigned __int128>(static_cast<std::uint64_t>(a)) *
             static_cast<std::uint64_t>(b) >>
         type.bits;
}

} // namespace

double NumberType::toReal(std::int64_t value) const {
  if (!isReal())
    return isSigned() ? static_cast<double>(wrap(value))
                      : static_cast<double>(static_cast<std::uint64_t>(wrap(value)));
  return bits == 64 ? std::bit_cast<double>(value)
                    : std::bit_cast<float>(static_cast<std::uint32_t>(value));
}

std::int64_t NumberType::fromReal(double real) const {
  if (isReal())
    return bits == 64 ? std::bit_cast<std::int64_t>(real)
                      : std::bit_cast<std::uint32_t>(static_cast<float>(real));
  const double limit = std::ldexp(1, std::min<int>(bits - isSigned(), 62));
  const double whole = std::clamp(real, isSigned() ? -limit : 0, limit - 1);
  return std::isnan(real) ? 0 : static_cast<std::int64_t>(whole);
}

std::int64_t Term::apply(std::int64_t a, std::int64_t b, std::int64_t c) const {
  if (op == Operator::Unknown)
    return a;
  if (op == Operator::Select)
    return a & 1 ? b : c;
  if (op == Operator::Convert)
    return source.isReal() || type.isReal() ? type.fromReal(source.toReal(a))
                                            : type.wrap(source.wrap(a));
  if (type.isReal())
    return applyToReals(*this, type.toReal(a), type.toReal(b));
  const std::uint32_t count = b;
  a = type.wrap(a);
  b = type.wrap(b);
  const std::uint64_t x = a;
  const std::uint64_t y = b;
  const bool isLess = type.isSigned() ? a < b : x < y;
  switch (op) {
  case Operator::Add: return type.wrap(x + y);
  case Operator::Sub: return type.wrap(x - y);
  case Operator::Mul: return type.wrap(x * y);
  case Operator::MulHigh: return type.wrap(highProduct(type, a, b));
  case Operator::Div: return type.wrap(quotient(type, a, b));
  case Operator::Rem: return type.wrap(x - quotient(type, a, b) * y);
  case Operator::Min: return isLess ? a : b;
  case Operator::Max: return isLess ? b : a;
  case Operator::And: return a & b;
  case Operator::Or: return a | b;
  case Operator::Xor: return a ^ b;
  case Operator::Shl: return count < 64 ? type.wrap(x << count) : 0;
  case Operator::Shr:
    return type.isSigned() ? a >> std::min(count, 63U) : count < 64 ? type.wrap(x >> count) : 0;
  case Operator::Less: return isLess;
  default: return a == b;
  }
}

std::optional<std::int64_t> Terms::constantOf(TermId id) const {
  if (id == noTerm || terms_[id].op != Operator::Constant)
    return std::nullopt;
  return terms_[id].value;
}

TermId Terms::intern(const Term& term, Key key) {
  if (terms_.size() >= mostTerms)
    return ids_.lookup(key);
  const auto [entry, isNew] = ids_.try_emplace(key, terms_.size());
  if (isNew)
    terms_.push_back(term);
  return entry->second;
}

TermId Terms::constant(std::int64_t value) {
  return intern({.value = value}, {0, value});
}

TermId Terms::perLane(const exec::Lanes& values, sync::LaneMask lanes) {
  const std::uint64_t first = values[sync::firstLane(lanes)];
  if (values.isUniform())
    return constant(static_cast<std::int64_t>(first));
  exec::LaneArray all;
  std::uint64_t hash = 0;
  for (unsigned lane = 0; lane < sync::warpSize; ++lane) {
    all[lane] = lanes & sync::laneBit(lane) ? values[lane] : first;
    hash += exec::scramble(all[lane] + (std::uint64_t{lane} << 58));
  }
  if (exec::areEqual(all, sync::allLanes))
    return constant(static_cast<std::int64_t>(first));
  const Term term{.op = Operator::PerLane,
                  .variesByLane = true,
                  .value = static_cast<std::int64_t>(lanes_.size())};
  const std::size_t known = terms_.size();
  const TermId id = intern(term, {headOf(term) << 32, hash});
  if (terms_.size() > known)
    lanes_.push_back(all);
  return id;
}

TermId Terms::mask(sync::LaneMask lanes) {
  exec::LaneArray truths{};
  for (const unsigned lane : sync::LanesOf(lanes))
    truths[lane] = 1;
  return perLane({truths.data(), false, 0}, sync::allLanes);
}

TermId Terms::input(InputId input, NumberType type) {
  const Term term{
      .op = Operator::Input, .type = type, .value = input, .taint = exec::taintOf(input)};
  return intern(term, {headOf(term) << 32, input});
}

TermId Terms::unknown(TermId seen, Taint taint) {
  if (seen == noTerm)
    return noTerm;
  const Term term{.op = Operator::Unknown,
                  .variesByLane = terms_[seen].variesByLane,
                  .isExact = false,
                  .operands = {seen},
                  .taint = taint};
  return intern(term, {headOf(term) << 32 | seen, taint});
}

TermId Terms::convert(TermId operand, NumberType from, NumberType to) {
  if (operand == noTerm)
    return noTerm;
  return add({.op = Operator::Convert, .type = to, .source = from, .operands = {operand}});
}

TermId Terms::make(Operator op, NumberType type, TermId a, TermId b, TermId c) {
  if (a == noTerm || b == noTerm || (op == Operator::Select && c == noTerm))
    return noTerm;
  return add({.op = op, .type = type, .operands = {a, b, c}});
}

/// `noTerm` if there is nothing simpler.
TermId Terms::simplified(const Term& term) {
  const auto [a, b, c] = term.operands;
  const auto first = constantOf(a);
  const auto second = constantOf(b);
  if (term.op == Operator::Select)
    return first ? (*first & 1 ? b : c) : b == c ? b : noTerm;
  if (first && (second || b == noTerm))
    return constant(term.apply(*first, second.value_or(0), 0));
  if (term.type.isReal() || (!first && !second))
    return noTerm;
  const TermId other = first ? b : a;
  const std::int64_t known = term.type.wrap(first ? *first : *second);
  if (known == 0 && (term.op == Operator::And || term.op == Operator::Mul))
    return constant(0);
  if (term.type.bits == 1 && (term.op == Operator::And || term.op == Operator::Or))
    return known && term.op == Operator::Or ? constant(1) : other;
  // A counter stays one addition away from where it started.
  const Term inner = terms_[other];
  const auto step = constantOf(inner.operands[1]);
  if ((term.op == Operator::Add || term.op == Operator::Or) && inner.op == term.op && step &&
      !inner.type.isReal() && inner.type.bits == term.type.bits)
    return make(term.op, term.type, inner.operands[0], constant(term.apply(known, *step, 0)));
  return noTerm;
}

TermId Terms::add(Term term) {
  if (const TermId simpler = simplified(term))
    return simpler;
  for (const TermId id : term.operands) {
    const Term& operand = terms_[id];
    term.variesByLane |= operand.variesByLane;
    term.isExact &= operand.isExact;
    term.height = std::max<unsigned>(term.height, operand.height + 1);
    term.taint |= operand.taint;
  }
  if (term.height > greatestHeight)
    return noTerm;
  const auto [a, b, c] = term.operands;
  return intern(term, {headOf(term) << 32 | a, std::uint64_t{b} << 32 | c});
}

TermId Terms::inLane(TermId id, unsigned lane) {
  if (!terms_[id].variesByLane)
    return id;
  const Term term = terms_[id];
  if (term.op == Operator::PerLane)
    return constant(static_cast<std::int64_t>(lanes_[term.value][lane]));
  if (const auto known = inLane_.find({id, lane}); known != inLane_.end())
    return known->second;
  const TermId a = inLane(term.operands[0], lane);
  const TermId b = inLane(term.operands[1], lane);
  const TermId c = inLane(term.operands[2], lane);
  const TermId result = term.op == Operator::Unknown   ? unknown(a, term.taint)
                        : term.op == Operator::Convert ? convert(a, term.source, term.type)
                                                       : make(term.op, term.type, a, b, c);
  return inLane_[{id, lane}] = result;
}

TermId Terms::extrapolate(TermId first, TermId second, std::uint32_t trips) {
  const Term before = terms_[first];
  const Term after = terms_[second];
  if (first == second)
    return second;
  const bool isLogic =
      after.type.bits == 1 && after.op >= Operator::And && after.op <= Operator::Xor;
  if (before.op != after.op || after.type.isReal() || !(isLogic || after.compares()))
    return noTerm;
  const auto carryOn = [&](unsigned side) {
    const TermId from = before.operands[side];
    const TermId to = after.operands[side];
    if (isLogic || from == to)
      return extrapolate(from, to, trips);
    const TermId step = make(Operator::Sub, after.type, to, from);
    return make(Operator::Add, after.type, to,
                make(Operator::Mul, after.type, step, constant(trips)));
  };
  const TermId left = carryOn(0);
  return make(after.op, after.type, left, carryOn(1));
}

void Terms::split(Literal literal, std::vector<Literal>& parts) const {
  const Term& term = terms_[literal.term];
  const auto [a, b, c] = term.operands;
  const bool isLogic = term.type.bits == 1;
  if (isLogic && term.op == Operator::Xor && constantOf(b))
    return split({a, literal.holds != (*constantOf(b) & 1)}, parts);
  if (isLogic && term.op == (literal.holds ? Operator::And : Operator::Or)) {
    split({a, literal.holds}, parts);
    return split({b, literal.holds}, parts);
  }
  parts.push_back(literal);
}

} // namespace warplint::explore
