#include "analyzer/ptx/lower/graph.h"

#include "analyzer/ptx/lower/slice.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/MathExtras.h>

#include <numeric>

namespace warplint::ptx {
namespace {

using explore::noPoint;
using explore::Point;
using explore::PointId;

/// A ring that the code indexes by itself has two or three stages, or as many as its deepest wait
/// allows, and should be gone round more than twice. One that has mbarriers is measured by their
/// phases.
constexpr unsigned leastInnerTrips = 7;
constexpr unsigned mostWantedTrips = 24;
/// A first, a middle and a last one.
constexpr unsigned outerTrips = 3;

/// How many trips of the source a trip seems to hold: what divides the count of each kind of
/// instruction. That may be too many, so it is trusted only where phases measure the ring too, or
/// where there is no ring, as nothing in the loop synchronises.
unsigned unrollingOf(const std::map<Op, unsigned>& counts) {
  const bool onlyAccesses = llvm::all_of(llvm::make_first_range(counts), isPlainMemory);
  unsigned factor = counts.contains(Op::MbarrierWait) || onlyAccesses ? 0 : 1;
  for (const auto& [op, count] : counts)
    factor = std::gcd(factor, count);
  return factor;
}

std::vector<explore::Loop> loopsOf(const Kernel& kernel) {
  const FlowGraph& flow = kernel.flow;
  unsigned innerTrips = leastInnerTrips;
  std::vector<std::map<Op, unsigned>> counts(flow.loops().size());
  std::vector<bool> polls(counts.size());
  for (const InstructionId id : kernel.checked()) {
    const Op op = kernel.at(id).op;
    if (op == Op::CpAsyncWait || op == Op::BulkWait) {
      const auto stages =
          std::clamp<std::int64_t>(kernel.operandsAt(id)[0].value, 0, mostWantedTrips) + 2;
      innerTrips = std::clamp<unsigned>(2 * stages + 1, innerTrips, mostWantedTrips);
    }
    const LoopId innermost = flow.blocks()[flow.blockOf(id)].loop;
    for (LoopId loop = innermost; loop != noIndex; loop = flow.loops()[loop].parent)
      ++counts[loop][op];
    if (isPlainMemory(op) && kernel.isPolled(id) && kernel.checkedIn(innermost) == 1)
      polls[innermost] = true;
  }
  std::vector<explore::Loop> loops;
  // Inner loops come after their parents.
  for (const auto [id, loop] : llvm::enumerate(flow.loops())) {
    const bool onlyWaits = polls[id] || kernel.onlyWaitsIn(id);
    loops.push_back({loop.parent,
                     onlyWaits
                         ? 0
                         : std::max<unsigned>(llvm::divideCeil(innerTrips, unrollingOf(counts[id])),
                                              outerTrips)});
    if (loop.parent != noIndex && !onlyWaits)
      loops[loop.parent].wantedTrips = outerTrips;
  }
  return loops;
}

/// These keep a counter rising or falling. A mask or a remainder makes it a ring's, and a few trips
/// show all that such a one does.
bool keepsTrend(Op op) {
  return op == Op::Mov || op == Op::Add || op == Op::Sub || op == Op::Mul || op == Op::Mad ||
         op == Op::Shl || op == Op::Cvt || op == Op::Setp;
}

bool movesValue(Op op) {
  return isComputation(op) || isLaneExchange(op);
}

/// Whether `use` surely sees another value of the register than the one that `source` wrote.
/// Handwritten PTX and inline assembly use one predicate for many comparisons.
bool isOverwrittenBefore(const Kernel& kernel, InstructionId use, RegisterId id,
                         InstructionId source) {
  const std::span<const InstructionId> definitions = kernel.facts.definitionsOf(id);
  const auto later = std::ranges::lower_bound(definitions, use);
  if (later == definitions.begin())
    return false;
  const InstructionId last = *std::prev(later);
  return last != source && kernel.at(last).guard == noIndex &&
         kernel.flow.blockOf(last) == kernel.flow.blockOf(use);
}

} // namespace

class Graph::Builder {
public:
  explicit Builder(Graph& graph)
      : graph_(graph), kernel_(graph.kernel_), flow_(kernel_.flow),
        slice_(kernel_, Purpose::Explore, Tracking::Constants) {}

  explore::Program run() {
    for (const BlockId block : flow_.order())
      addBlock(block);
    for (const auto& [point, way, block] : edges_)
      points_[point].next[way] = graph_.starts_[block];
    for (const auto& [point, block] : joins_)
      points_[point].join = block == noIndex ? noPoint : graph_.starts_[block];
    return {std::move(points_), loopsOf(kernel_),
            [&graph = graph_](const explore::Program&, PointId branch) {
              return graph.findChoices(branch);
            }};
  }

private:
  /// It falls through to the next one that is added.
  PointId add(Point::Kind kind, InstructionId site) {
    const auto id = static_cast<PointId>(points_.size());
    points_.push_back({kind, site, flow_.blocks()[block_].loop, {id + 1, noPoint}});
    return id;
  }

  void addEvent(InstructionId id) {
    const Op op = kernel_.at(id).op;
    const bool onlyAccesses =
        (isPlainMemory(op) && !kernel_.isPolled(id)) || (op >= Op::Ldmatrix && op <= Op::CpAsync);
    const PointId event =
        add(onlyAccesses ? Point::Kind::Access : Point::Kind::Synchronisation, id);
    points_[event].isBehindPeek = hasPeeks_ && kernel_.isSpinWait(id);
    // With no line, the opcode alone may liken two accesses, but not two barriers or waits.
    std::vector<std::pair<unsigned, unsigned>> places;
    for (const SourcePosition& frame : kernel_.module.framesOf(kernel_.at(id)))
      places.emplace_back(frame.line, frame.column);
    if (onlyAccesses || !places.empty())
      points_[event].original =
          originals_.try_emplace({kernel_.at(id).opcode, std::move(places)}, event).first->second;
  }

  void addBlock(BlockId block) {
    block_ = block;
    const Block& info = flow_.blocks()[block];
    graph_.starts_[block] = add(Point::Kind::Passage, info.begin);
    llvm::MapVector<std::uint64_t, std::vector<InstructionId>> byGuard;
    for (InstructionId id = info.begin; id < info.end; ++id)
      if (kernel_.isChecked(id))
        byGuard[slice_.isSpeculative(id) ? std::uint64_t{id} << 33 | (noIndex - 1)
                                         : kernel_.guardKeyOf(id)]
            .push_back(id);
    for (const auto& [key, events] : byGuard) {
      const bool isGuarded =
          kernel_.at(events[0]).guard != noIndex || slice_.isSpeculative(events[0]);
      const PointId branch = isGuarded ? add(Point::Kind::Branch, events[0]) : noPoint;
      for (const InstructionId id : events) {
        addEvent(id);
        graph_.branches_[id] = branch;
      }
      if (!isGuarded)
        continue;
      const auto after = static_cast<PointId>(points_.size());
      points_[branch].next = {after, branch + 1};
      points_[branch].join = after;
    }
    addEnd(info);
  }

  PointId addBranch(const Block& info, BlockId target) {
    const PointId branch = add(Point::Kind::Branch, info.end - 1);
    edges_.emplace_back(branch, true, target);
    joins_.emplace_back(branch, info.postDominator);
    return branch;
  }

  void addEnd(const Block& info) {
    std::span<const BlockId> targets = info.successors;
    if (targets.size() < 2) {
      const PointId end = add(Point::Kind::Passage, info.begin);
      points_[end].next[0] = noPoint;
      if (!targets.empty())
        edges_.emplace_back(end, false, targets[0]);
      return;
    }
    const InstructionId site = info.end - 1;
    if (kernel_.at(site).op != Op::Brx) {
      graph_.branches_[site] = addBranch(info, targets.front());
    } else {
      if (kernel_.at(site).guard != noIndex) {
        graph_.branches_[site] = addBranch(info, targets.back());
        targets = targets.first(targets.size() - 1);
      }
      graph_.firstCases_[site] = points_.size();
      for (const BlockId target : targets.first(targets.size() - 1))
        addBranch(info, target);
    }
    edges_.emplace_back(points_.size() - 1, false, targets.back());
  }

  Graph& graph_;
  const Kernel& kernel_;
  const FlowGraph& flow_;
  const Slice slice_;
  const bool hasPeeks_ = llvm::any_of(kernel_.checked(), [this](InstructionId id) {
    return kernel_.at(id).op == Op::MbarrierWait && !kernel_.isSpinWait(id);
  });
  BlockId block_ = 0;
  std::vector<Point> points_;
  /// By opcode and place in the source.
  std::map<std::pair<const Opcode*, std::vector<std::pair<unsigned, unsigned>>>, PointId>
      originals_;
  std::vector<std::tuple<PointId, bool, BlockId>> edges_;
  std::vector<std::pair<PointId, BlockId>> joins_;
};

Graph::Graph(const Kernel& kernel)
    : kernel_(kernel), branches_(kernel.function.instructions.size(), noPoint),
      starts_(kernel.flow.blocks().size(), noPoint), program_(Builder(*this).run()) {
  for (RegisterId id = 0; id < kernel.function.registers.size(); ++id)
    if (kernel.facts.definitionsOf(id).size() > 1)
      variables_.push_back(id);
}

std::vector<PointId> Graph::branchesFedBy(const std::vector<RegisterId>& registers,
                                          bool (*passes)(Op)) const {
  // Each register with the instruction that has passed the value to it.
  llvm::SetVector<std::pair<RegisterId, InstructionId>> reached;
  for (const RegisterId id : registers)
    reached.insert({id, noIndex});
  llvm::SetVector<PointId> branches;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const auto [id, source] = reached[next];
    for (const InstructionId use : kernel_.facts.usesOf(id)) {
      const Instruction& instruction = kernel_.at(use);
      if (source != noIndex && isOverwrittenBefore(kernel_, use, id, source))
        continue;
      if (instruction.guard == id && branches_[use] != noPoint)
        branches.insert(branches_[use]);
      if (passes(instruction.op) || instruction.opcode->type.kind == Type::Kind::Predicate)
        kernel_.function.forResultsOf(instruction,
                                      [&](RegisterId result) { reached.insert({result, use}); });
    }
  }
  return {branches.begin(), branches.end()};
}

// A flag or a sentinel is a constant on some path. What is computed on every path keeps the taint
// of its operands, and a loop's own state is covered by the loop's goals.
std::vector<PointId> Graph::findChoices(PointId branch) const {
  const auto isUnder = [&](InstructionId id) {
    const PointId start = starts_[kernel_.flow.blockOf(id)];
    return start != noPoint && (program_.regionOf(branch, true).points[start] ||
                                program_.regionOf(branch, false).points[start]);
  };
  const auto setsConstant = [&](InstructionId id) {
    return kernel_.at(id).op == Op::Mov &&
           kernel_.operandsAt(id)[1].kind == Operand::Kind::Immediate;
  };
  std::vector<RegisterId> chosen;
  for (const RegisterId id : variables_) {
    const auto definitions = kernel_.facts.definitionsOf(id);
    if (llvm::any_of(definitions, setsConstant) && llvm::any_of(definitions, isUnder) &&
        !llvm::all_of(kernel_.facts.usesOf(id), isUnder))
      chosen.push_back(id);
  }
  return branchesFedBy(chosen, movesValue);
}

const std::vector<PointId>& Graph::testsOfCounters(LoopId loop) const {
  const auto [entry, isNew] = testsOfCounters_.try_emplace(loop);
  if (!isNew)
    return entry->second;
  const auto isInside = [&](InstructionId id) {
    return kernel_.flow.isInLoop(kernel_.flow.blockOf(id), loop);
  };
  std::vector<RegisterId> counters;
  for (const RegisterId id : variables_) {
    const auto steps = [&](InstructionId definition) {
      const auto operands = kernel_.operandsAt(definition);
      return kernel_.at(definition).op == Op::Add && operands[1].kind == Operand::Kind::Register &&
             operands[1].id == id && operands[2].kind == Operand::Kind::Immediate;
    };
    const auto inside = llvm::make_filter_range(kernel_.facts.definitionsOf(id), isInside);
    if (!inside.empty() && llvm::all_of(inside, steps))
      counters.push_back(id);
  }
  entry->second = branchesFedBy(counters, keepsTrend);
  return entry->second;
}

} // namespace warplint::ptx
