// Waits that count groups: for cp.async, for bulk stores and for wgmma. The fix leaves as many
// groups in flight as it can, so a count is lowered before a wait is added.
#include "rewriter/mlir/hazard_fixes.h"
#include "rewriter/mlir/vocabulary.h"

namespace warplint::mlirfix {
namespace {

using ir::OpKind;
using sync::Unit;

/// How many of the waits before an access are tried, and how many counts below each one's own.
constexpr std::size_t waitsTried = 2;
constexpr std::int64_t stepsTried = 3;

struct ExistingWait {
  mlir::Operation* op;
  GroupWait wait;
};

/// The waits that leave groups in flight and may run between the two parties, the latest first.
std::vector<ExistingWait> laxWaits(const OpConflict& conflict) {
  std::vector<mlir::Operation*> ops = runBefore(conflict.at);
  // In another partition or function, the wait follows the operation that it is for.
  if (!llvm::is_contained(ops, conflict.other))
    for (mlir::Operation* op = conflict.other; op; op = op->getNextNode())
      ops.push_back(op);
  ops.push_back(conflict.at);
  std::vector<ExistingWait> waits;
  for (mlir::Operation* op : ops) {
    const auto wait = groupWaitOf(conflict.module, op);
    if (wait && wait->unit == conflict.otherUnit() && wait->pending > 0 &&
        waits.size() < waitsTried && std::ranges::count(waits, op, &ExistingWait::op) == 0)
      waits.push_back({op, *wait});
  }
  return waits;
}

Fix lowered(const ir::Module& module, const ExistingWait& existing, std::int64_t pending) {
  Editor editor(module);
  const std::string count = std::to_string(pending);
  if (existing.wait.digits.end > existing.wait.digits.begin) {
    editor.replace(existing.wait.digits, count);
  } else {
    // Only `nvgpu.warpgroup.mma` leaves a group in flight by default.
    const llvm::StringRef text = textOf(module, existing.op, &ir::OpText::range);
    const std::size_t start = module.textOf(existing.op)->name.end - rangeOf(module, text).begin;
    const std::size_t stop = text.find_first_of("}:", start);
    const std::size_t end = rangeOf(module, text.take_front(stop).rtrim()).end;
    const std::string entry = "waitGroup = " + count + " : i64";
    editor.replace({end, end},
                   text.substr(stop).starts_with("}") ? ", " + entry : " {" + entry + "}");
  }
  return editor.finish("Lower the count of " + titleOf(existing.op) + " from " +
                       std::to_string(existing.wait.pending) + " to " + count);
}

Candidates lowerCounts(const OpConflict& conflict) {
  const std::vector<ExistingWait> waits = laxWaits(conflict);
  Candidates candidates;
  const auto highest = [&](const ExistingWait& existing) {
    const std::int64_t lower = existing.wait.pending - 1;
    return std::min<std::int64_t>(lower, conflict.hazard.fittingCount.value_or(lower));
  };
  for (std::int64_t step = 0; step < stepsTried; ++step)
    for (const ExistingWait& existing : waits)
      if (highest(existing) >= step)
        candidates.push_back(lowered(conflict.module, existing, highest(existing) - step));
  for (const ExistingWait& existing : waits)
    if (highest(existing) >= stepsTried)
      candidates.push_back(lowered(conflict.module, existing, 0));
  return candidates;
}

/// Empty where the wait is not a plain operation with a count.
std::string waitOperation(const OpConflict& conflict, Place place, std::int64_t pending) {
  const ir::Module& module = conflict.module;
  const std::string count = std::to_string(pending);
  switch (conflict.otherUnit()) {
  case Unit::CpAsync:
    if (conflict.isTriton())
      return tritonName(module, "ttg.async_wait") + " {num = " + count + " : i32}";
    for (const mlir::Value token : visibleValues(place))
      if (spell(token.getType()) == "!nvgpu.device.async.token")
        return "nvgpu.device_async_wait " + module.nameOf(token) + " {numGroups = " + count +
               " : i32}";
    return "nvvm.cp.async.wait.group " + count;
  case Unit::Bulk:
    if (conflict.isTriton())
      return tritonName(module, "ttng.async_tma_store_wait") + " {pendings = " + count + " : i32}";
    return "nvvm.cp.async.bulk.wait_group " + count + " {read}";
  case Unit::Wgmma: return conflict.isTriton() ? "" : "nvvm.wgmma.wait.group.sync.aligned " + count;
  default: return "";
  }
}

/// Empty where the operations commit themselves.
std::string commitOperation(const OpConflict& conflict) {
  if (conflict.isTriton())
    return conflict.otherUnit() == Unit::CpAsync
               ? tritonName(conflict.module, "ttg.async_commit_group")
               : "";
  switch (conflict.otherUnit()) {
  case Unit::CpAsync: return "nvvm.cp.async.commit.group";
  case Unit::Bulk: return "nvvm.cp.async.bulk.commit.group";
  default: return "nvvm.wgmma.commit.group.sync.aligned";
  }
}

bool isCommitted(const OpConflict& conflict) {
  for (mlir::Operation* issuer : apartFrom(conflict.other, conflict.at))
    for (mlir::Operation* op = issuer; op; op = op->getNextNode())
      if (ir::kindOf(op) == OpKind::AsyncCommit ||
          op->getName().getStringRef() == commitOperation(conflict) ||
          hasPrefix(op, {"nvgpu.device_async_create_group", "nvgpu.warpgroup.mma"}))
        return true;
  return commitOperation(conflict).empty();
}

/// After the run of operations like `other` that it belongs to.
Fix addCommit(const OpConflict& conflict) {
  mlir::Operation* last = conflict.other;
  for (mlir::Operation* op = last->getNextNode(); op; op = op->getNextNode()) {
    if (op->getName() == last->getName())
      last = op;
    else if (!hasNoEffect(op))
      break;
  }
  return insertion(conflict.module, after(last), {commitOperation(conflict)});
}

/// A wait covers only its own thread's operations. So it goes before the barrier that publishes
/// them, if there is one, or else before the access.
llvm::SmallVector<Place> waitPlaces(const OpConflict& conflict) {
  llvm::SmallVector<Place> places;
  if (inSeparateArms(conflict.at, conflict.other)) {
    for (mlir::Operation* op = conflict.other; op && places.empty(); op = op->getNextNode())
      if (isArrival(op) || isBarrier(op))
        places.push_back(op);
    return places;
  }
  const Place access = hoisted(conflict.at, conflict.other);
  for (mlir::Operation* op : runBefore(access)) {
    if (op == conflict.other)
      break;
    if (isBarrier(op)) {
      places.push_back(op);
      break;
    }
  }
  places.push_back(apartFrom(conflict.at, conflict.other).back());
  return places;
}

Candidates newWaits(const OpConflict& conflict) {
  Candidates candidates;
  for (const Place place : waitPlaces(conflict)) {
    for (const std::uint64_t pending : rewriter::waitCountsFor(conflict.sites)) {
      const std::string wait = waitOperation(conflict, place, pending);
      if (!wait.empty())
        candidates.push_back(insertion(conflict.module, place, {wait}));
    }
  }
  return candidates;
}

/// Triton's wait for a dot passes the result through, so it takes over the name of that result.
Candidates waitForDot(const OpConflict& conflict) {
  const ir::Module& module = conflict.module;
  mlir::Operation* dot = conflict.other;
  const ir::OpText* text = module.textOf(dot);
  if (ir::kindOf(dot) != OpKind::WarpGroupDot || !text || text->results.size() != 1)
    return {};
  Editor editor(module, after(dot));
  const std::string pending = editor.freshName("pending");
  const char* name =
      hasPrefix(dot, {"ttng.dot_async"}) ? "ttng.dot_wait" : "ttng.warp_group_dot_wait";
  const llvm::StringRef type = textOf(module, dot, &ir::OpText::types).rsplit("->").second.trim();
  editor.replace(text->results.front(), pending);
  editor.add(module.nameOf(dot->getResult(0)) + " = " + tritonName(module, name) + " " + pending +
             " {pendings = 0 : i32} : " + type.str());
  return {editor.finish("Wait for the dot before going on")};
}

} // namespace

Candidates groupWaits(const OpConflict& conflict) {
  const Unit unit = conflict.otherUnit();
  if (unit != Unit::CpAsync && unit != Unit::Wgmma && unit != Unit::Bulk)
    return {};
  Candidates candidates;
  if (!isCommitted(conflict)) {
    candidates.push_back(addCommit(conflict));
    const Place place = after(conflict.other);
    candidates.push_back(insertion(conflict.module, place,
                                   {commitOperation(conflict), waitOperation(conflict, place, 0)}));
    return candidates;
  }
  candidates = lowerCounts(conflict);
  llvm::append_range(candidates, newWaits(conflict));
  llvm::append_range(candidates, waitForDot(conflict));
  return candidates;
}

} // namespace warplint::mlirfix
