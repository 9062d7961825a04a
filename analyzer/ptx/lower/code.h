// A slice in the form that the interpreter runs: flat, in control order, with operands as slots.
#pragma once

#include "analyzer/exec/registers.h"
#include "analyzer/ptx/lower/conditions.h"
#include "analyzer/ptx/lower/slice.h"

namespace warplint::ptx {

using exec::Slot;
/// A place in `Code::commands`.
using Pc = std::uint32_t;

/// Reads as 0.
constexpr Slot zeroSlot = 0;
/// Takes results that nothing needs.
constexpr Slot discardSlot = 1;

struct Argument {
  Operand::Kind kind = Operand::Kind::Immediate;
  bool negated = false;
  /// For a group: `count` slots start at `Code::groups[slot]`. For an address: its base.
  Slot slot = zeroSlot;
  std::uint32_t count = 0;
  std::int64_t offset = 0;

  /// Anything but a group is its own only part.
  unsigned partCount() const { return kind == Operand::Kind::Group ? count : 1; }
};

struct Command {
  enum class Kind : std::uint8_t {
    Compute,   ///< An instruction that only computes.
    Perform,   ///< Any other instruction.
    Jump,      ///< The lanes of the guard go to `target`.
    Switch,    ///< Each lane goes to the `Jump` at its index after this command.
    EnterLoop, ///< Back edges go to the command after it.
    Leave,     ///< The lanes exit.
    Count,     ///< Stands for instructions that a trial only notes as reached.
    Yield,     ///< Lets warps that are behind catch up.
    Meet,      ///< Stands for an instruction outside the slice at which lanes meet.
    Assert,    ///< The lanes of the guard would trap.
    Follow,    ///< Follows uninitialized values through the instruction that comes next.
    Touch,     ///< `argumentCount` uses of wgmma registers, from `Code::touches[firstArgument]`.
  };

  Kind kind = Kind::Compute;
  Op op = Op::Nop;
  /// A set of `Duty`s.
  std::uint8_t duties = 0;
  bool guardNegated = false;
  /// It is one of the points that a verdict of `checked` needs reached.
  bool isGoal = false;
  /// It reads in a loop that waits on the result.
  bool polls = false;
  /// Its first argument is a result.
  bool hasResult = false;
  /// How many loops hold it.
  std::uint8_t depth = 0;
  /// `zeroSlot` if there is none.
  Slot guard = zeroSlot;
  InstructionId site = 0;
  LoopId loop = noIndex;
  Pc target = 0;
  /// For a short `if` on what differs between threads: where its arms join. Else 0.
  Pc join = 0;
  std::uint32_t firstArgument = 0;
  std::uint32_t argumentCount = 0;
  /// The first part of each of the first arguments, which is all that most instructions have.
  std::array<Slot, 4> slots{};
  const Opcode* opcode = nullptr;
};

/// A slot that has its value before the first command.
struct Preset {
  Slot slot = 0;
  /// An immediate, a variable's address, or a special register.
  Operand operand;
};

/// A use of a register that a wgmma may hold.
struct Touch {
  enum class Kind : std::uint8_t { Read, Write, Copy, Zero };

  Kind kind = Kind::Read;
  RegisterId id = 0;
  /// For a move from a register: where from.
  RegisterId source = noIndex;
  InstructionId site = 0;
};

struct LoopCode {
  /// Its `EnterLoop`; `noIndex` if the slice never gets there.
  Pc entry = noIndex;
  /// The branches that leave it.
  std::vector<Pc> exits;
};

struct Code {
  Purpose purpose = Purpose::Check;
  Tracking tracking = Tracking::Constants;
  bool leavesIntegersUntracked = false;
  bool followsLoadedValues = false;
  /// Off if an `expect_tx` or the size of a bulk copy comes from an argument, since the search does
  /// not know which arguments must agree.
  bool countsBytes = true;
  std::uint32_t slotCount = 2;

  std::vector<Command> commands;
  std::vector<Argument> arguments;
  std::vector<Slot> groups;
  std::vector<Preset> presets;
  std::vector<Touch> touches;
  std::vector<LoopCode> loops;
  /// Of each guard of a branch or a goal.
  std::map<Slot, Condition> conditions;
  /// The command that computes or performs each instruction; `noIndex` if there is none.
  std::vector<Pc> pcOfSite;
  /// Each checked instruction, and the command that carries it out or stands for it.
  std::vector<std::pair<InstructionId, Pc>> events;

  /// Past the last one, an argument is the constant 0.
  const Argument& argumentOf(const Command& command, unsigned index) const {
    static constexpr Argument missing;
    return index < command.argumentCount ? arguments[command.firstArgument + index] : missing;
  }
  Slot slotOf(const Command& command, unsigned index, unsigned part) const {
    const Argument& argument = argumentOf(command, index);
    if (part >= argument.partCount())
      return index == 0 && command.hasResult ? discardSlot : zeroSlot;
    return argument.kind == Operand::Kind::Group ? groups[argument.slot + part] : argument.slot;
  }
};

Code buildCode(const Kernel& kernel, Purpose purpose, Tracking tracking,
               bool followsLoadedValues = false);

} // namespace warplint::ptx
