// Moving operations between partitions, to break a cycle or a dependence of the root.
#include "analyzer/mlir/structure/schedule.h"
#include "rewriter/mlir/structure_fixes.h"
#include "rewriter/ranking.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint::mlirfix {
namespace {

using Operations = llvm::SetVector<mlir::Operation*>;
/// Nothing for the root.
using Home = std::optional<std::int64_t>;

enum class Direction { Users, Sources };

struct Move {
  Operations ops;
  Home from;
  std::int64_t to = 0;
};

bool isIn(mlir::Operation* op, Home home) {
  const mlir::Attribute attribute = op->getAttr(ir::partitionName);
  if (!attribute || !home)
    return !attribute && !home;
  return ir::parsePartitions(attribute) == ir::PartitionSet{*home};
}

/// The operation directly in the loop that holds `start`, and all of its partition that depend on
/// it, or that it depends on. Left behind, they would only carry the dependence on.
Operations closureOf(mlir::Operation* loop, mlir::Operation* start, Home home,
                     Direction direction) {
  mlir::Block& body = ir::bodyOf(loop);
  const std::vector<ir::Flow> flows = ir::flowsIn(loop);
  Operations ops;
  ops.insert(body.findAncestorOpInBlock(*start));
  for (std::size_t next = 0; next < ops.size(); ++next) {
    for (const ir::Flow& flow : flows) {
      mlir::Operation* near = body.findAncestorOpInBlock(*flow.producer());
      mlir::Operation* far = body.findAncestorOpInBlock(*flow.consumer());
      if (direction == Direction::Sources)
        std::swap(near, far);
      if (near == ops[next] && isIn(far, home) && (!home || flow.distance == 0))
        ops.insert(far);
    }
  }
  return ops;
}

class MoveWriter {
public:
  MoveWriter(const ir::Module& module, mlir::Operation* loop, const Move& move)
      : editor_(module), loop_(loop), move_(move) {
    ir::bodyOf(loop).walk([&](mlir::Operation* op) {
      if (const mlir::Attribute attribute = op->getAttr(ir::partitionName))
        example_ = attribute;
    });
  }

  Fix write() && {
    for (mlir::Operation* top : move_.ops)
      top->walk([&](mlir::Operation* op) { retag(op, op == top); });
    retagLoopOutputs();
    const std::string first = titleOf(move_.ops.front());
    const std::size_t others = move_.ops.size() - 1;
    return editor_.finish("Move " + first +
                              (others ? " and " + std::to_string(others) + " more" : "") +
                              " to partition " + std::to_string(move_.to),
                          Safety::Unsafe);
  }

private:
  bool usesSets() const { return !llvm::isa_and_present<mlir::IntegerAttr>(example_); }

  /// `old` after the move, in the loop's own spelling.
  std::string moved(mlir::Attribute old) const {
    if (!usesSets()) {
      const bool isTyped = !llvm::cast<mlir::IntegerAttr>(example_).getType().isInteger(64);
      return std::to_string(move_.to) + (isTyped ? " : i32" : "");
    }
    ir::PartitionSet set =
        old ? ir::parsePartitions(old).value_or(ir::PartitionSet()) : ir::PartitionSet();
    if (set.empty() || (move_.from && llvm::is_contained(set, *move_.from))) {
      llvm::erase_if(set, [&](std::int64_t p) { return p == move_.from || p == move_.to; });
      set.insert(llvm::lower_bound(set, move_.to), move_.to);
    }
    const auto numbers = llvm::map_range(set, [](std::int64_t p) { return std::to_string(p); });
    return "array<i32: " + llvm::join(numbers, ", ") + ">";
  }

  void retag(mlir::Operation* op, bool isTop) {
    const mlir::Attribute old = op->getAttr(ir::partitionName);
    if (editor_.module().textOf(op) && (isTop || old))
      editor_.setAttribute(op, ir::partitionName, moved(old));
    retagOutputs(op, [](unsigned) { return true; });
  }

  void retagOutputs(mlir::Operation* op, llvm::function_ref<bool(unsigned)> hasMoved) {
    const auto outputs = op->getAttrOfType<mlir::ArrayAttr>(ir::partitionOutputsName);
    if (!outputs || !usesSets())
      return;
    std::vector<std::string> entries;
    for (const auto& [number, output] : llvm::enumerate(outputs)) {
      if (hasMoved(number))
        entries.push_back(moved(output));
      else
        llvm::raw_string_ostream(entries.emplace_back()) << output;
    }
    editor_.setAttribute(op, ir::partitionOutputsName, "[" + llvm::join(entries, ", ") + "]");
  }

  void retagLoopOutputs() {
    const mlir::ValueRange yielded = ir::bodyOf(loop_).back().getOperands();
    retagOutputs(loop_, [&](unsigned number) {
      return number < yielded.size() && move_.ops.contains(yielded[number].getDefiningOp());
    });
  }

  Editor editor_;
  mlir::Operation* loop_;
  const Move& move_;
  mlir::Attribute example_;
};

std::vector<Fix> fewestFirst(const ir::Module& module, mlir::Operation* loop,
                             std::vector<Move> moves) {
  rewriter::sortByKey(moves, [](const Move& move) { return move.ops.size(); });
  std::vector<Fix> fixes;
  fixes.reserve(moves.size());
  for (const Move& move : moves)
    fixes.push_back(MoveWriter(module, loop, move).write());
  return fixes;
}

} // namespace

std::vector<Fix> movesOutOfRoot(const ir::Module& module, mlir::Operation* loop,
                                const exec::Dependence& edge) {
  mlir::Operation* user = operationAt(module, edge.consumer.site);
  if (!user)
    return {};
  const Operations ops = closureOf(loop, user, std::nullopt, Direction::Users);
  // Beside the producer, or else beside one of those that use the result.
  llvm::SmallSetVector<std::int64_t, 4> homes;
  homes.insert(edge.producer.partition);
  for (mlir::Operation* op : ops)
    for (mlir::Operation* next : op->getUsers())
      if (const mlir::Attribute attribute = next->getAttr(ir::partitionName))
        homes.insert_range(ir::parsePartitions(attribute).value_or(ir::PartitionSet()));
  std::vector<Move> moves;
  for (const std::int64_t home : homes)
    moves.push_back({ops, std::nullopt, home});
  return fewestFirst(module, loop, std::move(moves));
}

std::vector<Fix> movesOffCycle(const ir::Module& module, mlir::Operation* loop,
                               const std::vector<exec::Dependence>& cycle) {
  std::vector<Move> moves;
  for (const exec::Dependence& edge : llvm::reverse(cycle)) {
    const std::int64_t source = edge.producer.partition;
    const std::int64_t target = edge.consumer.partition;
    if (mlir::Operation* consumer = operationAt(module, edge.consumer.site))
      moves.push_back({closureOf(loop, consumer, target, Direction::Users), target, source});
    if (mlir::Operation* producer = operationAt(module, edge.producer.site))
      moves.push_back({closureOf(loop, producer, source, Direction::Sources), source, target});
  }
  return fewestFirst(module, loop, std::move(moves));
}

} // namespace warplint::mlirfix
