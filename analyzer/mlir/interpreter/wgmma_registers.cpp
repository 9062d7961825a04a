#include "analyzer/mlir/interpreter/wgmma_registers.h"

#include "analyzer/mlir/interpreter/context.h"

#include <llvm/ADT/MapVector.h>

namespace warplint::ir {
namespace {

/// Tells a wgmma's number from any other value that control flow may put in its place.
constexpr std::int64_t firstNumber = std::int64_t{0x77676d61} << 32;

constexpr unsigned accumulatorOperand = 2;

Flow checkFinished(Context& context, llvm::ArrayRef<mlir::Value> used) {
  const WgmmaQueue& queue = context.agent.wgmma;
  for (const mlir::Value value : used) {
    const std::uint64_t index = static_cast<std::uint64_t>(context[value].bits) - firstNumber;
    if (index < queue.finished || index >= queue.issued.size())
      continue;
    sync::HazardLog& log = context.machine.log;
    const sync::Party user = log.party(context.actor(), sync::Action::Read);
    const sync::Party writer =
        log.party(queue.issued[index], sync::Action::Write, sync::Unit::Wgmma);
    if (auto* hazard =
            log.report(sync::Fault::AsyncWait, sync::Pattern::RegisterInFlight, user, writer))
      hazard->timeline = {writer, user};
  }
  return Flow::Next;
}

} // namespace

Scalar issueWgmma(Context& context) {
  std::vector<sync::Actor>& issued = context.agent.wgmma.issued;
  issued.push_back(context.actor());
  return {firstNumber + std::ssize(issued) - 1};
}

void commitWgmma(Context& context) {
  context.agent.wgmma.groups.push_back(context.agent.wgmma.issued.size());
}

void awaitWgmma(Context& context, std::size_t keep) {
  WgmmaQueue& queue = context.agent.wgmma;
  if (keep < queue.groups.size())
    queue.finished = std::max(queue.finished, queue.groups[queue.groups.size() - 1 - keep]);
}

std::vector<std::pair<mlir::Operation*, Behaviour>> guardsOfWgmmaResults(const DataFlow& flow) {
  llvm::SmallVector<mlir::Value> pending;
  for (mlir::Operation* op : flow.operations())
    if (flow.kindOf(op) == OpKind::WarpGroupDot)
      llvm::append_range(pending, op->getResults());
  llvm::DenseSet<mlir::Value> seen;
  llvm::MapVector<mlir::Operation*, llvm::SmallVector<mlir::Value>> uses;
  while (!pending.empty()) {
    const mlir::Value value = pending.pop_back_val();
    if (!seen.insert(value).second)
      continue;
    llvm::append_range(pending, flow.targetsOf(value));
    for (mlir::OpOperand& use : value.getUses()) {
      mlir::Operation* user = use.getOwner();
      const OpKind kind = flow.kindOf(user);
      if (kind == OpKind::WarpGroupDotWait) {
        if (integerAttribute(user, "pendings") != 0 &&
            use.getOperandNumber() < user->getNumResults())
          pending.push_back(user->getResult(use.getOperandNumber()));
      } else if (user->getName().getStringRef() == "arith.select" &&
                 user->getOperand(0).getType().isInteger(1)) {
        // Triton itself resets an accumulator this way, and leaves the wait to ptxas.
        llvm::append_range(pending, user->getResults());
      } else if (!isControlFlow(kind) &&
                 (kind != OpKind::WarpGroupDot || use.getOperandNumber() != accumulatorOperand)) {
        uses[user].push_back(value);
      }
    }
  }

  std::vector<std::pair<mlir::Operation*, Behaviour>> guards;
  for (const auto& [user, used] : uses) {
    guards.emplace_back(
        user, computation(used, [used](Context& context) { return checkFinished(context, used); }));
    guards.back().second.role = Behaviour::Role::Check;
  }
  return guards;
}

} // namespace warplint::ir
