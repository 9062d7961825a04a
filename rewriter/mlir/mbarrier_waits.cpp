// A wait on the mbarrier that tells of the earlier party's end, with the right slot and parity.
//
// The n-th use of a ring of R slots, counted from 0, signals slot n % R in a phase of parity
// n / R % 2. A wait for a use before the first passes at once, so it needs no guard. The candidates
// take slot and parity from, in this order:
//  1. a barrier and a parity that the kernel computes already;
//  2. the counter behind the slot of the buffer that is accessed;
//  3. the trips of the loop round the wait, or of the one before it.
#include "analyzer/mlir/model/types.h"
#include "rewriter/mlir/arithmetic.h"
#include "rewriter/mlir/links.h"
#include "rewriter/mlir/vocabulary.h"
#include "rewriter/ranking.h"

#include <llvm/ADT/SetVector.h>

namespace warplint::mlirfix {
namespace {

using ir::OpKind;

constexpr std::size_t barriersTried = 3;
constexpr std::size_t paritiesTried = 2;

bool isMadeBy(mlir::Value value, std::initializer_list<llvm::StringRef> names) {
  return value && value.getDefiningOp() && hasPrefix(value.getDefiningOp(), names);
}

/// Whether `value` flips between 0 and 1 as the kernel goes on.
bool isParity(mlir::Value value) {
  llvm::SmallPtrSet<mlir::Value, 8> seen;
  for (llvm::SmallVector<mlir::Value> open{value}; !open.empty();) {
    const mlir::Value next = open.pop_back_val();
    if (!next || !seen.insert(next).second)
      continue;
    mlir::Operation* op = next.getDefiningOp();
    if (isMadeBy(next, {"arith.xori", "arith.andi"}) && op->getNumOperands() == 2 &&
        constantOf(op->getOperand(1)) == 1)
      return true;
    if (isMadeBy(next, {"arith.select"}))
      llvm::append_range(open, op->getOperands().drop_front());
    else if (isMadeBy(next, {"arith.cmpi"}) && op->getNumOperands() == 2)
      open.push_back(op->getOperand(0));
    else
      open.push_back(yieldedTo(next));
  }
  return false;
}

/// A slot wraps, and its parity flips, on one condition. Null if `value` is updated in another way.
mlir::Value wrapConditionOf(mlir::Value value) {
  const mlir::Value update = value && yieldedTo(value) ? yieldedTo(value) : value;
  return isMadeBy(update, {"arith.select"}) ? update.getDefiningOp()->getOperand(0) : nullptr;
}

/// Whether a loop carries `second` right after `first`, as Triton does a barrier and its parity.
bool isCarriedAfter(mlir::Value first, mlir::Value second) {
  if (!yieldedTo(first))
    return false;
  if (const auto argument = llvm::dyn_cast<mlir::BlockArgument>(first))
    return llvm::is_contained(
        argument.getOwner()->getArguments().drop_front(argument.getArgNumber() + 1).take_front(),
        second);
  const auto result = llvm::cast<mlir::OpResult>(first);
  return llvm::is_contained(
      result.getOwner()->getResults().drop_front(result.getResultNumber() + 1).take_front(),
      second);
}

bool goesWith(mlir::Value parity, mlir::Value slot) {
  return wrapConditionOf(slot) && wrapConditionOf(slot) == wrapConditionOf(parity) &&
         !yieldedTo(slot) == !yieldedTo(parity);
}

bool isUnused(mlir::Value value) {
  return llvm::all_of(value.getUsers(),
                      [](mlir::Operation* user) { return ir::kindOf(user) == OpKind::Yield; });
}

/// The wait must precede the start of a refill, and the end of its barrier's life.
Place waitPlace(const Link& link, llvm::ArrayRef<BarrierUse> signals) {
  // Signals that repeat need a wait that repeats, which then serves those of the prologue too.
  const bool repeats =
      llvm::any_of(signals, [](const BarrierUse& use) { return enclosingLoop(use.op); });
  Place place = repeats ? link.waiter : hoisted(link.waiter, link.awaited);
  const bool refills = isAsyncAccess(link.waiter) && ir::kindOf(link.waiter) != OpKind::Mma;
  for (mlir::Operation* op = place->getPrevNode(); op && !op->isAncestor(link.awaited);
       op = op->getPrevNode()) {
    if (refills && isExpect(op))
      return op;
    if (ir::kindOf(op) == OpKind::InvalBarrier || ir::kindOf(op) == OpKind::LocalDealloc)
      place = op;
    else if (refills && !hasNoEffect(op) && op->getName() != link.waiter->getName())
      break;
  }
  return place;
}

/// A barrier that is made for one signal has one phase. The wait goes before its `inval`.
Candidates waitBeforeInval(const ir::Module& module, const BarrierUse& signal) {
  mlir::Operation* inval = signal.op->getNextNode();
  while (inval && (hasNoEffect(inval) || inval->getName() == signal.op->getName()))
    inval = inval->getNextNode();
  if (!inval || ir::kindOf(inval) != OpKind::InvalBarrier || inval->getOperand(0) != signal.barrier)
    return {};
  Editor editor(module, inval);
  WaitWriter writer(editor, signal);
  writer.wait(module.nameOf(signal.barrier), editor.constant(0, writer.parityType()),
              signal.predicate);
  return {editor.finish("Insert an mbarrier wait " + describe(inval))};
}

class WaitProposer {
public:
  WaitProposer(const ir::Module& module, const Link& link)
      : module_(module), link_(link), signal_(link.signal),
        signals_(usesOfRing(module, signal_, isSignal)), place_(waitPlace(link, signals_)),
        visible_(visibleValues(place_)) {
    const bool rotates = llvm::any_of(
        signals_, [](const BarrierUse& use) { return use.slot && !constantOf(use.slot); });
    slots_ = rotates ? slotCountOf(signal_) : 1;
  }

  Candidates run() && {
    for (const mlir::Value guard : guards()) {
      guard_ = guard;
      if (!lastLoop())
        proposeFirstPhases();
      proposeComputedPairs();
      proposeFromBufferSlot();
    }
    guard_ = guards().front();
    proposeFromTrips();
    proposeFirstPhases();
    return std::move(candidates_);
  }

private:
  /// What a candidate waits on, and for which parity.
  struct Phase {
    std::optional<std::string> barrier;
    Number parity;
  };
  using Speller = llvm::function_ref<Phase(WaitWriter&, Arithmetic&, Editor&)>;

  void propose(Speller spellPhase) {
    Editor editor(module_, place_);
    WaitWriter writer(editor, signal_);
    Arithmetic arithmetic(editor);
    const Phase phase = spellPhase(writer, arithmetic, editor);
    if (!phase.barrier)
      return;
    writer.wait(*phase.barrier, arithmetic.cast(phase.parity, writer.parityType()).name, guard_);
    Fix fix = editor.finish("Insert an mbarrier wait " + describe(place_));
    if (std::ranges::count(candidates_, fix.edits, &Fix::edits) == 0)
      candidates_.push_back(std::move(fix));
  }

  /// What the wait may need as its predicate, the likeliest first; null for none. A phase comes
  /// only if its signal is given, and the pipeliner guards a whole step with one predicate.
  llvm::SmallVector<mlir::Value> guards() const {
    llvm::SmallSetVector<mlir::Value, 3> guards;
    const auto add = [&](mlir::Value predicate) {
      if (predicate && !constantOf(predicate) && llvm::is_contained(visible_, predicate))
        guards.insert(predicate);
    };
    if (module_.chunk.flavour == ir::Flavour::Upstream)
      return {nullptr};
    if (!enclosingLoop(place_)) {
      const bool follows = signal_.op->getBlock() == place_->getBlock() && !lastLoop();
      add(follows ? signal_.predicate : signals_.front().predicate);
    }
    if (ir::kindOf(link_.waiter) == OpKind::Mma)
      add(ir::rolesOf(module_, link_.waiter).predicate);
    guards.insert(nullptr);
    for (mlir::Operation* op = place_; op && guards.size() == 1; op = op->getNextNode())
      add(ir::rolesOf(module_, op).predicate);
    return {guards.begin(), guards.end()};
  }

  /// The last loop that signals before the wait; null if there is none.
  mlir::Operation* lastLoop() const {
    for (mlir::Operation* op : runBefore(place_))
      if (enclosingLoop(op) && std::ranges::count(signals_, op, &BarrierUse::op) > 0)
        return enclosingLoop(op);
    return nullptr;
  }

  void proposeFirstPhases() {
    if (enclosingLoop(place_))
      return;
    // A view that nothing uses is most likely the one that was to be waited on.
    const std::vector<mlir::Value> views = viewsOfRing();
    const bool hasOrphan = !views.empty() && isUnused(views.front()) && !yieldedTo(views.front());

    for (const std::int64_t parity : {0, 1})
      propose([&](WaitWriter& writer, Arithmetic&, Editor& editor) {
        const mlir::Type type = writer.parityType();
        return Phase{hasOrphan ? module_.nameOf(views.front()) : writer.sameBarrier(),
                     {editor.constant(parity, type), type}};
      });
  }

  /// Those that go with `owner`, a barrier or a slot, first; then those that no wait has yet.
  llvm::SmallVector<mlir::Value> paritiesFor(mlir::Value owner, mlir::Value slot) const {
    llvm::SmallVector<mlir::Value> paired;
    llvm::SmallVector<mlir::Value> loose;
    for (const mlir::Value value : visible_) {
      if (!value.getType().isIntOrIndex() || value == slot || !isParity(value))
        continue;
      if (isCarriedAfter(owner, value) || goesWith(value, slot))
        paired.push_back(value);
      else if (slots_ == 1 || (llvm::none_of(value.getUsers(), isMbarrierWait) &&
                               (isUnused(value) || yieldedTo(value))))
        loose.push_back(value);
    }

    llvm::SmallVector<mlir::Value>& best = paired.empty() ? loose : paired;
    best.truncate(std::min(best.size(), paritiesTried));
    return best;
  }

  /// The visible views of one barrier of a Triton ring; first those that nothing uses.
  std::vector<mlir::Value> viewsOfRing() const {
    std::vector<mlir::Value> views;
    for (const mlir::Value value : visible_)
      if (ir::isMemDesc(value.getType()) && value.getType() == signal_.barrier.getType() &&
          allocationOf(value) == signal_.ring)
        views.push_back(value);
    rewriter::sortByKey(views, std::not_fn(isUnused));
    return views;
  }

  /// Those of them that follow the ring round from trip to trip.
  std::vector<mlir::Value> computedBarriers() const {
    std::vector<mlir::Value> views = viewsOfRing();
    std::erase_if(views, [&](mlir::Value view) {
      return slots_ == 1 ? slotCountOf(signal_) > 1 && view != signal_.barrier && !yieldedTo(view)
                         : constantOf(slotOf(view)).has_value();
    });
    views.resize(std::min(views.size(), slots_ == 1 ? 1 : barriersTried));
    return views;
  }

  void proposeComputedPairs() {
    for (const mlir::Value barrier : computedBarriers())
      for (const mlir::Value parity : paritiesFor(barrier, slotOf(barrier)))
        propose([&](WaitWriter&, Arithmetic& arithmetic, Editor&) {
          return Phase{module_.nameOf(barrier), arithmetic.of(parity)};
        });
    if (slots_ > 1 || !computedBarriers().empty())
      return;
    for (const mlir::Value parity : paritiesFor(signal_.barrier, nullptr))
      propose([&](WaitWriter& writer, Arithmetic& arithmetic, Editor&) {
        return Phase{writer.sameBarrier(), arithmetic.of(parity)};
      });
  }

  /// The phase of use `counter + offset`.
  Phase phaseOfUse(WaitWriter& writer, Arithmetic& arithmetic, const Number& counter,
                   std::int64_t offset) const {
    // Two rounds on, slot and parity are the same again.
    const std::int64_t period = 2 * slots_;
    const Number use = arithmetic.plus(counter, (offset % period + period) % period);
    std::optional<std::string> barrier =
        slots_ == 1
            ? writer.sameBarrier()
            : writer.barrierAt(
                  arithmetic.cast(arithmetic.remainder(use, slots_), writer.slotType()).name);
    return {std::move(barrier), arithmetic.lowestBit(arithmetic.quotient(use, slots_))};
  }

  /// The index of the slot that the access goes to; null if it has none that is visible here.
  mlir::Value bufferSlot() const {
    for (mlir::Value value : link_.waiter->getOperands()) {
      if (isMadeBy(value, {"ttg.memdesc_trans"}))
        value = value.getDefiningOp()->getOperand(0);
      const mlir::Value slot = ir::isMemDesc(value.getType()) ? slotOf(value) : value;
      if (slot && slot.getType().isIntOrIndex() && llvm::is_contained(visible_, slot) &&
          (isMadeBy(slot, {"arith.rem"}) || wrapConditionOf(slot)))
        return slot;
    }
    return nullptr;
  }

  void proposeFromBufferSlot() {
    const mlir::Value slot = slots_ > 1 ? bufferSlot() : nullptr;
    if (!slot)
      return;
    const auto proposeWith = [&](auto spellParity) {
      propose([&](WaitWriter& writer, Arithmetic& arithmetic, Editor&) {
        auto barrier =
            writer.barrierAt(arithmetic.cast(arithmetic.of(slot), writer.slotType()).name);
        const Number parity = spellParity(arithmetic);
        return Phase{std::move(barrier),
                     link_.waitsForRelease ? arithmetic.flipped(parity) : parity};
      });
    };
    if (isMadeBy(slot, {"arith.rem"})) {
      const mlir::Value counter = slot.getDefiningOp()->getOperand(0);
      return proposeWith([&](Arithmetic& arithmetic) {
        return arithmetic.lowestBit(arithmetic.quotient(arithmetic.of(counter), slots_));
      });
    }
    for (const mlir::Value parity : paritiesFor(slot, slot))
      proposeWith([&](Arithmetic& arithmetic) { return arithmetic.of(parity); });
  }

  /// How many signals are given before any loop.
  std::int64_t prologueLength() const {
    llvm::SmallPtrSet<mlir::Value, 4> barriers;
    for (const BarrierUse& use : signals_) {
      if (enclosingLoop(use.op))
        break;
      barriers.insert(use.slot ? use.slot : use.barrier);
    }
    return barriers.size();
  }

  void proposeFromTrips() {
    mlir::Operation* around = enclosingLoop(place_);
    mlir::Operation* loop = around ? around : lastLoop();
    if (!loop || ir::kindOf(loop) != OpKind::For ||
        (!around && !llvm::all_of(loop->getOperands().take_front(3), [&](mlir::Value bound) {
          return llvm::is_contained(visible_, bound);
        })))
      return;
    // The oldest use that can matter comes first: waiting for it leaves the most in flight.
    const std::int64_t ahead = prologueLength();
    llvm::SmallVector<std::int64_t> offsets{0, ahead, -1};
    if (!around)
      offsets = {ahead - 1, -1};
    else if (link_.waitsForRelease)
      offsets = {ahead - slots_, -slots_, ahead - 1, -1, ahead};
    for (const std::int64_t offset : offsets)
      propose([&](WaitWriter& writer, Arithmetic& arithmetic, Editor&) {
        const Number trips = around ? arithmetic.tripOf(loop) : arithmetic.tripCountOf(loop);
        return phaseOfUse(writer, arithmetic, trips, offset);
      });
  }

  const ir::Module& module_;
  const Link& link_;
  const BarrierUse& signal_;
  /// Holds `signal_`.
  std::vector<BarrierUse> signals_;
  Place place_;
  std::vector<mlir::Value> visible_;
  /// 1 if every signal goes to a fixed barrier.
  std::int64_t slots_ = 1;
  mlir::Value guard_;
  Candidates candidates_;
};

} // namespace

Candidates mbarrierWaits(const OpConflict& conflict) {
  Candidates candidates;
  for (const Link& link : linksFor(conflict)) {
    llvm::append_range(candidates, waitBeforeInval(conflict.module, link.signal));
    llvm::append_range(candidates, WaitProposer(conflict.module, link).run());
  }
  return candidates;
}

} // namespace warplint::mlirfix
