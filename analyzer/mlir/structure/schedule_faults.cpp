// 1. Check the attributes themselves. A bad one takes only its own dependences out of what follows.
// 2. Report each root operation that uses a partition's value.
// 3. Find the cycles among the dependences within one iteration.
// 4. Check the stages along every dependence that is on no cycle: no stages could satisfy a cycle.
// 5. Check the pipeline's slots.
#include "analyzer/mlir/structure/schedule_faults.h"

#include "analyzer/mlir/model/operations.h"
#include "analyzer/mlir/structure/partition_graph.h"

#include <set>

namespace warplint::ir {
namespace {

using Kind = exec::ScheduleFault::Kind;

std::string spelling(mlir::Attribute attribute) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  attribute.print(stream, /*elideType=*/true);
  return text;
}

/// Splitting a loop leaves stray partition attributes on its copies.
bool isSplit(mlir::Operation* loop) {
  for (mlir::Operation* op = loop->getParentOp(); op; op = op->getParentOp())
    if (kindOf(op) == OpKind::WarpSpecialize || op->getName().getStringRef() == "nvws.warp_group")
      return true;
  return false;
}

bool lacksStages(mlir::Operation* loop) {
  const auto hasPartition = [](mlir::Operation& op) { return op.hasAttr(partitionName); };
  if (llvm::none_of(bodyOf(loop), hasPartition) || isSplit(loop))
    return false;
  // An inner loop shares the list of an outer one, and that one is reported if there is none.
  for (mlir::Operation* op = loop->getParentOp(); op; op = op->getParentOp())
    if (kindOf(op) == OpKind::For &&
        (op->hasAttr(partitionStagesName) || llvm::any_of(bodyOf(op), hasPartition)))
      return false;
  return true;
}

/// Whether the loop's slots are leftovers, which Triton has used already or will give out anew.
bool hasStaleSlots(mlir::Operation* loop) {
  // Each partition's copy of a specialised loop is scheduled once more.
  if (loop->hasAttr("ttg.warp_specialize.tag") ||
      llvm::isa_and_present<mlir::DenseI32ArrayAttr>(loop->getAttr(partitionName)) ||
      loop->hasAttr("tt.warp_specialize"))
    return true;
  // Expanding a loop peels a prologue that keeps its slots, and adds predicates that have none.
  const auto hasSlot = [](mlir::Operation& op) { return op.hasAttr(pipelineStageName); };
  const auto prologue = llvm::make_range(loop->getBlock()->begin(), loop->getIterator());
  const auto body = llvm::drop_end(bodyOf(loop));
  return !hasSlot(*loop) && llvm::any_of(prologue, hasSlot) &&
         (!loop->hasAttr("tt.scheduled_max_stage") || !llvm::all_of(body, hasSlot));
}

class LoopChecker {
public:
  LoopChecker(const Module& module, mlir::Operation* loop) : module_(module), loop_(loop) {}

  std::vector<exec::ScheduleFault> run() && {
    if (loop_->hasAttr(partitionStagesName))
      checkStageList();
    else if (lacksStages(loop_))
      add(Kind::MissingStages, loop_);
    // Whatever has been found so far, the loop is partitioned.
    if (loop_->hasAttr(partitionStagesName) || !faults_.empty())
      checkPartitions();
    checkPipeline();
    return std::move(faults_);
  }

private:
  exec::ScheduleFault& add(Kind kind, mlir::Operation* culprit, std::string value = {}) {
    return faults_.emplace_back(exec::ScheduleFault{
        kind, module_.siteOf(loop_), module_.siteOf(culprit), std::move(value), stages_.size()});
  }

  void checkStageList() {
    const mlir::Attribute attribute = loop_->getAttr(partitionStagesName);
    const auto list = llvm::dyn_cast<mlir::ArrayAttr>(attribute);
    if (!list) {
      add(Kind::MalformedStages, loop_, spelling(attribute));
      return;
    }
    hasList_ = true;
    for (const mlir::Attribute entry : list) {
      const auto integer = llvm::dyn_cast<mlir::IntegerAttr>(entry);
      std::optional<std::int64_t> stage;
      if (integer && integer.getValue().isSignedIntN(32))
        stage = integer.getValue().getSExtValue();
      if (!stage || *stage < 0) {
        add(stage ? Kind::NegativeStage : Kind::MalformedStages, loop_, spelling(entry));
        stage.reset();
      }
      stages_.push_back(stage);
    }
  }

  bool exists(std::int64_t partition) const {
    return partition >= 0 && (!hasList_ || std::cmp_less(partition, stages_.size()));
  }

  std::optional<std::int64_t> stageOf(std::int64_t partition) const {
    return hasList_ ? stages_[partition] : std::nullopt;
  }

  void checkPartitionAttribute(mlir::Operation* op) {
    const mlir::Attribute attribute = op->getAttr(partitionName);
    if (!attribute)
      return;
    const auto partitions = parsePartitions(attribute);
    if (!partitions) {
      add(Kind::MalformedPartition, op, spelling(attribute));
      return;
    }
    const auto listed = integerList(loop_->getAttr(partitionName));
    for (const std::int64_t partition : *partitions) {
      if (!exists(partition))
        add(Kind::PartitionOutOfRange, op, std::to_string(partition));
      else if (listed && !llvm::is_contained(*listed, partition))
        add(Kind::PartitionNotListed, op, std::to_string(partition));
    }
  }

  exec::Dependence describe(const Crossing& crossing, std::int64_t producer) const {
    const std::int64_t consumer = crossing.consumer.value_or(producer);
    return {{module_.siteOf(crossing.flow.producer()), producer, stageOf(producer).value_or(0)},
            {module_.siteOf(crossing.flow.consumer()), consumer, stageOf(consumer).value_or(0)},
            crossing.flow.distance};
  }

  void checkPartitions() {
    loop_->walk<mlir::WalkOrder::PreOrder>(
        [&](mlir::Operation* op) { checkPartitionAttribute(op); });
    std::vector<Crossing> crossings = crossingsIn(module_, loop_);
    llvm::erase_if(crossings, [&](const Crossing& crossing) {
      return !llvm::all_of(crossing.producers, [&](std::int64_t p) { return exists(p); }) ||
             (crossing.consumer && !exists(*crossing.consumer));
    });
    checkRoot(crossings);
    const PartitionGraph graph(crossings);
    for (const PartitionGraph::Path& cycle : graph.cycles()) {
      std::vector<exec::Dependence>& edges = add(Kind::Cycle, loop_).edges;
      for (const Crossing* crossing : cycle)
        edges.push_back(describe(*crossing, crossing->producers.front()));
    }
    checkPartitionStages(crossings, graph);
  }

  void checkRoot(const std::vector<Crossing>& crossings) {
    llvm::SmallPtrSet<mlir::Operation*, 4> reported;
    for (const Crossing& crossing : crossings)
      if (!crossing.consumer && reported.insert(crossing.flow.consumer()).second)
        add(Kind::RootDependency, crossing.flow.consumer()).edges = {
            describe(crossing, crossing.producers.front())};
  }

  void checkPartitionStages(const std::vector<Crossing>& crossings, const PartitionGraph& graph) {
    std::set<std::tuple<std::int64_t, std::int64_t, unsigned>> reported;
    for (const Crossing& crossing : crossings) {
      if (!crossing.consumer || graph.isOnCycle(crossing))
        continue;
      // An unknown stage sorts first, and then nothing is said.
      const std::int64_t producer = *std::ranges::min_element(
          crossing.producers, {}, [&](std::int64_t partition) { return stageOf(partition); });
      const auto made = stageOf(producer);
      const auto used = stageOf(*crossing.consumer);
      const unsigned distance = crossing.flow.distance;
      if (made && used && *made > *used + crossing.slack &&
          reported.emplace(producer, *crossing.consumer, distance).second)
        add(Kind::PartitionStage, crossing.flow.consumer()).edges = {describe(crossing, producer)};
    }
  }

  void checkPipelineAttributes() {
    for (mlir::Operation& op : bodyOf(loop_)) {
      for (const llvm::StringRef name : {pipelineStageName, pipelineClusterName}) {
        const mlir::Attribute attribute = op.getAttr(name);
        if (attribute && integerAttribute(&op, name).value_or(-1) < 0)
          add(Kind::BadPipelineStage, &op, name.str() + " = " + spelling(attribute));
      }
    }
  }

  void checkPipeline() {
    checkPipelineAttributes();
    if (hasStaleSlots(loop_))
      return;
    llvm::SmallPtrSet<mlir::Operation*, 4> reported;
    for (const TimedFlow& flow : timedFlowsIn(loop_)) {
      const Slot made = *slotOf(flow.producer);
      const Slot used = *slotOf(flow.consumer);
      if (flow.holds(made, used) || !reported.insert(flow.producer).second)
        continue;
      const bool sameStep = made.stage - flow.distance == used.stage;
      add(sameStep ? Kind::PipelineCluster : Kind::PipelineStage, flow.consumer).edges = {
          {{module_.siteOf(flow.producer), 0, made.stage, made.cluster},
           {module_.siteOf(flow.consumer), 0, used.stage, used.cluster},
           flow.distance}};
    }
  }

  const Module& module_;
  mlir::Operation* loop_;
  bool hasList_ = false;
  /// Nothing for an entry that is no stage.
  std::vector<std::optional<std::int64_t>> stages_;
  std::vector<exec::ScheduleFault> faults_;
};

} // namespace

std::vector<exec::ScheduleFault> scheduleFaultsOf(const Module& module, mlir::Operation* loop) {
  if (loop->getNumRegions() == 0 || loop->getRegion(0).empty() || bodyOf(loop).empty())
    return {};
  return LoopChecker(module, loop).run();
}

} // namespace warplint::ir
