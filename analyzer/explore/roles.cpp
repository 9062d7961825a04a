#include "analyzer/explore/roles.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <cmath>
#include <numeric>
#include <set>

namespace warplint::explore {
namespace {

/// Shared memory holds no more elements. A larger divisor takes a sign or a field, and no tile.
constexpr double largestTile = 1 << 16;

std::int64_t commonTile(std::int64_t a, std::int64_t b) {
  const std::int64_t both = std::lcm(a, b);
  return static_cast<double>(both) <= largestTile ? both : std::max(a, b);
}

} // namespace

template <typename Visit> void Roles::forAddends(TermId term, double divisor, Visit visit) const {
  std::set<std::pair<TermId, double>> seen;
  for (std::vector<std::pair<TermId, double>> work{{term, divisor}}; !work.empty();) {
    const auto [id, by] = work.back();
    work.pop_back();
    const Term& at = terms_[id];
    if (!at.taint || at.type.isReal() || by > largestTile || !seen.insert({id, by}).second)
      continue;
    const auto [a, b, c] = at.operands;
    const auto known = terms_.constantOf(b);
    const double factor = known ? std::abs(at.type.toReal(*known)) : 1;
    switch (at.op) {
    case Operator::Input: visit(static_cast<InputId>(at.value), by); break;
    case Operator::Div: work.emplace_back(a, by * std::max(factor, 1.0)); break;
    case Operator::Shr: work.emplace_back(a, known ? by * std::exp2(factor) : by); break;
    case Operator::Shl: work.emplace_back(a, known ? by / std::exp2(factor) : by); break;
    case Operator::MulHigh:
      if (known && factor > 0)
        work.emplace_back(a, by * std::exp2(at.type.bits) / factor);
      break;
    case Operator::Mul:
      work.emplace_back(a, known ? by / std::max(factor, 1.0) : 1);
      work.emplace_back(b, 1);
      break;
    case Operator::And:
      // To clear the low bits keeps a size a size, whatever high ones the compiler knows to be
      // clear already. Any other mask takes a remainder or a flag.
      if (known && (NumberType{.bits = at.type.bits}.wrap(*known) < 0 ||
                    (llvm::isShiftedMask_64(*known) && factor > largestTile && *known % 2 == 0 &&
                     std::popcount(static_cast<std::uint64_t>(*known)) > at.type.bits / 2)))
        work.emplace_back(a, by);
      break;
    case Operator::Select: work.insert(work.end(), {{b, by}, {c, by}}); break;
    case Operator::Xor:
      // `n - 1 - x` is compiled to `n + ~x`.
      if (known && NumberType{.bits = at.type.bits}.wrap(*known) == -1)
        work.emplace_back(a, by);
      break;
    case Operator::Or:
      // And `128 * block + thread` to `128 * block | thread`.
      if (known || !terms_[b].taint)
        work.emplace_back(a, by);
      break;
    case Operator::Rem:
    case Operator::Unknown: break;
    default: work.insert(work.end(), {{a, by}, {b, by}});
    }
  }
}

void Roles::learnComparison(TermId comparison) {
  const Term term = terms_[comparison];
  std::vector<InputId> addends;
  forAddends(comparison, 1, [&](InputId input, double divisor) {
    addends.push_back(input);
    // A multiplier that stands for a division is a little off.
    const double whole = std::round(divisor);
    Role& role = roles_[input];
    if (whole >= 1 && std::abs(divisor - whole) < 1 / largestTile * whole)
      role.divisor = commonTile(role.divisor, static_cast<std::int64_t>(whole));
    role.boundsThreads |= term.op == Operator::Less && term.variesByLane;
  });
  const auto markStarts = [&](TermId start, TermId end) {
    const std::vector<InputId> ends = inputs_.freeIn(terms_[end].taint & ~terms_[start].taint);
    if (ends.empty())
      return;
    forAddends(start, 1, [&](InputId input, double) {
      if (!inputs_[input].isLoaded)
        return;
      roles_[input].isStart = true;
      if (ends.size() == 1 && inputs_[ends[0]].isLoaded && !roleOf(ends[0]).end)
        roles_[input].end = ends[0];
    });
  };
  markStarts(term.operands[0], term.operands[1]);
  for (const TermId side : {term.operands[0], term.operands[1]})
    if (terms_[side].op == Operator::Sub)
      markStarts(terms_[side].operands[1], terms_[side].operands[0]);
  const auto is = [&](exec::Input::Kind kind) {
    return llvm::any_of(addends, [&](InputId input) { return inputs_[input].kind == kind; });
  };
  if (is(exec::Input::Kind::Block) && is(exec::Input::Kind::Size))
    for (const InputId input : addends)
      roles_[input].boundsGrid = true;
}

void Roles::learnSplitters(TermId comparison) {
  for (std::vector<TermId> work{comparison}; !work.empty();) {
    const TermId id = work.back();
    work.pop_back();
    const Term& term = terms_[id];
    if (!term.taint || term.op == Operator::Input || !seenParts_.insert(id).second)
      continue;
    if (term.op == Operator::Div || term.op == Operator::Shr)
      splitters_ |= terms_[term.operands[1]].taint;
    llvm::append_range(work, term.operands);
  }
}

void Roles::learnStride(TermId first, TermId second, const Values& values) {
  std::vector<Literal> before;
  std::vector<Literal> after;
  for (const bool holds : {false, true}) {
    terms_.split({first, holds}, before);
    terms_.split({second, holds}, after);
  }
  for (const auto [earlier, later] : llvm::zip(before, after)) {
    if (!terms_[later.term].compares() || !seenPairs_.insert({earlier.term, later.term}).second)
      continue;
    Tape tape(terms_, std::array{earlier, later});
    tape.evaluate(values);
    const double step =
        std::abs(tape.differenceOf(1).value_or(0) - tape.differenceOf(0).value_or(0));
    if (step < 1 || step > largestTile)
      continue;
    std::set<InputId> inEarlier;
    forAddends(earlier.term, 1, [&](InputId input, double) { inEarlier.insert(input); });
    forAddends(later.term, step, [&](InputId input, double stride) {
      if (inEarlier.contains(input))
        roles_[input].stride =
            std::gcd(roles_[input].stride, std::max<std::int64_t>(std::llround(stride), 1));
    });
  }
}

void Roles::learn(const Trace& trace, const Values& values) {
  llvm::DenseMap<std::pair<EntryId, PointId>, const Decision*> firstTrips;
  for (const Decision& decision : trace.decisions()) {
    // Later trips ask the same of other constants.
    if (decision.trip > 1)
      continue;
    if (seen_.insert(decision.condition).second) {
      learnSplitters(decision.condition);
      for (std::vector<TermId> work{decision.condition}; !work.empty();) {
        const TermId id = work.back();
        work.pop_back();
        const Term term = terms_[id];
        if (term.compares())
          learnComparison(id);
        else if (term.type.bits == 1 && term.taint)
          work.insert(work.end(), {term.operands[0], term.operands[1]});
      }
    }
    if (!program_.wayThatStays(decision.branch))
      continue;
    const Decision*& first = firstTrips[{decision.entry, decision.branch}];
    if (decision.trip == 0) {
      first = &decision;
    } else if (first) {
      const unsigned lane = sync::firstLane(decision.lanes[0] | decision.lanes[1]);
      learnStride(terms_.inLane(first->condition, lane), terms_.inLane(decision.condition, lane),
                  values);
    }
  }
}

bool Roles::isSize(InputId input) const {
  const Role role = roleOf(input);
  return inputs_[input].kind == exec::Input::Kind::Size && input > exec::dataSpread &&
         (role.stride || role.divisor > 1 || role.boundsThreads || role.boundsGrid);
}

std::int64_t Roles::tileOf(InputId input) const {
  if (!isSize(input))
    return 1;
  const Role role = roleOf(input);
  return commonTile(commonTile(role.divisor, std::max<std::int64_t>(role.stride, 1)),
                    role.boundsThreads ? sync::warpSize : 1);
}

Oddity Roles::oddityOf(InputId input, std::int64_t value) const {
  if (inputs_[input].kind == exec::Input::Kind::Block)
    return value && boundsGrid(input) ? Oddity::LaterBlock : Oddity::None;
  if (!isSize(input))
    return Oddity::None;
  if (value >= 0 && roleOf(input).isStart)
    return Oddity::None;
  if (value <= 0)
    return value ? Oddity::Negative : Oddity::Empty;
  const std::int64_t tile = tileOf(input);
  return value < tile ? Oddity::BelowOneTile : value % tile ? Oddity::Ragged : Oddity::None;
}

std::int64_t Roles::rounded(InputId input, std::int64_t value) const {
  switch (oddityOf(input, value)) {
  case Oddity::None: return value;
  case Oddity::LaterBlock: return 0;
  default:
    return static_cast<std::int64_t>(
        llvm::alignTo(std::max<std::int64_t>(value, 1), tileOf(input)));
  }
}

} // namespace warplint::explore
