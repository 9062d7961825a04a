// A kernel as a flat list of instructions: calls inlined, control flow as jumps, and nothing left
// but the events and what steers them.
#pragma once

#include "analyzer/mlir/interpreter/semantics.h"

namespace warplint::ir {

/// A register's number.
using Slot = std::uint32_t;
constexpr Slot noSlot = ~Slot{0};
using Pc = std::uint32_t;
constexpr unsigned noLoop = ~0U;

struct Instruction {
  enum class Kind : std::uint8_t {
    /// Runs `behaviour`. `operands` hold its needs.
    Execute,
    /// Copies `operands` to `results`, all at once. Further operands are what chose this copy.
    Move,
    Jump,
    /// Jumps where operand 0 is false.
    Branch,
    /// Jumps unless operand 0 is less than operand 1.
    LoopTest,
    /// Adds operand 1 to result 0.
    LoopStep,
    /// Starts the agents from 1 up at `workers`.
    Fork,
    /// Waits for them to exit.
    Join,
    Exit,
  };

  Kind kind = Kind::Execute;
  sync::SiteId site = 0;
  const Behaviour* behaviour = nullptr;
  llvm::SmallVector<Slot, 4> operands;
  /// `noSlot` for one that nothing needs.
  llvm::SmallVector<Slot, 2> results;
  Pc target = 0;
  /// The innermost loop round it.
  unsigned loop = noLoop;
  llvm::SmallVector<Pc, 0> workers;
  bool isEvent() const { return behaviour && behaviour->role == Behaviour::Role::Event; }
  /// Whether it has a behaviour that does more than make values.
  bool acts() const { return behaviour && behaviour->role != Behaviour::Role::Value; }
  bool branches() const { return kind == Kind::Branch || kind == Kind::LoopTest; }
};

/// The instructions [head, end]. A jump back to `head` starts the next trip.
struct Loop {
  Pc head = 0;
  Pc end = 0;
  unsigned parent = noLoop;
};

struct Program {
  std::vector<Instruction> instructions;
  std::vector<Loop> loops;
  Slot slotCount = 0;
  /// Owns what the instructions point to.
  std::deque<Behaviour> behaviours;
};

Program compile(Semantics& semantics);

} // namespace warplint::ir
