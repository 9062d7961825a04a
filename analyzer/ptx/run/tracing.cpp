#include "analyzer/ptx/run/tracing.h"

#include "analyzer/ptx/run/effects.h"
#include "analyzer/ptx/run/formulas.h"
#include "analyzer/ptx/run/tracked_values.h"

namespace warplint::ptx {
namespace {

using explore::noTerm;
using explore::NumberType;
using explore::Operator;
using explore::TermId;
using explore::Terms;

void setTerm(const Step& step, unsigned part, TermId term) {
  const Slot slot = step.slotOf(0, part);
  if (slot == discardSlot)
    return;
  Derivation& held = step.warp.derivations[slot];
  const LaneMask others = held.term ? held.lanes & step.warp.live & ~step.lanes : 0;
  Terms& terms = step.world.session.terms;
  if (!term)
    held = {others ? held.term : noTerm, others};
  else if (!others || held.term == term)
    held = {term, others | step.lanes};
  else
    held = {terms.make(Operator::Select, {}, terms.mask(step.lanes), term, held.term),
            others | step.lanes};
}

bool readsTerm(const Step& step) {
  for (unsigned index = 1; index < step.argumentCount(); ++index)
    for (unsigned part = 0; part < step.partCount(index); ++part)
      if (step.warp.derivations[step.slotOf(index, part)].term)
        return true;
  return false;
}

void clearResults(const Step& step) {
  for (unsigned part = 0; step.hasResult() && part < step.partCount(0); ++part)
    setTerm(step, part, noTerm);
}

/// The key of an address that all the step's lanes use. The CTAs of a cluster mostly keep the same
/// values at the same offsets, and each warp has its own local memory.
std::optional<std::uint64_t> placeOf(const Step& step) {
  const unsigned index = addressIndex(step);
  const Lanes base = step.read(index);
  if (!base.isUniform() && !std::has_single_bit(step.lanes))
    return std::nullopt;
  const std::uint64_t address = genericAddresses(step, index, step.opcode.space)[step.firstLane()];
  switch (spaceOfGeneric(address)) {
  case Space::Shared: return windowOf(Space::Shared) + sync::offsetOf(address);
  case Space::Local: return address + (std::uint64_t{step.warp.id} << 32);
  default: return address;
  }
}

unsigned elementSize(const Step& step) {
  return std::clamp(step.opcode.type.bytes(), 1U, 8U);
}

void traceLoad(const Step& step, std::uint64_t place) {
  const unsigned size = elementSize(step);
  for (unsigned part = 0; part < step.partCount(0); ++part) {
    if (step.slotOf(0, part) == discardSlot || !step.read(0, part).taint())
      continue;
    TermId term = step.world.environment.terms.read(place + std::uint64_t{part} * size, size,
                                                    step.read(0, part)[step.firstLane()]);
    const NumberType type = numberTypeOf(step.opcode.type);
    if (type.isSigned() && size < 8)
      term = step.world.session.terms.convert(term, type, {});
    setTerm(step, part, term);
  }
}

void traceStore(const Step& step, std::uint64_t place) {
  Terms& terms = step.world.session.terms;
  const bool isLocal = spaceOfGeneric(place) == Space::Local;
  const unsigned lane = isLocal ? step.firstLane() : std::bit_width(step.lanes) - 1;
  const unsigned size = elementSize(step);
  for (unsigned part = 0; part < step.partCount(1); ++part) {
    const Slot slot = step.slotOf(1, part);
    TermId term =
        step.warp.derivations[slot].term ? termOf(terms, step.warp, slot, step.lanes) : noTerm;
    if (!isLocal)
      term = terms.inLane(term, lane);
    step.world.environment.terms.write(place + std::uint64_t{part} * size, size, term,
                                       step.read(1, part)[lane]);
  }
}

void wishForShared(const Step& step) {
  Terms& terms = step.world.session.terms;
  const Slot slot = step.slotOf(addressIndex(step));
  if (!step.warp.derivations[slot].term)
    return;
  const TermId window = terms.make(Operator::Shr, {}, termOf(terms, step.warp, slot, step.lanes),
                                   terms.constant(windowShift));
  const auto shared = static_cast<std::int64_t>(windowOf(Space::Shared) >> windowShift);
  if (const TermId isShared = terms.make(Operator::Equal, {}, window, terms.constant(shared)))
    step.world.result.trace->wish({{isShared}, step.lanes});
}

/// What a shuffle or a vote gives, where that is plain.
TermId exchangedTerm(const Step& step) {
  Terms& terms = step.world.session.terms;
  if (!step.warp.derivations[step.slotOf(1)].term || step.argument(1).negated)
    return noTerm;
  const TermId source = termOf(terms, step.warp, step.slotOf(1), step.lanes);
  const bool shuffles = step.command.op == Op::Shfl;
  if (!terms[source].variesByLane)
    return shuffles || (step.command.op == Op::Vote && !step.has(Qualifier::Ballot) &&
                        !step.has(Qualifier::Uni))
               ? source
               : noTerm;
  const bool broadcasts = shuffles && !step.has(Qualifier::Up) && !step.has(Qualifier::Down) &&
                          !step.has(Qualifier::Bfly) && step.read(2).isUniform() &&
                          step.read(3).isUniform() && step.read(3)[0] == sync::warpSize - 1;
  return broadcasts ? terms.inLane(source, step.read(2)[0] % sync::warpSize) : noTerm;
}

TermId guardTermOf(World& world, Warp& warp, const Strand& strand, const Command& command) {
  Terms& terms = world.session.terms;
  const TermId guard = termOf(terms, warp, command.guard, strand.lanes);
  return command.guardNegated ? terms.negation(guard) : guard;
}

} // namespace

TermId termOf(Terms& terms, Warp& warp, Slot slot, LaneMask lanes) {
  const Derivation held = warp.derivations[slot];
  if (held.term && !(lanes & ~held.lanes))
    return held.term;
  const Lanes values = warp.registers.read(slot, lanes);
  const TermId seen = terms.perLane(values, lanes);
  if (held.term && (lanes & held.lanes))
    return terms.make(Operator::Select, {}, terms.mask(held.lanes), held.term, seen);
  return values.taint() ? terms.unknown(seen, values.taint()) : seen;
}

void computeAndTrace(const Step& step) {
  // Floating point on data is a hash, which no formula gives.
  const auto hashesData = [&] {
    return step.opcode.source.isInexact() && step.command.op != Op::Mov &&
           step.command.op != Op::Selp &&
           ((step.read(1).taint() | step.read(2).taint() | step.read(3).taint()) & exec::dataTaint);
  };
  if (!readsTerm(step) || hashesData()) {
    compute(step);
    return clearResults(step);
  }
  const Formulas formulas = formulasOf(step);
  compute(step);
  for (unsigned part = 0; part < step.partCount(0); ++part) {
    // A formula that leaves out a qualifier's effect mostly shows it at once.
    const bool isRight = part < formulas.size() && step.slotOf(0, part) != discardSlot &&
                         formulas[part].gives(step.read(0, part)[step.firstLane()]);
    setTerm(step, part, isRight ? formulas[part].term : noTerm);
  }
}

void performAndTrace(Step& step) {
  const Op op = step.command.op;
  const bool loads = (op == Op::Ld || op == Op::Atom) && step.hasDuty(Computes);
  const bool stores = op == Op::St && step.hasDuty(Stores);
  const auto place = loads || stores ? placeOf(step) : std::nullopt;
  if (step.command.isGoal && isPlainMemory(op) && step.opcode.space == Space::Generic)
    wishForShared(step);
  const TermId exchanged = op == Op::Shfl || op == Op::Vote ? exchangedTerm(step) : noTerm;
  perform(step);
  if (step.blocked)
    return;
  clearResults(step);
  if (exchanged)
    setTerm(step, 0, exchanged);
  else if (place && loads)
    traceLoad(step, *place);
  else if (place)
    traceStore(step, *place);
}

void traceGuard(World& world, Warp& warp, const Strand& strand, const Command& command,
                LaneMask holding) {
  const explore::PointId branch = world.session.graph.branchAt(command.site);
  if (const TermId guard = guardTermOf(world, warp, strand, command);
      guard && branch != explore::noPoint)
    world.result.trace->decide(warp.id, branch, guard, strand.lanes, holding);
}

void traceSwitch(World& world, Warp& warp, const Strand& strand, const Command& command) {
  Terms& terms = world.session.terms;
  const Slot slot = world.code.arguments[command.firstArgument].slot;
  const TermId index = termOf(terms, warp, slot, strand.lanes);
  const Lanes values = warp.registers.read(slot, strand.lanes);
  LaneMask left = strand.lanes;
  for (std::uint32_t entry = 0; left && index && entry + 1 < command.argumentCount; ++entry) {
    LaneMask taking = 0;
    for (const unsigned lane : sync::LanesOf(left))
      taking |= LaneMask{static_cast<std::uint32_t>(values[lane]) == entry} << lane;
    world.result.trace->decide(
        warp.id, world.session.graph.caseAt(command.site, entry),
        terms.make(Operator::Equal, {NumberType::Kind::Unsigned, 32}, index, terms.constant(entry)),
        left, taking);
    left &= ~taking;
  }
}

void traceAssertion(World& world, Warp& warp, const Strand& strand, const Command& command) {
  if (const TermId fails = guardTermOf(world, warp, strand, command))
    world.result.trace->require({{fails, false}, strand.lanes});
}

} // namespace warplint::ptx
