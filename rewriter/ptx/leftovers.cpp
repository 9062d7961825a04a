#include "rewriter/ptx/leftovers.h"

#include "rewriter/ptx/values.h"
#include "rewriter/ranking.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::rewriter::ptx {
namespace {

constexpr std::size_t registersToTry = 3;

std::vector<RegisterId> firstFew(std::vector<RegisterId> registers) {
  registers.resize(std::min(registers.size(), registersToTry));
  return registers;
}

} // namespace

LeftoverFinder::LeftoverFinder(const Body& body, std::vector<InstructionId> signals)
    : body_(body), signals_(std::move(signals)), useful_(findUsefulRegisters(body)),
      bits_(findBits(body)), feedsAnother_(useful_.size()) {
  for (InstructionId id = 0; id < body.size(); ++id)
    body.function.forSourcesOf(body[id], [&](RegisterId source) {
      const bool isInLoop = body.loopDepthOf(body.flow.blockOf(id)) > 0;
      if (source != resultOf(id) && (isInLoop || body.definitions[source].size() == 1))
        feedsAnother_[source] = true;
    });
}

RegisterId LeftoverFinder::resultOf(InstructionId id) const {
  const bool writesOne =
      body_[id].hasResult && body_.operand(id, 0).kind == Operand::Kind::Register;
  return writesOne ? body_.operand(id, 0).id : noIndex;
}

std::vector<RegisterId>
LeftoverFinder::nearestWritten(const Point& point,
                               llvm::function_ref<bool(RegisterId)> matches) const {
  const auto isBehind = [&](InstructionId id) { return point.comesAfter(id); };
  std::vector<RegisterId> found;
  for (const InstructionId writer : nearest(point, Direction::Backward, [&](InstructionId id) {
         const RegisterId result = resultOf(id);
         return result != noIndex && body_.function.registers[result].type.bits == 32 &&
                matches(result) && llvm::any_of(body_.definitions[result], isBehind);
       }))
    if (!llvm::is_contained(found, resultOf(writer)))
      found.push_back(resultOf(writer));
  return found;
}

/// After those that nothing uses come the variables that hold the barrier last signalled.
std::vector<RegisterId> LeftoverFinder::addressesAt(const Point& point) const {
  std::set<RegisterId> signalled;
  for (const InstructionId signal : signals_)
    body_.function.forSourcesOf(body_[signal], [&](RegisterId source) {
      signalled.insert(source);
      for (const InstructionId writer : body_.definitions[source])
        if (body_[writer].op == Op::Cvt || body_[writer].op == Op::Mov)
          body_.function.forSourcesOf(body_[writer], [&](RegisterId id) { signalled.insert(id); });
    });
  std::vector<RegisterId> addresses = nearestWritten(point, [&](RegisterId id) {
    const bool isLeft =
        !useful_[id] || (signalled.contains(id) && body_.definitions[id].size() > 1);
    return isLeft && sharedBaseOf(body_, {.kind = Operand::Kind::Register, .id = id});
  });
  sortByKey(addresses, [&](RegisterId id) { return !useful_[id] && feedsAnother_[id]; });
  return firstFew(std::move(addresses));
}

std::vector<RegisterId> LeftoverFinder::paritiesAt(const Point& point) const {
  std::vector<RegisterId> parities =
      nearestWritten(point, [&](RegisterId id) { return bits_[id]; });
  // A parity that other waits share is a variable of their loop.
  sortByKey(parities, [&](RegisterId id) {
    const bool isVariable = body_.definitions[id].size() > 1;
    return std::pair<bool, bool>(useful_[id], useful_[id] ? !isVariable : feedsAnother_[id]);
  });
  return firstFew(std::move(parities));
}

Point LeftoverFinder::afterUselessRun(InstructionId start) const {
  Point point = Point::after(body_, start);
  while (point.index < body_.block(point.block).end && isComputation(point.instruction().op) &&
         resultOf(point.index) != noIndex && !useful_[resultOf(point.index)])
    ++point.index;
  return point;
}

std::optional<Point> LeftoverFinder::emptyBranchBefore(const Point& use) const {
  const std::vector<InstructionId> branches = nearest(use, Direction::Backward, [&](auto id) {
    return body_[id].op == Op::Bra && body_[id].guard != noIndex &&
           body_.operand(id, 0).id == id + 1;
  });
  return branches.empty() ? std::nullopt : std::optional(Point::before(body_, branches.front()));
}

std::vector<Leftover> LeftoverFinder::before(const Point& use) const {
  struct Ranked {
    Leftover leftover;
    std::size_t rank = 0;
  };
  std::vector<Ranked> found;
  const auto add = [&](const Point& point, RegisterId address, std::size_t rank, bool conditional) {
    for (const RegisterId parity : paritiesAt(point))
      if (conditional || !useful_[address] || !useful_[parity])
        found.push_back({{point, address, parity, conditional}, rank++});
  };
  if (const std::optional<Point> branch = emptyBranchBefore(use))
    for (const auto [rank, address] : llvm::enumerate(addressesAt(*branch)))
      add(*branch, address, rank, true);
  for (const auto [rank, address] : llvm::enumerate(addressesAt(use))) {
    // An address is worked out where it is wanted, unless it is carried round a loop.
    const auto& writers = body_.definitions[address];
    add(writers.size() == 1 ? afterUselessRun(writers.front())
                            : Point::before(body_, body_.block(use.block).begin),
        address, rank, false);
    add(use, address, rank + 1, false);
  }
  sortByKey(found, [](const Ranked& ranked) { return ranked.rank; });
  std::vector<Leftover> leftovers;
  leftovers.reserve(found.size());
  for (const Ranked& ranked : found)
    leftovers.push_back(ranked.leftover);
  return leftovers;
}

} // namespace warplint::rewriter::ptx
