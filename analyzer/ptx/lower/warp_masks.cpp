#include "analyzer/ptx/lower/warp_masks.h"

#include "analyzer/ptx/flow.h"
#include "analyzer/ptx/lower/facts.h"
#include "analyzer/ptx/module.h"
#include "analyzer/ptx/opcode.h"
#include "analyzer/sync/types.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace warplint::ptx {
namespace {

using Kind = Operand::Kind;

/// What a value, or the way to a block, depends on.
enum Dependence : std::uint8_t { OnLane = 1, OnData = 2 };

/// Which values differ within a warp, and which blocks only some of its lanes may reach. It takes
/// the block's width to be whole warps where a value is cut from `%tid.x` at a multiple of 32; if
/// that is wrong, a mask goes unjudged.
class Divergence {
public:
  Divergence(const Module& module, const Function& function, const FlowGraph& flow,
             const Facts& facts)
      : module_(module), function_(function), flow_(flow), facts_(facts),
        registers_(function.registers.size()), control_(flow.blocks().size()),
        branches_(flow.blocks().size()) {
    while (propagate()) {
    }
  }

  std::uint8_t of(const Operand& operand) const {
    if (operand.kind == Kind::Register)
      return registers_[operand.id];
    if (operand.kind == Kind::Special) {
      const std::string_view name = module_.specials[operand.id];
      return name.starts_with("%tid") || name.starts_with("%lane") ? OnLane : 0;
    }
    std::uint8_t all = 0;
    if (operand.kind == Kind::Address || operand.kind == Kind::Group)
      for (const Operand& part : function_.partsOf(operand))
        all |= of(part);
    return all;
  }

  /// Of the branches and the guard that can part a warp on its way to the instruction.
  std::uint8_t ofControl(InstructionId id) const {
    return control_[flow_.blockOf(id)] | ofGuard(function_.instructions[id]);
  }

  bool isFullMask(const Operand& operand) const {
    const auto value = constantOf(operand);
    return value && static_cast<sync::LaneMask>(*value) == sync::allLanes;
  }

private:
  std::uint8_t ofGuard(const Instruction& instruction) const {
    const std::uint8_t guard = instruction.guard == noIndex ? 0 : registers_[instruction.guard];
    return guard & OnLane ? guard : 0;
  }

  /// Looks through plain copies.
  const Operand& sourceOf(const Operand& operand) const {
    constexpr unsigned longestChain = 4;
    const Operand* source = &operand;
    for (unsigned length = 0; length < longestChain && source->kind == Kind::Register; ++length) {
      const std::span<const InstructionId> definitions = facts_.definitionsOf(source->id);
      if (definitions.size() != 1)
        break;
      const Instruction& copy = function_.instructions[definitions[0]];
      if (copy.op != Op::Mov || function_.operandsOf(copy)[0].kind != Kind::Register)
        break;
      source = &function_.operandsOf(copy)[1];
    }
    return *source;
  }

  std::optional<std::int64_t> constantOf(const Operand& operand) const {
    const Operand& source = sourceOf(operand);
    return source.kind == Kind::Immediate ? std::optional(source.value) : std::nullopt;
  }

  bool cutsBetweenWarps(const Instruction& instruction) const {
    const std::span<const Operand> operands = function_.operandsOf(instruction);
    if (operands.size() != 3)
      return false;
    const Operand& source = sourceOf(operands[1]);
    const auto bound = constantOf(operands[2]);
    if (!bound || source.kind != Kind::Special || module_.specials[source.id] != "%tid.x")
      return false;
    const auto has = [&](Qualifier qualifier) { return instruction.opcode->has(qualifier); };
    const std::int64_t lane = *bound & (sync::warpSize - 1);
    switch (instruction.op) {
    case Op::Shr: return *bound >= std::countr_zero(sync::warpSize);
    case Op::And:
    case Op::Div: return lane == 0;
    case Op::Setp:
      return has(Qualifier::Lt) || has(Qualifier::Ge)
                 ? lane == 0
                 : (has(Qualifier::Le) || has(Qualifier::Gt)) && lane == sync::warpSize - 1;
    default: return false;
    }
  }

  bool givesAllLanesOneAnswer(const Instruction& instruction) const {
    const std::span<const Operand> operands = function_.operandsOf(instruction);
    if (!hasMemberMask(instruction) || !isFullMask(operands.back()))
      return false;
    const auto has = [&](Qualifier qualifier) { return instruction.opcode->has(qualifier); };
    if (instruction.op != Op::Shfl)
      return instruction.op == Op::Vote || instruction.op == Op::Redux;
    return !has(Qualifier::Up) && !has(Qualifier::Down) && !has(Qualifier::Bfly) &&
           !(of(operands[2]) & OnLane) && constantOf(operands[3]) == sync::warpSize - 1;
  }

  std::uint8_t ofResult(const Instruction& instruction) const {
    std::uint8_t all = 0;
    for (const Operand& source : function_.operandsOf(instruction).subspan(1))
      all |= of(source);
    const Op op = instruction.op;
    const Space space = instruction.opcode->space;
    if (op == Op::Ld)
      return all | (space == Space::Param ? 0 : OnData) |
             (facts_.mayTouch(instruction, Space::Local) ? OnLane : 0);
    // All the lanes that ask an mbarrier the same get the same answer.
    if (op == Op::MbarrierWait || op == Op::BarRed)
      return op == Op::BarRed ? all & OnData : all;
    if (isEvent(op) || op == Op::Opaque)
      return OnLane | OnData;
    if (cutsBetweenWarps(instruction) || givesAllLanesOneAnswer(instruction))
      return all & OnData;
    return all | (isLaneExchange(op) ? OnLane : 0);
  }

  /// Lanes that exit are no longer awaited, so a branch that only sends some there parts nothing.
  bool onlyExits(BlockId id) const {
    const Block& block = flow_.blocks()[id];
    return id == flow_.exit() || (block.end - block.begin == 1 && block.successors.size() == 1 &&
                                  isControl(function_.instructions[block.begin].op) &&
                                  block.successors[0] == flow_.exit());
  }

  bool markRegionOf(BlockId id) {
    const Block& block = flow_.blocks()[id];
    if (llvm::count_if(block.successors, [&](BlockId to) { return !onlyExits(to); }) < 2)
      return false;
    const Instruction& branch = function_.instructions[block.end - 1];
    const std::uint8_t index = branch.op == Op::Brx ? of(function_.operandsOf(branch)[0]) : 0;
    const std::uint8_t dependence = ofGuard(branch) | (index & OnLane ? index : 0);
    if (dependence == branches_[id])
      return false;
    branches_[id] = dependence;
    llvm::SmallSetVector<BlockId, 16> region(block.successors.begin(), block.successors.end());
    for (std::size_t next = 0; next < region.size(); ++next) {
      if (region[next] == block.postDominator)
        continue;
      control_[region[next]] |= dependence;
      region.insert_range(flow_.blocks()[region[next]].successors);
    }
    return true;
  }

  bool propagate() {
    bool grew = false;
    for (const BlockId id : flow_.order()) {
      const Block& block = flow_.blocks()[id];
      for (InstructionId at = block.begin; at < block.end; ++at) {
        const Instruction& instruction = function_.instructions[at];
        const std::uint8_t own = instruction.hasResult ? ofResult(instruction) : 0;
        function_.forResultsOf(instruction, [&](RegisterId result) {
          const std::uint8_t all =
              own | (facts_.definitionsOf(result).size() > 1 ? ofControl(at) : 0);
          grew |= (all & ~registers_[result]) != 0;
          registers_[result] |= all;
        });
      }
      grew |= markRegionOf(id);
    }
    return grew;
  }

  const Module& module_;
  const Function& function_;
  const FlowGraph& flow_;
  const Facts& facts_;
  std::vector<std::uint8_t> registers_;
  std::vector<std::uint8_t> control_;
  /// What each block's branch has been marked with.
  std::vector<std::uint8_t> branches_;
};

} // namespace

bool hasMemberMask(const Instruction& instruction) {
  return instruction.op == Op::BarWarp ||
         (isLaneExchange(instruction.op) && instruction.opcode->has(Qualifier::Sync));
}

WarpMasks::WarpMasks(const Module& module, const Function& function, const FlowGraph& flow,
                     const Facts& facts) {
  if (llvm::none_of(function.instructions, hasMemberMask))
    return;
  const Divergence divergence(module, function, flow, facts);
  for (InstructionId id = 0; id < function.instructions.size(); ++id) {
    const Instruction& instruction = function.instructions[id];
    if (!hasMemberMask(instruction))
      continue;
    const Operand& mask = function.operandsOf(instruction).back();
    const std::uint8_t control = divergence.ofControl(id);
    if (!((control | divergence.of(mask)) & OnData)) {
      if (control || !divergence.isFullMask(mask))
        judged_.insert(id);
    } else if (!mayMeetUnseen(instruction.op)) {
      unseen_.push_back(instruction.op);
    }
  }
}

} // namespace warplint::ptx
