#include "analyzer/ptx/lower/code.h"

#include "analyzer/ptx/lower/wgmma_uses.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

class CodeBuilder {
public:
  CodeBuilder(const Kernel& kernel, Purpose purpose, Tracking tracking, bool followsLoadedValues)
      : kernel_(kernel), flow_(kernel.flow), slice_(kernel, purpose, tracking, followsLoadedValues),
        wgmma_(kernel), slots_(kernel.function.registers.size(), zeroSlot),
        starts_(flow_.blocks().size(), noIndex), reached_(flow_.blocks().size()) {
    code_.purpose = purpose;
    code_.tracking = tracking;
    code_.followsLoadedValues = followsLoadedValues;
    code_.leavesIntegersUntracked = slice_.leavesIntegersUntracked();
    code_.loops.resize(flow_.loops().size());
  }

  Code run() {
    findReachedBlocks();
    for (const BlockId block : flow_.order())
      if (reached_[block] && block != flow_.exit())
        emitBlock(block);
    block_ = flow_.exit();
    starts_[block_] = code_.commands.size();
    add(Command::Kind::Leave, lastExit());
    for (const PendingJump& jump : jumps_)
      resolve(jump);
    indexCommands();
    return std::move(code_);
  }

private:
  struct PendingJump {
    Pc at;
    BlockId from;
    BlockId to;
  };

  bool checks() const { return code_.purpose == Purpose::Check; }

  bool isFollowed(BlockId block) const {
    const Block& info = flow_.blocks()[block];
    return info.successors.size() < 2 || (slice_.dutiesOf(info.end - 1) & Computes) ||
           info.postDominator == noIndex;
  }

  /// A branch outside the slice goes straight to its post-dominator.
  std::span<const BlockId> successorsOf(BlockId block) const {
    const Block& info = flow_.blocks()[block];
    if (isFollowed(block))
      return info.successors;
    return {&info.postDominator, 1};
  }

  void findReachedBlocks() {
    std::vector<BlockId> work{0};
    reached_[0] = true;
    while (!work.empty()) {
      const BlockId block = work.back();
      work.pop_back();
      for (const BlockId target : successorsOf(block))
        if (!reached_[target]) {
          reached_[target] = true;
          work.push_back(target);
        }
    }
  }

  InstructionId lastExit() const {
    const auto& sources = flow_.blocks()[flow_.exit()].predecessors;
    return sources.empty() ? 0 : flow_.blocks()[sources.back()].end - 1;
  }

  Command& add(Command::Kind kind, InstructionId site) {
    const LoopId loop = flow_.blocks()[block_].loop;
    const auto depth =
        static_cast<std::uint8_t>(loop == noIndex ? 0 : flow_.loops()[loop].depth + 1);
    return code_.commands.emplace_back(
        Command{.kind = kind, .depth = depth, .site = site, .loop = loop});
  }

  Command& addGuarded(Command::Kind kind, InstructionId site) {
    const Instruction& instruction = kernel_.at(site);
    Command& command = add(kind, site);
    command.guard = instruction.guard == noIndex ? zeroSlot : slotOf(instruction.guard);
    command.guardNegated = instruction.guardNegated;
    return command;
  }

  void emitBlock(BlockId block) {
    const Block& info = flow_.blocks()[block];
    dropJumpTo(block);
    block_ = block;
    starts_[block] = code_.commands.size();
    if (info.loop != noIndex && flow_.loops()[info.loop].header == block) {
      code_.loops[info.loop].entry = code_.commands.size();
      add(Command::Kind::EnterLoop, info.begin);
    }
    lastEvent_.reset();
    hasMet_ = false;
    countedGuards_.clear();
    for (InstructionId id = info.begin; id < info.end; ++id)
      emitInstruction(id);
    if (checks() && !isFollowed(block))
      wgmma_.addTouchesAfter(block, code_.touches);
    flushTouches();
    emitBranch(block);
  }

  /// A plain jump to the block that comes next is not needed.
  void dropJumpTo(BlockId block) {
    if (jumps_.empty() || jumps_.back().to != block || !lastJumpIsPlain_)
      return;
    jumps_.pop_back();
    code_.commands.pop_back();
    lastJumpIsPlain_ = false;
  }

  void emitInstruction(InstructionId id) {
    const Instruction& instruction = kernel_.at(id);
    std::uint8_t duties = slice_.dutiesOf(id);
    if (checks())
      duties |= emitCheckingAids(id);
    emitSpeculativeLoads(id);
    if (duties & Follows)
      addArguments(addGuarded(Command::Kind::Follow, id), 0);
    duties &= ~Follows;
    if (duties & Asserts)
      emitAssertion(id);
    if (isControl(instruction.op))
      return;
    if (slice_.isSpeculative(id))
      duties &= ~(Acts | Counts);
    if (duties == Counts)
      emitCount(id);
    else if (duties)
      emitCommand(id, duties);
  }

  /// Returns the duties that the instruction gains.
  std::uint8_t emitCheckingAids(InstructionId id) {
    const Instruction& instruction = kernel_.at(id);
    wgmma_.addTouchesOf(id, code_.touches);
    if (instruction.op == Op::Fence &&
        (instruction.guard == noIndex || slice_.needs(instruction.guard)))
      return Acts;
    if (!slice_.dutiesOf(id) && instruction.opcode->has(Qualifier::Sync) &&
        !std::exchange(hasMet_, true))
      add(Command::Kind::Meet, id);
    return 0;
  }

  void emitSpeculativeLoads(InstructionId selp) {
    for (const Speculation& speculation : slice_.speculationsAt(selp)) {
      if (!checks())
        code_.events.emplace_back(speculation.load, code_.commands.size());
      Command& load = checks() ? emitCommand(speculation.load, Acts)
                               : add(Command::Kind::Count, speculation.load);
      load.isGoal = true;
      load.guard = slotOf(kernel_.operandsAt(selp)[3].id);
      load.guardNegated = !speculation.keptWhen;
      code_.conditions[load.guard] = conditionOf(kernel_, kernel_.operandsAt(selp)[3].id);
    }
  }

  void emitAssertion(InstructionId id) {
    const auto targets = kernel_.function.targetsOf(kernel_.at(id));
    const bool survivesByJump =
        !targets.empty() && flow_.blockOf(targets[0].id) == flow_.blocks()[block_].successors[0];
    addGuarded(Command::Kind::Assert, id).guardNegated ^= survivesByJump;
  }

  /// One command stands for all in a block that have the same guard.
  void emitCount(InstructionId id) {
    const auto [entry, isNew] =
        countedGuards_.try_emplace(kernel_.guardKeyOf(id), code_.commands.size());
    if (isNew)
      addGuarded(Command::Kind::Count, id).isGoal = true;
    code_.events.emplace_back(id, entry->second);
  }

  Command& emitCommand(InstructionId id, std::uint8_t duties) {
    const Instruction& instruction = kernel_.at(id);
    if ((duties & Acts) && checks()) {
      flushTouches();
      hasMet_ = false;
      const bool blocksAnyway = instruction.op == Op::BarSync || instruction.op == Op::MbarrierWait;
      if (std::exchange(lastEvent_, instruction.op) != instruction.op && !blocksAnyway)
        add(Command::Kind::Yield, id);
    }
    Command& command = addGuarded(
        isComputation(instruction.op) ? Command::Kind::Compute : Command::Kind::Perform, id);
    addArguments(command, duties);
    command.isGoal = (duties & (Acts | Counts)) && kernel_.isChecked(id);
    if (command.isGoal)
      code_.events.emplace_back(id, code_.commands.size() - 1);
    command.polls = instruction.op == Op::MbarrierWait
                        ? kernel_.isSpinWait(id)
                        : isPlainMemory(instruction.op) && kernel_.isPolled(id);
    noteByteCounts(id);
    return command;
  }

  void addArguments(Command& command, std::uint8_t duties) {
    const Instruction& instruction = kernel_.at(command.site);
    command.op = instruction.op;
    command.opcode = instruction.opcode;
    command.duties = duties;
    command.firstArgument = code_.arguments.size();
    command.argumentCount = instruction.operandCount;
    for (const auto [index, operand] : llvm::enumerate(kernel_.operandsAt(command.site)))
      code_.arguments.push_back(argumentOf(operand, index == 0 && instruction.hasResult, duties));
    command.hasResult = instruction.hasResult;
    for (const auto [index, slot] : llvm::enumerate(command.slots))
      slot = code_.slotOf(command, index, 0);
  }

  void noteByteCounts(InstructionId id) {
    const Instruction& instruction = kernel_.at(id);
    const std::span<const Operand> operands = kernel_.operandsAt(id);
    // An unknown instruction may carry the qualifier too, and need not have any operand.
    const bool expects = instruction.op == Op::MbarrierExpect ||
                         (instruction.opcode->has(Qualifier::ExpectTx) && operands.size() > 1);
    const unsigned masks = instruction.opcode->has(Qualifier::Multicast);
    const Operand* bytes = expects                          ? &operands[operands.size() - 1 - masks]
                           : instruction.op == Op::BulkCopy ? &operands[2]
                                                            : nullptr;
    if (bytes && (kernel_.facts.originOf(*bytes) & (FromArgument | FromMemory)))
      code_.countsBytes = false;
  }

  void flushTouches() {
    if (code_.touches.size() == flushedTouches_)
      return;
    Command& command = add(Command::Kind::Touch, code_.touches.back().site);
    command.firstArgument = flushedTouches_;
    command.argumentCount = code_.touches.size() - flushedTouches_;
    flushedTouches_ = code_.touches.size();
  }

  void emitBranch(BlockId block) {
    const InstructionId site = flow_.blocks()[block].end - 1;
    std::span<const BlockId> targets = successorsOf(block);
    const bool isGuarded = targets.size() > 1 && kernel_.at(site).guard != noIndex;
    if (targets.size() > 1 && kernel_.at(site).op == Op::Brx) {
      if (isGuarded) {
        emitJump(site, targets.back(), true).guardNegated ^= true;
        targets = targets.first(targets.size() - 1);
      }
      Command& table = add(Command::Kind::Switch, site);
      table.firstArgument = code_.arguments.size();
      table.argumentCount = targets.size();
      code_.arguments.push_back(argumentOf(kernel_.operandsAt(site)[0], false, Computes));
      for (const BlockId target : targets)
        emitJump(site, target, false);
      lastJumpIsPlain_ = false;
      return;
    }
    if (isGuarded)
      emitJump(site, targets.front(), true);
    emitJump(site, targets.back(), false);
    lastJumpIsPlain_ = true;
  }

  Command& emitJump(InstructionId site, BlockId target, bool guarded) {
    jumps_.push_back({static_cast<Pc>(code_.commands.size()), block_, target});
    const auto leaves = [&](LoopId loop) {
      return llvm::any_of(successorsOf(block_),
                          [&](BlockId to) { return !flow_.isInLoop(to, loop); });
    };
    for (LoopId loop = flow_.blocks()[block_].loop; guarded && loop != noIndex && leaves(loop);
         loop = flow_.loops()[loop].parent)
      code_.loops[loop].exits.push_back(code_.commands.size());
    return guarded ? addGuarded(Command::Kind::Jump, site) : add(Command::Kind::Jump, site);
  }

  void resolve(const PendingJump& jump) {
    const LoopId loop = flow_.blocks()[jump.to].loop;
    const bool isBackEdge =
        loop != noIndex && flow_.loops()[loop].header == jump.to && flow_.isInLoop(jump.from, loop);
    Command& command = code_.commands[jump.at];
    command.target = starts_[jump.to] + isBackEdge;

    constexpr Pc shortRegion = 64;
    const BlockId join = flow_.blocks()[jump.from].postDominator;
    const Operand guard{.kind = Operand::Kind::Register, .id = kernel_.at(command.site).guard};
    if (command.guard != zeroSlot && join != noIndex && starts_[join] - jump.at < shortRegion &&
        (kernel_.facts.originOf(guard) & FromThreadId))
      command.join = starts_[join];
  }

  void indexCommands() {
    code_.pcOfSite.assign(kernel_.function.instructions.size(), noIndex);
    for (Pc pc = 0; pc < code_.commands.size(); ++pc) {
      const Command& command = code_.commands[pc];
      if (command.kind == Command::Kind::Compute || command.kind == Command::Kind::Perform)
        code_.pcOfSite[command.site] = pc;
      const bool isWatched =
          command.guard != zeroSlot && (command.isGoal || command.kind == Command::Kind::Jump);
      if (isWatched && !code_.conditions.contains(command.guard))
        code_.conditions[command.guard] = conditionOf(kernel_, kernel_.at(command.site).guard);
    }
  }

  Slot slotOf(RegisterId id) {
    if (slots_[id] == zeroSlot)
      slots_[id] = code_.slotCount++;
    return slots_[id];
  }

  Slot slotOf(const Operand& operand, bool isResult) {
    if (operand.kind == Operand::Kind::Register && slice_.needs(operand.id))
      return slotOf(operand.id);
    if (isResult)
      return discardSlot;
    const bool isPreset = operand.kind == Operand::Kind::Variable ||
                          operand.kind == Operand::Kind::Special ||
                          (operand.kind == Operand::Kind::Immediate && operand.value != 0);
    if (!isPreset)
      return zeroSlot;
    const auto [entry, isNew] =
        presets_.try_emplace({operand.kind, operand.id, operand.value}, code_.slotCount);
    if (isNew)
      code_.presets.push_back({code_.slotCount++, operand});
    return entry->second;
  }

  Argument argumentOf(const Operand& operand, bool isResult, std::uint8_t duties) {
    const std::span<const Operand> parts = kernel_.function.partsOf(operand);
    Argument argument{.kind = operand.kind, .negated = operand.negated};
    if (operand.kind == Operand::Kind::Address) {
      argument.slot = slotOf(parts[0], false);
      argument.offset = operand.value;
      // A variable's name in a generic access stands for its generic address.
      if (parts[0].kind == Operand::Kind::Variable)
        argument.offset += windowOf(kernel_.module.variables[parts[0].id].space);
    } else if (operand.kind != Operand::Kind::Group) {
      argument.slot = slotOf(operand, isResult);
    } else if (duties & (Computes | Stores) || parts.size() <= 8) {
      argument.slot = code_.groups.size();
      argument.count = parts.size();
      for (const Operand& part : parts)
        code_.groups.push_back(slotOf(part, isResult));
    }
    return argument;
  }

  const Kernel& kernel_;
  const FlowGraph& flow_;
  const Slice slice_;
  const WgmmaUses wgmma_;
  Code code_;
  std::vector<Slot> slots_;
  std::map<std::tuple<Operand::Kind, std::uint32_t, std::int64_t>, Slot> presets_;
  std::vector<Pc> starts_;
  std::vector<bool> reached_;
  std::vector<PendingJump> jumps_;
  bool lastJumpIsPlain_ = false;
  std::size_t flushedTouches_ = 0;

  // Of the block being emitted.
  BlockId block_ = 0;
  std::optional<Op> lastEvent_;
  bool hasMet_ = false;
  std::map<std::uint64_t, Pc> countedGuards_;
};

} // namespace

Code buildCode(const Kernel& kernel, Purpose purpose, Tracking tracking, bool followsLoadedValues) {
  return CodeBuilder(kernel, purpose, tracking, followsLoadedValues).run();
}

} // namespace warplint::ptx
