#include "analyzer/ptx/lower/slice.h"

#include "analyzer/ptx/lower/loaded_values.h"
#include "analyzer/ptx/lower/regions.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

using Kind = Operand::Kind;

bool writesMemory(Op op) {
  return op == Op::St || op == Op::Atom || op == Op::Red || op == Op::StAsync || op == Op::RedAsync;
}

/// Whether operand `index` of an event says something that the sync machine needs, as against data
/// or a place in global memory.
bool steersEvent(const Instruction& instruction, const Operand& operand, unsigned index) {
  const Opcode& opcode = *instruction.opcode;
  if (operand.kind == Kind::Group)
    return false;
  switch (instruction.op) {
  case Op::Ld:
  case Op::St:
  case Op::Atom:
  case Op::Red:
  case Op::StAsync:
  case Op::RedAsync:
  case Op::Stmatrix: return operand.kind == Kind::Address;
  case Op::CpAsync: return index != 1 && index < 3;
  case Op::BulkCopy: return index > 1 || isShared(index ? opcode.sourceSpace : opcode.space);
  case Op::TensormapReplace:
    return index == 0 || opcode.has(Qualifier::BoxDim) || opcode.has(Qualifier::ElemType) ||
           opcode.has(Qualifier::Rank) || opcode.has(Qualifier::ElementStride);
  case Op::Wgmma: return index < 3;
  case Op::Tcgen05Mma:
    return index < 4U + opcode.has(Qualifier::Sparse) || operand.kind == Kind::Address;
  case Op::BarRed: return operand.kind != Kind::Register || index + 1 < instruction.operandCount;
  case Op::MbarrierWait: return index < 3;
  case Op::Unknown: return false;
  default: return !isLaneExchange(instruction.op) || index + 1 == instruction.operandCount;
  }
}

/// Whether a tensor map in global memory may be written by ordinary stores.
bool mayStoreTensorMaps(const Kernel& kernel) {
  return kernel.uses(Op::BulkTensor) && kernel.uses(Op::TensormapFence) &&
         !kernel.uses(Op::TensormapPublish);
}

} // namespace

Slice::Slice(const Kernel& kernel, Purpose purpose, Tracking tracking, bool followsLoadedValues)
    : kernel_(kernel), purpose_(purpose), tracking_(tracking),
      duties_(kernel.function.instructions.size()), needed_(kernel.function.registers.size()),
      blockNeeded_(kernel.flow.blocks().size()), speculative_(duties_.size()) {
  findControllers();
  if (purpose == Purpose::Global)
    addGlobalRoots();
  else
    for (const InstructionId id : kernel.checked())
      addRoot(id);
  const bool storesMaps = purpose == Purpose::Check && mayStoreTensorMaps(kernel);
  for (InstructionId id = 0; purpose == Purpose::Check && id < duties_.size(); ++id) {
    const Instruction& instruction = kernel.at(id);
    const bool mayWriteMap = storesMaps && instruction.op == Op::St &&
                             !instruction.opcode->type.isInexact() &&
                             instruction.opcode->space <= Space::Global;
    if (mayWriteMap)
      addDuty(id, Acts);
  }
  if (tracking == Tracking::Everything)
    trackStoresTo(Space::Shared);
  if (followsLoadedValues)
    for (const InstructionId id : findFlowOfLoadedValues(kernel))
      addDuty(id, Follows);
  close();
  addAssertions();
  close();
}

// What a kernel asserts of its arguments and its block is a fact about every launch. Assertions on
// data, and those in code that the slice does not follow, are taken to hold.
void Slice::addAssertions() {
  for (const BlockId id : kernel_.flow.order()) {
    const Block& block = kernel_.flow.blocks()[id];
    if (block.begin == block.end || block.successors.size() != 1 || block.loop != noIndex)
      continue;
    const Instruction& last = kernel_.at(block.end - 1);
    const auto isFollowed = [&](BlockId controller) {
      return duties_[kernel_.flow.blocks()[controller].end - 1] & Computes;
    };
    if ((last.op == Op::Bra || last.op == Op::Trap) && last.guard != noIndex &&
        !(kernel_.facts.originOf({.kind = Kind::Register, .id = last.guard}) &
          (FromMemory | FromArithmetic)) &&
        llvm::all_of(controllers_[id], isFollowed))
      addDuty(block.end - 1, Asserts);
  }
}

void Slice::close() {
  while (!work_.empty() || !blockWork_.empty()) {
    if (!blockWork_.empty()) {
      const BlockId block = blockWork_.back();
      blockWork_.pop_back();
      for (const BlockId controller : controllers_[block])
        addDuty(kernel_.flow.blocks()[controller].end - 1, Computes);
      continue;
    }
    const RegisterId id = work_.back();
    work_.pop_back();
    for (const InstructionId definition : kernel_.facts.definitionsOf(id))
      addDuty(definition, Computes);
  }
}

void Slice::findControllers() {
  const auto& blocks = kernel_.flow.blocks();
  controllers_.resize(blocks.size());
  for (const BlockId id : kernel_.flow.order()) {
    if (blocks[id].successors.size() < 2)
      continue;
    for (BlockId runner : blocks[id].successors)
      for (; runner != noIndex && runner != blocks[id].postDominator &&
             (controllers_[runner].empty() || controllers_[runner].back() != id);
           runner = blocks[runner].postDominator)
        controllers_[runner].push_back(id);
  }
}

void Slice::addRoot(InstructionId id) {
  const Instruction& instruction = kernel_.at(id);
  const bool mayMiss = isPlainMemory(instruction.op) && instruction.opcode->space == Space::Generic;
  const bool shapesCopies = instruction.op == Op::TensormapReplace;
  const bool onlyCounts =
      purpose_ == Purpose::Explore && !isSignalling(instruction.op) && !mayMiss && !shapesCopies;
  addDuty(id, onlyCounts ? Counts : Acts);
  if (instruction.op == Op::Ld && !mayMiss)
    findSpeculation(id);
}

void Slice::addGlobalRoots() {
  for (const InstructionId id : kernel_.checked()) {
    const Instruction& instruction = kernel_.at(id);
    if (isSignalling(instruction.op) || instruction.op == Op::Unknown ||
        (isPlainMemory(instruction.op) && isStrongAccess(instruction)))
      addDuty(id, Acts);
    else if (instruction.op == Op::ProxyFence || instruction.op == Op::BulkWait)
      addDuty(id, Observes);
  }
  for (InstructionId id = 0; id < duties_.size(); ++id)
    if (kernel_.at(id).op == Op::Fence) {
      addDuty(id, Acts);
      addDuty(id, Observes);
    }
  const Regions regions(kernel_);
  for (const GlobalAccess& access : regions.accesses()) {
    if (!access.isObserved)
      continue;
    addDuty(access.site, Observes);
    needBase(kernel_.operandsAt(access.site)[access.operand]);
    if (access.isOfFlag)
      kernel_.function.forSourcesOf(kernel_.at(access.site), [&](RegisterId id) { need(id); });
  }
}

void Slice::addDuty(InstructionId id, Duty duty) {
  if (duties_[id] & duty)
    return;
  duties_[id] |= duty;
  const Instruction& instruction = kernel_.at(id);
  if (instruction.guard != noIndex)
    need(instruction.guard);
  if (const BlockId block = kernel_.flow.blockOf(id); !blockNeeded_[block]) {
    blockNeeded_[block] = true;
    blockWork_.push_back(block);
  }
  if (duty == Acts)
    addOperandsOfEvent(id);
  else if (duty == Computes)
    addDefinition(id);
  else if (duty == Stores)
    llvm::for_each(kernel_.operandsAt(id).subspan(instruction.hasResult),
                   [&](const Operand& operand) { need(operand); });
  else if (duty == Clobbers)
    addOperandsOfEvent(id);
  // What picks the source of a select or a shuffle comes last.
  else if (duty == Follows && (instruction.op == Op::Selp || instruction.op == Op::Shfl))
    llvm::for_each(kernel_.operandsAt(id).subspan(instruction.op == Op::Selp ? 3 : 2),
                   [&](const Operand& operand) { need(operand); });
}

void Slice::addOperandsOfEvent(InstructionId id) {
  const Instruction& instruction = kernel_.at(id);
  const std::span<const Operand> operands = kernel_.operandsAt(id);
  for (unsigned index = instruction.hasResult; index < operands.size(); ++index)
    if (steersEvent(instruction, operands[index], index))
      needBase(operands[index]);
}

void Slice::need(RegisterId id) {
  if (!needed_[id])
    work_.push_back(id);
  needed_[id] = true;
}

void Slice::need(const Operand& operand) {
  kernel_.function.forRegistersIn(operand, [&](RegisterId id) { need(id); });
}

void Slice::needBase(const Operand& address) {
  if (const auto parts = kernel_.function.partsOf(address); !parts.empty())
    need(parts[0]);
}

void Slice::addDefinition(InstructionId id) {
  const Instruction& instruction = kernel_.at(id);
  if (isOnChipAccess(instruction.op))
    return addOperandsOfEvent(id);
  kernel_.function.forSourcesOf(instruction, [&](RegisterId source) { need(source); });
  if (!isPlainMemory(instruction.op))
    return;
  for (const Space space : {Space::Shared, Space::Local})
    if (kernel_.facts.mayTouch(instruction, space))
      trackStoresTo(space);
  if (kernel_.facts.originOf(kernel_.operandsAt(id)[0]) & SharedPointer)
    trackSharedPointers();
}

void Slice::trackSharedPointers() {
  if (std::exchange(tracksPointers_, true))
    return;
  for (InstructionId id = 0; id < duties_.size(); ++id)
    if (kernel_.at(id).op == Op::St &&
        (kernel_.facts.originOf(kernel_.operandsAt(id)[1]) & SharedPointer))
      addDuty(id, Stores);
}

void Slice::trackStoresTo(Space space) {
  if (std::exchange(space == Space::Shared ? tracksShared_ : tracksLocal_, true))
    return;
  const bool everything = tracking_ == Tracking::Everything;
  for (InstructionId id = 0; id < duties_.size(); ++id) {
    const Instruction& store = kernel_.at(id);
    if (everything && (store.op == Op::CpAsync || store.op == Op::Stmatrix))
      addDuty(id, Stores);
    if (!writesMemory(store.op) || !kernel_.facts.mayTouch(store, space))
      continue;
    const Operand& value = kernel_.operandsAt(id)[store.hasResult + 1];
    const std::uint8_t origin = kernel_.facts.originOf(value);
    const bool isInteger = !(origin & FromArithmetic) && !store.opcode->type.isInexact();
    const bool wanted =
        space == Space::Local || tracking_ != Tracking::Constants || !(origin & FromMemory);
    leavesIntegers_ |= isInteger && !wanted && !everything;
    // Wide stores and floats are the bulk of a kernel, and never hold what steers it.
    const bool isBulk = !isInteger || store.opcode->count * store.opcode->type.bytes() >= 16;
    if (everything || (isInteger && wanted))
      addDuty(id, Stores);
    else if (purpose_ == Purpose::Check || !isBulk)
      addDuty(id, Clobbers);
  }
}

void Slice::findSpeculation(InstructionId load) {
  constexpr unsigned longestChain = 4;
  const Facts& facts = kernel_.facts;
  const Operand& base = kernel_.function.partsOf(kernel_.operandsAt(load)[1])[0];
  if (base.kind == Kind::Register && facts.definitionsOf(base.id).size() > 1)
    return;
  InstructionId at = load;
  for (unsigned length = 0; length < longestChain && kernel_.at(at).guard == noIndex; ++length) {
    const Operand& result = kernel_.operandsAt(at)[0];
    if (result.kind != Kind::Register || facts.usesOf(result.id).size() != 1)
      return;
    const InstructionId use = facts.usesOf(result.id)[0];
    if (use <= at || kernel_.flow.blockOf(use) != kernel_.flow.blockOf(load) ||
        !isComputation(kernel_.at(use).op) || use - load > 64)
      return;
    for (; at + 1 < use; ++at)
      if (kernel_.isChecked(at + 1) && kernel_.at(at + 1).op != Op::Ld)
        return;
    at = use;
    const std::span<const Operand> operands = kernel_.operandsAt(use);
    const auto isResult = [&](const Operand& operand) {
      return operand.kind == Kind::Register && operand.id == result.id;
    };
    if (kernel_.at(use).op != Op::Selp || isResult(operands[3]))
      continue;
    // A choice made by data could go either way.
    if (operands[3].kind != Kind::Register || (facts.originOf(operands[3]) & FromArithmetic))
      return;
    need(operands[3]);
    speculative_[load] = true;
    speculations_[use].push_back({load, isResult(operands[1])});
    return;
  }
}

std::span<const Speculation> Slice::speculationsAt(InstructionId selp) const {
  const auto found = speculations_.find(selp);
  return found == speculations_.end() ? std::span<const Speculation>() : found->second;
}

} // namespace warplint::ptx
