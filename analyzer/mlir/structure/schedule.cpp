#include "analyzer/mlir/structure/schedule.h"

#include "analyzer/mlir/model/operations.h"
#include "analyzer/mlir/model/release.h"
#include "analyzer/mlir/model/types.h"

namespace warplint::ir {
namespace {

/// What an iteration argument of `loop`, or of a loop in it, holds in the next iteration.
mlir::Value nextValueOf(mlir::BlockArgument argument, mlir::Operation* loop) {
  mlir::Block* block = argument.getOwner();
  mlir::Operation* owner = block->getParentOp();
  if (kindOf(owner) != OpKind::For || !loop->isAncestor(owner) || argument.getArgNumber() == 0 ||
      block->empty() || argument.getArgNumber() > block->back().getNumOperands())
    return nullptr;
  return block->back().getOperand(argument.getArgNumber() - 1);
}

std::optional<Flow> flowTo(mlir::OpOperand& use, mlir::Operation* loop) {
  llvm::SmallPtrSet<mlir::Value, 4> passed;
  mlir::Value value = use.get();
  while (auto argument = llvm::dyn_cast_if_present<mlir::BlockArgument>(value)) {
    if (!passed.insert(argument).second)
      return std::nullopt;
    value = nextValueOf(argument, loop);
  }
  if (!value || isToken(value.getType()) || !loop->isProperAncestor(value.getDefiningOp()))
    return std::nullopt;
  return Flow{llvm::cast<mlir::OpResult>(value), &use, static_cast<unsigned>(passed.size())};
}

/// Nothing if the attribute that decides is malformed.
std::optional<PartitionSet> partitionsRunning(mlir::Operation* op, mlir::Operation* loop) {
  mlir::Operation* top = bodyOf(loop).findAncestorOpInBlock(*op);
  if (llvm::isa_and_present<mlir::IntegerAttr>(top->getAttr(partitionName)))
    op = top;
  for (; op != loop; op = op->getParentOp())
    if (const mlir::Attribute attribute = op->getAttr(partitionName))
      return parsePartitions(attribute);
  return PartitionSet();
}

std::optional<PartitionSet> partitionsHolding(mlir::Operation* op, unsigned result,
                                              mlir::Operation* loop) {
  const auto outputs = op->getAttrOfType<mlir::ArrayAttr>(partitionOutputsName);
  if (outputs && result < outputs.size())
    return parsePartitions(outputs[result]);
  return partitionsRunning(op, loop);
}

/// What is passed on to a result is needed only where that result is.
std::optional<PartitionSet> partitionsUsing(mlir::OpOperand& use, mlir::Operation* loop) {
  mlir::Operation* op = use.getOwner();
  const unsigned number = use.getOperandNumber();
  if (kindOf(op) == OpKind::Yield && op->getParentOp()->hasAttr(partitionOutputsName))
    return partitionsHolding(op->getParentOp(), number, loop);
  if (kindOf(op) == OpKind::For && number >= boundsCount)
    return partitionsHolding(op, number - boundsCount, loop);
  return partitionsRunning(op, loop);
}

/// A tile that TMA loads gets a ring of buffers of its own, whatever the stages are.
bool loadsTile(mlir::Operation* op) {
  const llvm::StringRef name = op->getName().getStringRef();
  return name == "tt.descriptor_load" || name == "tt.descriptor_gather";
}

/// Whether `op` is work for TMA or the tensor core, at any step of its lowering.
bool isIssued(mlir::Operation* op) {
  const OpKind kind = kindOf(op);
  const llvm::StringRef name = op->getName().getStringRef();
  return kind == OpKind::Mma || kind == OpKind::TmaLoad || kind == OpKind::TmaStore ||
         name.starts_with("tt.descriptor_") || name.starts_with("nvws.descriptor_");
}

/// From 3.7 on, Triton puts all partitions but the MMA's into stage 0. It also numbers those that
/// issue work last, which gives it away: earlier releases put further partitions that compute after
/// them. A loop that either could have made gets the benefit of the doubt.
bool mayShareStages(const Module& module, mlir::Operation* loop) {
  const auto stages = loop->getAttrOfType<mlir::ArrayAttr>(partitionStagesName);
  const auto last = static_cast<std::int32_t>(stages ? stages.size() : 0) - 1;
  const auto isIssuedByLast = [&](mlir::Operation* op) {
    const auto set = op->getAttrOfType<mlir::DenseI32ArrayAttr>(partitionName);
    return set && llvm::is_contained(set.asArrayRef(), last) && isIssued(op)
               ? mlir::WalkResult::interrupt()
               : mlir::WalkResult::advance();
  };
  return hasBareDescriptor(module) || loop->walk(isIssuedByLast).wasInterrupted();
}

} // namespace

mlir::Block& bodyOf(mlir::Operation* loop) {
  return loop->getRegion(0).front();
}

std::optional<PartitionSet> parsePartitions(mlir::Attribute attribute) {
  if (const auto single = llvm::dyn_cast<mlir::IntegerAttr>(attribute)) {
    if (const auto index = single.getValue().trySExtValue())
      return PartitionSet{*index};
    return std::nullopt;
  }
  const auto list = integerList(attribute);
  if (!list || list->empty())
    return std::nullopt;
  return PartitionSet(list->begin(), list->end());
}

std::vector<Flow> flowsIn(mlir::Operation* loop) {
  std::vector<Flow> flows;
  bodyOf(loop).walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    if (op->getParentOp() == loop && kindOf(op) == OpKind::Yield)
      return;
    for (mlir::OpOperand& use : op->getOpOperands())
      if (const auto flow = flowTo(use, loop))
        flows.push_back(*flow);
  });
  return flows;
}

std::vector<Crossing> crossingsIn(const Module& module, mlir::Operation* loop) {
  const bool allMayTie = mayShareStages(module, loop);
  std::vector<Crossing> crossings;
  for (const Flow& flow : flowsIn(loop)) {
    const auto producers = partitionsHolding(flow.producer(), flow.value.getResultNumber(), loop);
    const auto consumers = partitionsUsing(*flow.use, loop);
    if (!producers || !consumers || producers->empty())
      continue;
    const bool mayTie = allMayTie || loadsTile(flow.producer()) || loadsTile(flow.consumer());
    const bool runsAhead = loadsTile(flow.producer()) &&
                           flow.producer()->hasAttrOfType<mlir::DenseI32ArrayAttr>(partitionName);
    const std::int64_t slack = std::int64_t{flow.distance} - (mayTie ? 0 : 1);
    if (consumers->empty())
      crossings.push_back({flow, *producers, std::nullopt});
    for (const std::int64_t consumer : *consumers)
      if (!llvm::is_contained(*producers, consumer))
        crossings.push_back({flow, *producers, consumer, slack, runsAhead});
  }
  return crossings;
}

std::optional<Slot> slotOf(mlir::Operation* op) {
  const auto stage = integerAttribute(op, pipelineStageName);
  const auto cluster = integerAttribute(op, pipelineClusterName);
  if (!stage || !cluster || *stage < 0 || *cluster < 0)
    return std::nullopt;
  return Slot{*stage, *cluster};
}

bool TimedFlow::holds(Slot producerSlot, Slot consumerSlot) const {
  producerSlot.stage -= distance;
  // Within one cluster, operations keep the order of the text.
  return producerSlot < consumerSlot ||
         (producerSlot == consumerSlot && producer->isBeforeInBlock(consumer));
}

std::vector<TimedFlow> timedFlowsIn(mlir::Operation* loop) {
  mlir::Block& body = bodyOf(loop);
  std::vector<TimedFlow> timed;
  if (llvm::none_of(body, [](mlir::Operation& op) { return op.hasAttr(pipelineStageName); }))
    return timed;
  for (const Flow& flow : flowsIn(loop)) {
    mlir::Operation* consumer = body.findAncestorOpInBlock(*flow.consumer());
    if (flow.producer()->getBlock() == &body && flow.producer() != consumer &&
        slotOf(flow.producer()) && slotOf(consumer))
      timed.push_back({flow.producer(), consumer, flow.distance});
  }
  return timed;
}

} // namespace warplint::ir
