#include "rewriter/ptx/fences.h"

#include "rewriter/ptx/insertion.h"
#include "rewriter/ptx/values.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::rewriter::ptx {
namespace {

std::vector<std::vector<InsertionPoint>>
fencePlans(const Placer& placer, std::span<const Conflict> conflicts, Remedy remedy) {
  const Style beforeSecond{.lean = Lean::Late, .thrifty = false};
  switch (remedy) {
  case Remedy::WgmmaFence: return placer.plans(conflicts, remedy, {beforeSecond});
  case Remedy::TmemLoadWait:
  case Remedy::TmemStoreWait:
    // As late as can be, so that other work hides the latency. The whole warp must run it.
    return placer.plans(conflicts, remedy,
                        {{Deadline::FirstRelease, Lean::Late, /*converged=*/true},
                         {Deadline::FirstRelease, Lean::Early, /*converged=*/false, false}});
  default:
    // In the threads that made the access, before they release the buffer; else in the issuer.
    return placer.plans(conflicts, remedy,
                        {{Deadline::FirstRelease, Lean::Early},
                         {Deadline::SecondParty, Lean::Early},
                         {Deadline::SecondParty, Lean::Late},
                         beforeSecond});
  }
}

/// The acquire of the map whose address starts the operand, at a point where that is known.
std::optional<Fix> acquireAt(const InsertionPoint& point, InstructionId user,
                             const Operand& address, const std::string& guard) {
  const Body& body = *point.body;
  const Operand& base = body.function.partsOf(address).front();
  Scope scope(point);
  if (base.kind != Operand::Kind::Register || !scope.provide(base) ||
      (!guard.empty() && !scope.provide(body[user].guard)))
    return std::nullopt;
  const std::string offset = address.value == 0 ? "" : "+" + std::to_string(address.value);
  Addition acquire = mapAcquire(std::string(body.function.registers[base.id].name) + offset);
  acquire.instructions = scope.around({guard + acquire.instructions.front()});
  return addAt({&point, 1}, acquire);
}

/// One acquire straight after the map is published serves every copy of the CTA.
std::optional<Fix> acquireAfterPublishing(const Code& code, const Conflict& conflict) {
  if (!conflict.first)
    return std::nullopt;
  const InsertionPoint publish = code.pointOf(*conflict.first);
  if (publish.instruction().op != Op::TensormapPublish)
    return std::nullopt;
  const Body& body = *publish.body;
  return acquireAt(InsertionPoint::after(body, publish.index), publish.index,
                   body.operand(publish.index, 0), body.guardText(publish.index));
}

/// Of a tensor copy's addresses, the map's is the one with coordinates.
std::optional<Fix> acquireForCopy(const InsertionPoint& copy, const InsertionPoint& point) {
  const Body& body = *copy.body;
  for (const Operand& operand : body.function.operandsOf(copy.instruction()))
    if (operand.kind == Operand::Kind::Address && operand.count > 1 && point.body == &body)
      return acquireAt(point, copy.index, operand, point == copy ? body.guardText(copy.index) : "");
  return std::nullopt;
}

} // namespace

std::vector<Fix> proposeFences(const Placer& placer, std::span<const Conflict> conflicts,
                               Remedy remedy) {
  const Addition fence = additionsFor(remedy, conflicts.front()).front();
  std::vector<Fix> fixes;
  for (const std::vector<InsertionPoint>& points : fencePlans(placer, conflicts, remedy))
    fixes.push_back(addAt(points, fence));
  return fixes;
}

std::vector<Fix> proposeMapAcquires(const Placer& placer, std::span<const Conflict> conflicts) {
  const InsertionPoint copy = placer.code().pointOf(*conflicts.front().second);
  const std::vector<InsertionPoint> hoisted =
      placer.place(conflicts.first(1), Remedy::MapAcquire, {});
  std::vector<Fix> fixes;
  for (const std::optional<Fix>& fix :
       {acquireAfterPublishing(placer.code(), conflicts.front()),
        hoisted.empty() ? std::nullopt : acquireForCopy(copy, hoisted.front()),
        acquireForCopy(copy, copy)})
    if (fix)
      fixes.push_back(*fix);
  return fixes;
}

std::vector<Fix> proposeTcgen05Fences(const Placer& placer, std::span<const Conflict> conflicts) {
  const Remedy remedy = Remedy::Tcgen05Fences;
  Fix before =
      addAt(placer.place(conflicts, remedy, {.deadline = Deadline::FirstRelease}),
            {"Insert `tcgen05.fence::before_thread_sync`", {"tcgen05.fence::before_thread_sync;"}});
  std::vector<InsertionPoint> seconds;
  for (const Conflict& conflict : conflicts) {
    const InsertionPoint second = placer.code().pointOf(*conflict.second);
    const auto isNeighbour = [&](const InsertionPoint& earlier) {
      return earlier.body == second.body && earlier.block == second.block &&
             earlier.index <= second.index;
    };
    if (llvm::none_of(seconds, isNeighbour))
      seconds.push_back(second);
  }
  Fix after = addAt(seconds, {"Insert `tcgen05.fence::after_thread_sync`",
                              {"tcgen05.fence::after_thread_sync;"}});
  Fix both{"Insert `tcgen05.fence` on each side of the synchronisation", Safety::Safe,
           before.edits};
  llvm::append_range(both.edits, after.edits);
  return {std::move(after), std::move(before), std::move(both)};
}

} // namespace warplint::rewriter::ptx
