#include "analyzer/mlir/interpreter/program.h"

#include "analyzer/mlir/interpreter/context.h"
#include "analyzer/mlir/interpreter/slice.h"

namespace warplint::ir {
namespace {

using Kind = Instruction::Kind;

/// Calls and regions, one inside another.
constexpr unsigned deepestNest = 512;
constexpr std::size_t mostOperations = 1'000'000;

class Compiler {
public:
  explicit Compiler(Semantics& semantics)
      : semantics_(semantics), flow_(semantics.flow), slice_(semantics, program_.behaviours) {}

  Program compile() && {
    mlir::Operation* kernel = semantics_.kernel;
    frames_.push_back(Frame{kernel, Frame::Slots()});
    std::vector<mlir::Value> arguments = slice_.arguments();
    std::ranges::sort(arguments, {}, orderOf);
    for (const mlir::Value argument : arguments)
      execute(kernel, program_.behaviours.emplace_back(semantics_.behaviourOf(argument)), argument);
    if (slice_.holds(kernel))
      emitRegion(kernel->getRegion(0), {});
    execute(kernel, program_.behaviours.emplace_back(semantics_.epilogue()), {});
    emit(Kind::Exit, kernel);
    assignLoops();
    return std::move(program_);
  }

private:
  /// One inlined copy of a function.
  struct Frame {
    using Slots = llvm::DenseMap<mlir::Value, Slot>;

    mlir::Operation* function = nullptr;
    Slots slots;
  };
  using Slots = llvm::SmallVector<Slot, 4>;

  /// Where the values of a region's terminator go, and what chose the region.
  struct Exit {
    Slots results;
    Slots deciders;
  };

  static unsigned orderOf(mlir::Value value) {
    const auto argument = mlir::dyn_cast<mlir::BlockArgument>(value);
    return argument ? argument.getArgNumber() : ~0U;
  }

  Slot slotOf(mlir::Value value) {
    const auto [entry, isNew] = frames_.back().slots.try_emplace(value, program_.slotCount);
    program_.slotCount += isNew ? 1 : 0;
    return entry->second;
  }

  Slots slotsOf(mlir::ValueRange values) {
    Slots slots;
    for (const mlir::Value value : values)
      slots.push_back(slice_.holds(value) ? slotOf(value) : noSlot);
    return slots;
  }

  Pc next() const { return program_.instructions.size(); }

  Pc emit(Kind kind, mlir::Operation* op, Slots operands = {}, Pc target = 0) {
    program_.instructions.push_back({.kind = kind,
                                     .site = flow_.siteOf(op),
                                     .operands = std::move(operands),
                                     .target = target});
    return next() - 1;
  }

  /// Makes the jump at `from` lead to the next instruction.
  void land(Pc from) { program_.instructions[from].target = next(); }

  void move(mlir::Operation* op, const Slots& from, const Slots& to, const Slots& deciders = {}) {
    Instruction copy{.kind = Kind::Move, .site = flow_.siteOf(op)};
    for (const auto [source, target] : llvm::zip(from, to))
      if (source != noSlot && target != noSlot) {
        copy.operands.push_back(source);
        copy.results.push_back(target);
      }
    copy.operands.append(deciders);
    if (!copy.results.empty())
      program_.instructions.push_back(std::move(copy));
  }

  void execute(mlir::Operation* op, const Behaviour& behaviour, mlir::ValueRange results) {
    if (!behaviour.run)
      return;
    const Pc skip = behaviour.predicate ? emit(Kind::Branch, op, {slotOf(behaviour.predicate)}) : 0;
    Instruction& instruction =
        program_.instructions[emit(Kind::Execute, op, slotsOf(behaviour.needs))];
    instruction.behaviour = &behaviour;
    llvm::append_range(instruction.results, slotsOf(results));
    if (behaviour.predicate)
      land(skip);
  }

  void giveUp(mlir::Operation* op, exec::GapCode code, std::string message) {
    const auto run = [code, message = std::move(message)](Context& context) {
      return context.giveUp(code, message);
    };
    execute(op, program_.behaviours.emplace_back(event({}, run)), {});
  }

  void emitRegion(mlir::Region& region, const Exit& exit) {
    llvm::DenseMap<mlir::Block*, Pc> starts;
    std::vector<std::pair<Pc, mlir::Block*>> jumps;
    // Which way control came to a block is not tracked, so any branch so far may have decided it.
    Slots deciders = exit.deciders;
    for (mlir::Block& block : region) {
      starts[&block] = next();
      for (mlir::Operation& op : block) {
        const OpKind kind = flow_.kindOf(&op);
        if (kind == OpKind::Branch || kind == OpKind::CondBranch) {
          emitBranch(&op, deciders, jumps);
        } else if (kind == OpKind::Yield || kind == OpKind::Return) {
          move(&op, slotsOf(op.getOperands()), exit.results, deciders);
          if (&block != &region.back())
            jumps.emplace_back(emit(Kind::Jump, &op), nullptr);
        } else if (flow_.holds(&op)) {
          emitOperation(&op);
        }
      }
    }
    for (const auto& [jump, block] : jumps)
      program_.instructions[jump].target = block ? starts[block] : next();
  }

  void emitBranch(mlir::Operation* op, Slots& deciders,
                  std::vector<std::pair<Pc, mlir::Block*>>& jumps) {
    constexpr std::size_t mostDeciders = 16;
    const auto leave = [&](unsigned target) {
      mlir::Block* block = op->getSuccessor(target);
      move(op, slotsOf(successorOperands(op, target)), slotsOf(block->getArguments()), deciders);
      jumps.emplace_back(emit(Kind::Jump, op), block);
    };
    if (op->getNumSuccessors() == 1)
      return leave(0);
    if (deciders.size() == mostDeciders)
      deciders.erase(deciders.begin());
    deciders.push_back(slotOf(op->getOperand(0)));
    const Pc otherwise = emit(Kind::Branch, op, {deciders.back()});
    leave(0);
    land(otherwise);
    leave(1);
  }

  void emitOperation(mlir::Operation* op) {
    if (++operations_ == mostOperations)
      giveUp(op, exec::GapCode::TooLarge, "the kernel is too large once its calls are inlined");
    if (operations_ >= mostOperations)
      return;
    if (const Behaviour* guard = slice_.guardOf(op))
      execute(op, *guard, {});
    if (const Behaviour* behaviour = slice_.behaviourOf(op))
      return execute(op, *behaviour, op->getResults());
    if (!slice_.holds(op))
      return;
    if (depth_ == deepestNest)
      return giveUp(op, exec::GapCode::TooLarge, "calls and regions nest too deep");
    ++depth_;
    switch (flow_.kindOf(op)) {
    case OpKind::For: emitFor(op); break;
    case OpKind::While: emitWhile(op); break;
    case OpKind::If: emitIf(op); break;
    case OpKind::Call: emitCall(op); break;
    case OpKind::WarpSpecialize: emitPartitions(op); break;
    case OpKind::ExecuteRegion: emitRegion(op->getRegion(0), {slotsOf(op->getResults())}); break;
    default: break;
    }
    --depth_;
  }

  void emitFor(mlir::Operation* op) {
    mlir::Region& body = op->getRegion(0);
    const Slots bounds = slotsOf(op->getOperands().take_front(3));
    const Slot counter = slotOf(body.getArgument(0));
    const Slots carried = slotsOf(body.getArguments().drop_front());
    move(op, {bounds[0]}, {counter}, bounds);
    move(op, slotsOf(op->getOperands().drop_front(3)), carried, bounds);
    const Pc test = emit(Kind::LoopTest, op, {counter, bounds[1]});
    emitRegion(body, {carried, bounds});
    program_.instructions[emit(Kind::LoopStep, op, {counter, bounds[2]})].results = {counter};
    emit(Kind::Jump, op, {}, test);
    land(test);
    move(op, carried, slotsOf(op->getResults()));
  }

  void emitWhile(mlir::Operation* op) {
    mlir::Region& before = op->getRegion(0);
    mlir::Region& after = op->getRegion(1);
    mlir::Operation* condition = &before.front().back();
    const Slots carried = slotsOf(before.getArguments());
    const Slots passed = slotsOf(condition->getOperands().drop_front());
    const Slots decider{slotOf(condition->getOperand(0))};
    move(op, slotsOf(op->getOperands()), carried);
    const Pc head = next();
    emitRegion(before, {});
    const Pc test = emit(Kind::Branch, condition, decider);
    move(op, passed, slotsOf(after.getArguments()), decider);
    emitRegion(after, {carried, decider});
    emit(Kind::Jump, op, {}, head);
    land(test);
    move(op, passed, slotsOf(op->getResults()), decider);
  }

  void emitIf(mlir::Operation* op) {
    const Exit exit{slotsOf(op->getResults()), {slotOf(op->getOperand(0))}};
    Pc pending = emit(Kind::Branch, op, exit.deciders);
    emitRegion(op->getRegion(0), exit);
    if (!op->getRegion(1).empty()) {
      land(std::exchange(pending, emit(Kind::Jump, op)));
      emitRegion(op->getRegion(1), exit);
    }
    land(pending);
  }

  void emitCall(mlir::Operation* op) {
    mlir::Operation* callee = flow_.calleeOf(op);
    if (llvm::any_of(frames_, [&](const Frame& frame) { return frame.function == callee; }))
      return giveUp(op, exec::GapCode::Recursion,
                    "the recursive call of '" + symbolOf(callee).str() + "' is not followed");
    const Slots arguments = slotsOf(op->getOperands());
    const Exit exit{slotsOf(op->getResults())};
    frames_.push_back(Frame{callee, Frame::Slots()});
    move(op, arguments, slotsOf(callee->getRegion(0).getArguments()));
    emitRegion(callee->getRegion(0), exit);
    frames_.pop_back();
  }

  void emitPartitions(mlir::Operation* op) {
    if (std::exchange(inPartition_, true))
      return giveUp(op, exec::GapCode::UnknownOperation,
                    "one 'ttg.warp_specialize' stands inside another");
    const Pc fork = emit(Kind::Fork, op);
    emitRegion(op->getRegion(0), {slotsOf(op->getResults())});
    const Pc past = emit(Kind::Jump, op);
    for (const Partition& partition : partitionsOf(op)) {
      program_.instructions[fork].workers.push_back(next());
      move(op, slotsOf(partition.captures), slotsOf(partition.region->getArguments()));
      emitRegion(*partition.region, {});
      emit(Kind::Exit, op);
    }
    land(past);
    emit(Kind::Join, op);
    inPartition_ = false;
  }

  /// Each target of a backward jump heads a loop, which runs to the last such jump.
  void assignLoops() {
    std::map<Pc, Pc> ends;
    for (const auto [pc, instruction] : llvm::enumerate(program_.instructions))
      if (instruction.kind == Kind::Jump && instruction.target <= pc)
        ends[instruction.target] = pc;
    unsigned loop = noLoop;
    for (auto [pc, instruction] : llvm::enumerate(program_.instructions)) {
      while (loop != noLoop && program_.loops[loop].end < pc)
        loop = program_.loops[loop].parent;
      if (const auto end = ends.find(pc); end != ends.end()) {
        program_.loops.push_back({end->first, end->second, loop});
        loop = program_.loops.size() - 1;
      }
      instruction.loop = loop;
    }
  }

  Program program_;
  Semantics& semantics_;
  const DataFlow& flow_;
  const Slice slice_;
  std::vector<Frame> frames_;
  unsigned depth_ = 0;
  std::size_t operations_ = 0;
  bool inPartition_ = false;
};

} // namespace

Program compile(Semantics& semantics) {
  return Compiler(semantics).compile();
}

} // namespace warplint::ir
