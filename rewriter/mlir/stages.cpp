// The least change of a loop's stages that satisfies all its dependences.
#include "analyzer/mlir/model/types.h"
#include "analyzer/mlir/structure/partition_graph.h"
#include "rewriter/mlir/least_change.h"
#include "rewriter/mlir/structure_fixes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint::mlirfix {
namespace {

llvm::StringRef attributeText(const ir::Module& module, mlir::Operation* op,
                              std::string_view name) {
  const ir::OpText& text = *module.textOf(op);
  const auto found = std::ranges::find(text.attributes, name, &ir::AttributeText::name);
  return found == text.attributes.end() ? std::string_view() : module.source->slice(found->value);
}

/// Replaces the number that `entry` starts with, and keeps its type.
void setNumber(Editor& editor, llvm::StringRef entry, std::int64_t number) {
  const llvm::StringRef digits =
      entry.ltrim().take_until([](char c) { return c == ' ' || c == ':'; });
  if (digits != std::to_string(number))
    editor.replace(rangeOf(editor.module(), digits), std::to_string(number));
}

/// No stages satisfy a cycle, so its edges are left to the fix that breaks it.
std::vector<Constraint> partitionConstraints(const ir::Module& module, mlir::Operation* loop,
                                             const std::vector<ir::Slot>& stages) {
  const auto exists = [&](std::int64_t p) { return p >= 0 && std::cmp_less(p, stages.size()); };
  const std::vector<ir::Crossing> crossings = ir::crossingsIn(module, loop);
  const ir::PartitionGraph graph(crossings);
  std::vector<Constraint> constraints;
  for (const ir::Crossing& crossing : crossings) {
    if (!crossing.consumer || !exists(*crossing.consumer) ||
        !llvm::all_of(crossing.producers, exists) || graph.isOnCycle(crossing))
      continue;
    const auto producer =
        std::ranges::min_element(crossing.producers, {}, [&](std::int64_t p) { return stages[p]; });
    constraints.push_back({static_cast<std::size_t>(*producer),
                           static_cast<std::size_t>(*crossing.consumer), crossing.slack});
  }
  return constraints;
}

} // namespace

std::vector<Fix> partitionStageChanges(const ir::Module& module, mlir::Operation* loop) {
  const auto listed = ir::integerList(loop->getAttr(ir::partitionStagesName));
  const llvm::StringRef text = attributeText(module, loop, ir::partitionStagesName);
  if (!listed || !text.starts_with("["))
    return {};
  std::vector<ir::Slot> stages;
  for (const std::int64_t stage : *listed)
    stages.push_back({std::max<std::int64_t>(stage, 0)});
  const auto changed = leastChange(stages, partitionConstraints(module, loop, stages));
  if (!changed)
    return {};

  Editor editor(module);
  std::string list;
  for (const auto& [entry, slot] :
       llvm::zip(ir::splitParameters(text.drop_front().drop_back()), *changed)) {
    setNumber(editor, entry, slot.stage);
    list += (list.empty() ? "" : ", ") + std::to_string(slot.stage);
  }
  return {editor.finish("Set the partitions' stages to [" + list + "]", Safety::Unsafe)};
}

std::vector<Fix> pipelineSlotChanges(const ir::Module& module, mlir::Operation* loop) {
  llvm::SetVector<mlir::Operation*> ops;
  llvm::DenseMap<mlir::Operation*, std::size_t> indices;
  std::vector<ir::Slot> slots;
  const auto indexOf = [&](mlir::Operation* op) {
    if (ops.insert(op)) {
      indices[op] = slots.size();
      slots.push_back(*ir::slotOf(op));
    }
    return indices[op];
  };
  std::vector<Constraint> constraints;
  for (const ir::TimedFlow& flow : ir::timedFlowsIn(loop))
    constraints.push_back({indexOf(flow.producer), indexOf(flow.consumer), flow.distance,
                           flow.producer->isBeforeInBlock(flow.consumer)});
  const auto changed = leastChange(slots, constraints);
  if (!changed)
    return {};

  Editor editor(module);
  std::vector<std::string> moves;
  for (const auto& [op, old, slot] : llvm::zip(ops, slots, *changed)) {
    if (slot == old)
      continue;
    setNumber(editor, attributeText(module, op, ir::pipelineStageName), slot.stage);
    setNumber(editor, attributeText(module, op, ir::pipelineClusterName), slot.cluster);
    moves.push_back(titleOf(op) + " to stage " + std::to_string(slot.stage) + ", cluster " +
                    std::to_string(slot.cluster));
  }
  return {editor.finish("Move " + llvm::join(moves, " and "), Safety::Unsafe)};
}

} // namespace warplint::mlirfix
