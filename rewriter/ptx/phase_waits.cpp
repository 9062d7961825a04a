#include "rewriter/ptx/phase_waits.h"

#include "rewriter/lines.h"
#include "rewriter/ptx/insertion.h"
#include "rewriter/ptx/rings.h"
#include "rewriter/ptx/values.h"
#include "rewriter/ranking.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

namespace warplint::rewriter::ptx {
namespace {

constexpr std::size_t skippedWaitsToTry = 3;

/// `try_wait` came with sm_90.
std::string waitOpcode(const Module& module) {
  return module.target.starts_with("sm_8") ? "mbarrier.test_wait.parity.shared.b64"
                                           : "mbarrier.try_wait.parity.shared::cta.b64";
}

std::vector<std::string> spin(Scope& scope, const std::string& opcode, const std::string& address,
                              const std::string& phase) {
  scope.declare("pred", "phase_done");
  return {"phase_wait:", opcode + " phase_done, " + address + ", " + phase + ";",
          "@!phase_done bra phase_wait;"};
}

/// Where the step starts that the instruction at `use` is a part of: at the `expect_tx` of a copy,
/// or at the `wgmma.fence` of an MMA.
InsertionPoint startOfStep(const InsertionPoint& use) {
  const Body& body = *use.body;
  const bool isCopy =
      use.instruction().op == Op::BulkCopy || use.instruction().op == Op::BulkTensor;
  for (InstructionId id = use.index; id-- > body.block(use.block).begin;) {
    if (isCopy ? announcesBytes(body[id]) : body[id].op == Op::WgmmaFence)
      return InsertionPoint::before(body, id);
    if (!isCopy && isSignalling(body[id].op))
      break;
  }
  return use;
}

/// Whether the thread hands nothing over between the two, in the order of the text.
bool isSameStep(const InsertionPoint& earlier, const InsertionPoint& later) {
  const Body& body = *earlier.body;
  if (later.body != &body || body.block(earlier.block).loop != body.block(later.block).loop)
    return false;
  for (InstructionId id = earlier.index; id < later.index; ++id)
    if (llvm::is_contained({Op::MbarrierArrive, Op::MbarrierExpect, Op::MbarrierWait,
                            Op::Tcgen05Commit, Op::WgmmaCommit, Op::BarSync},
                           body[id].op))
      return false;
  return true;
}

Fix waitFix(std::vector<Edit> edits) {
  return {"Wait for the mbarrier's phase", Safety::Safe, std::move(edits)};
}

class PhaseProposer {
public:
  PhaseProposer(const Code& code, std::span<const Conflict> conflicts)
      : code_(code), conflict_(guideOf(conflicts)), use_(code.pointOf(*conflict_.second)),
        body_(*use_.body), rings_(ringsFor(conflict_)) {
    // Each unrolled copy of the step needs its wait.
    std::vector<InsertionPoint> uses;
    for (const Conflict& conflict : conflicts)
      if (const InsertionPoint use = code.pointOf(*conflict.second);
          use.body == &body_ && use.instruction().op == use_.instruction().op &&
          conflict.second->warps == conflict_.second->warps)
        uses.push_back(use);
    std::ranges::sort(uses, {}, &InsertionPoint::index);
    for (const auto [index, use] : llvm::enumerate(uses))
      if (index == 0 || !isSameStep(uses[index - 1], use))
        steps_.push_back(startOfStep(use));
  }

  std::vector<Fix> propose() const {
    if (conflict_.hazard->fault == sync::Fault::Deadlock)
      return interleave({unskippedWaits(), countedWaits()});
    return interleave({unskippedWaits(), copiedWaits(), countedWaits()});
  }

private:
  std::vector<InstructionId> instructionsHere(const std::vector<const exec::Site*>& sites) const {
    std::vector<InstructionId> found;
    for (const exec::Site* site : sites)
      if (const InsertionPoint point = code_.pointOf(*site); point.body == &body_)
        found.push_back(point.index);
    return found;
  }

  /// Waits that never ran, then those on the rings in question.
  std::vector<InstructionId> suspectWaits() const {
    std::vector<const exec::Site*> sites;
    for (const exec::MbarrierUse& use : conflict_.kernel->mbarriers)
      for (const sync::SiteId site : use.waits)
        sites.push_back(&conflict_.kernel->sites.at(site));
    const std::vector<InstructionId> ran = instructionsHere(sites);
    std::vector<InstructionId> waits;
    for (InstructionId id = 0; id < body_.size(); ++id)
      if (body_[id].op == Op::MbarrierWait && !llvm::is_contained(ran, id))
        waits.push_back(id);
    for (const Ring& ring : rings_)
      llvm::append_range(waits, instructionsHere(ring.waits));
    return waits;
  }

  /// Where the threads that a branch takes round a waiting loop meet those that ran it.
  std::optional<InsertionPoint> joinAfter(InstructionId wait) const {
    const BlockId spin = body_.flow.blockOf(wait);
    BlockId branch = spin;
    while (branch != noIndex && body_.flow.postDominates(spin, branch))
      branch = body_.block(branch).dominator;
    if (branch == noIndex || body_.loopDepthOf(branch) + 1 != body_.loopDepthOf(spin))
      return std::nullopt;
    const BlockId join = body_.block(branch).postDominator;
    if (join == noIndex || join == body_.flow.exit() ||
        body_.block(join).loop != body_.block(branch).loop)
      return std::nullopt;
    return InsertionPoint::before(body_, body_.block(join).begin);
  }

  /// Each alone, then all together, as unrolled copies need.
  std::vector<Fix> unskippedWaits() const {
    std::vector<Edit> edits;
    for (const InstructionId wait : suspectWaits())
      if (const std::optional<InsertionPoint> join = joinAfter(wait))
        if (const std::optional<Edit> edit = copyWait(wait, *join))
          edits.push_back(*edit);
    std::vector<Fix> fixes;
    for (const Edit& edit : llvm::ArrayRef(edits).take_front(skippedWaitsToTry))
      fixes.push_back(waitFix({edit}));
    if (edits.size() > 1)
      fixes.push_back(waitFix(edits));
    return fixes;
  }

  /// The waits round a point that may be the missing one, which all threads would have to pass on
  /// their way there.
  std::vector<InstructionId> waitsNear(const InsertionPoint& point, Direction direction) const {
    return nearest(point, direction, [&](InstructionId id) {
      return body_[id].op == Op::MbarrierWait && !point.comesAfter(id) &&
             body_.loopDepthOf(body_.flow.blockOf(id)) <= body_.loopDepthOf(point.block) + 1;
    });
  }

  std::optional<Edit> copyWait(InstructionId wait, const InsertionPoint& point) const {
    Scope scope(point);
    if (!scope.provide(body_.operand(wait, 1)) || !scope.provide(body_.operand(wait, 2)))
      return std::nullopt;
    const auto lines = spin(scope, std::string(body_[wait].opcode->spelling),
                            body_.operandText(wait, 1), body_.operandText(wait, 2));
    return insertAt(point, scope.around(lines));
  }

  std::vector<Fix> copiedWaits() const {
    if (!conflict_.hazard->awaited && conflict_.withinWarp())
      return {};
    std::vector<Fix> fixes;
    for (const Direction direction : {Direction::Backward, Direction::Forward}) {
      Fix fix = waitFix({});
      for (const InsertionPoint& step : steps_) {
        const std::vector<InstructionId> waits = waitsNear(step, direction);
        if (const auto edit = waits.empty() ? std::nullopt : copyWait(waits.front(), step))
          fix.edits.push_back(*edit);
        if (fix.edits.size() == 1)
          fixes.push_back(fix);
      }
      if (!fix.edits.empty())
        fixes.push_back(fix);
    }
    return fixes;
  }

  /// The variable that holds the ring, if each `init` names its barrier by an offset into it. The
  /// ring's own name for it is demangled, and so no symbol of the PTX.
  const Variable* variableOf(const Ring& ring) const {
    const Variable* variable = nullptr;
    for (const exec::Site* site : ring.inits) {
      const InsertionPoint init = code_.pointOf(*site);
      variable = sharedBaseOf(*init.body, init.body->operand(init.index, 0));
      if (!variable)
        break;
    }
    return variable;
  }

  Edit countedWait(const Ring& ring, const Variable& variable, const std::string& counter,
                   const InsertionPoint& point) const {
    Scope scope(point);
    scope.declare("b32", "phase_slot, phase_parity");
    const std::string slots = std::to_string(ring.slots);
    std::vector<std::string> lines{"mov.u32 phase_slot, " + std::string(variable.name) + ";"};
    if (ring.slots > 1)
      llvm::append_values(lines, "rem.u32 phase_parity, " + counter + ", " + slots + ";",
                          "mad.lo.u32 phase_slot, phase_parity, " + std::to_string(ring.stride) +
                              ", phase_slot;",
                          "div.u32 phase_parity, " + counter + ", " + slots + ";");
    lines.push_back("and.b32 phase_parity, " + (ring.slots > 1 ? "phase_parity" : counter) +
                    ", 1;");
    llvm::append_range(lines,
                       spin(scope, waitOpcode(body_.module),
                            "[phase_slot+" + std::to_string(ring.offset) + "]", "phase_parity"));
    lines.push_back("add.u32 " + counter + ", " + counter + ", 1;");
    return insertAt(point, scope.around(lines));
  }

  /// An mbarrier for one use is often gone by the time another role reads what it stood for.
  std::optional<InsertionPoint> afterOnlySignal(const Ring& ring) const {
    const std::vector<InstructionId> signals = instructionsHere(ring.signals);
    if (ring.slots > 1 || signals.empty() || !spansRoles(conflict_))
      return std::nullopt;
    const InsertionPoint point = InsertionPoint::after(body_, *llvm::max_element(signals));
    return body_.loopDepthOf(point.block) == 0 ? std::optional(point) : std::nullopt;
  }

  /// A function may be called many times, and only a kernel can keep a counter through its calls.
  std::vector<Fix> countedWaits() const {
    if (!body_.function.isKernel)
      return {};
    const SourceText& source = body_.source;
    const std::string counter = unusedName(source, "phase_count");
    const std::string indent(indentationAt(source, body_[0].range.begin));
    const std::size_t opening = body_.function.body.begin;
    std::vector<Fix> fixes;
    for (const CountedWait& wait : countedWaitsFor(conflict_)) {
      const Variable* variable = variableOf(wait.ring);
      if (!variable)
        continue;
      const std::vector<std::string> start{indent + ".reg .b32 " + counter + ";",
                                           indent + "mov.u32 " + counter + ", " +
                                               std::to_string(wait.firstStep()) + ";"};
      Fix fix = waitFix({insertAfter(source, {opening, opening + 1}, start)});
      if (const std::optional<InsertionPoint> point = afterOnlySignal(wait.ring);
          point && wait.lag == 0) {
        fixes.push_back(fix);
        fixes.back().edits.push_back(countedWait(wait.ring, *variable, counter, *point));
      }
      for (const InsertionPoint& step : steps_) {
        fix.edits.push_back(countedWait(wait.ring, *variable, counter, step));
        if (&step == &steps_.front() || &step == &steps_.back())
          fixes.push_back(fix);
      }
    }
    return fixes;
  }

  const Code& code_;
  const Conflict& conflict_;
  InsertionPoint use_;
  const Body& body_;
  std::vector<Ring> rings_;
  /// Where a wait would go, in the order of the text.
  std::vector<InsertionPoint> steps_;
};

} // namespace

std::vector<Fix> proposePhaseWaits(const Placer& placer, std::span<const Conflict> conflicts) {
  if (conflicts.front().kernel->mbarriers.empty())
    return {};
  return PhaseProposer(placer.code(), conflicts).propose();
}

} // namespace warplint::rewriter::ptx
