#include "analyzer/ptx/lower/regions.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace warplint::ptx {
namespace {

using sync::Action;
using Kind = Operand::Kind;

constexpr std::size_t mostRegions = 63;
constexpr unsigned pointerBits = 64;

bool mayBeGlobal(const Kernel& kernel, const Instruction& access) {
  const Space space = access.opcode->space;
  if (space != Space::Generic)
    return space == Space::Global;
  // A flag must not be missed, and a run sees where it points.
  return isStrongAccess(access) || (!kernel.facts.mayTouch(access, Space::Shared) &&
                                    !kernel.facts.mayTouch(access, Space::Local));
}

std::optional<std::int64_t> constantOf(const Kernel& kernel, const Operand& operand) {
  const Operand* value = &operand;
  if (operand.kind == Kind::Register) {
    const auto definitions = kernel.facts.definitionsOf(operand.id);
    if (definitions.size() == 1 && kernel.at(definitions[0]).op == Op::Mov)
      value = &kernel.operandsAt(definitions[0]).back();
  }
  return value->kind == Kind::Immediate ? std::optional(value->value) : std::nullopt;
}

std::optional<std::int64_t> storedConstant(const Kernel& kernel, InstructionId store) {
  const auto values =
      llvm::map_range(kernel.function.partsOf(kernel.operandsAt(store)[1]),
                      [&](const Operand& part) { return constantOf(kernel, part); });
  return !values.empty() && llvm::all_equal(values) ? *values.begin() : std::nullopt;
}

} // namespace

bool isStrongAccess(const Instruction& access) {
  const Opcode& opcode = *access.opcode;
  return access.op == Op::Atom || access.op == Op::Red || opcode.has(Qualifier::Volatile) ||
         opcode.has(Qualifier::Relaxed) || opcode.has(Qualifier::Acquire) ||
         opcode.has(Qualifier::Release) || opcode.spelling.find(".cv.") != std::string_view::npos;
}

std::optional<std::pair<std::uint32_t, std::int64_t>> parameterAt(const Kernel& kernel,
                                                                  Operand base) {
  std::int64_t offset = 0;
  // A chain of definitions is no longer than the function, unless it is a cycle.
  for (std::size_t steps = kernel.function.registers.size();
       steps && base.kind == Operand::Kind::Register; --steps) {
    const auto definitions = kernel.facts.definitionsOf(base.id);
    if (definitions.size() != 1)
      return std::nullopt;
    const Op op = kernel.at(definitions[0]).op;
    const std::span<const Operand> operands = kernel.operandsAt(definitions[0]);
    if (op == Op::Add && operands[2].kind == Operand::Kind::Immediate)
      offset += operands[2].value;
    else if (op != Op::Mov && op != Op::Cvta)
      return std::nullopt;
    base = operands[1];
  }
  if (base.kind != Operand::Kind::Variable)
    return std::nullopt;
  return std::pair(base.id, offset + base.value);
}

Regions::Regions(const Kernel& kernel)
    : kernel_(kernel), ofRegister_(kernel.function.registers.size()) {
  followPointers();
  for (const BlockId block : kernel.flow.order())
    for (InstructionId id = kernel.flow.blocks()[block].begin; id < kernel.flow.blocks()[block].end;
         ++id)
      addAccess(id);
  findPeeks();
  findUncachedPolls();
  chooseObserved();
}

std::optional<std::pair<std::uint32_t, std::int64_t>> Regions::originOf(RegionSet regions) const {
  const std::size_t first = std::countr_zero(regions);
  if (first >= origins_.size() || origins_[first].first == noIndex)
    return std::nullopt;
  return origins_[first];
}

RegionSet Regions::regionOf(std::uint32_t variable, std::int64_t offset) {
  const std::size_t index = llvm::find(origins_, std::pair(variable, offset)) - origins_.begin();
  if (index == mostRegions)
    return 0;
  if (index == origins_.size())
    origins_.emplace_back(variable, offset);
  return RegionSet{1} << index;
}

RegionSet Regions::regionsOf(const Operand& operand) {
  if (operand.kind == Kind::Register)
    return ofRegister_[operand.id];
  const bool isGlobal =
      operand.kind == Kind::Variable && kernel_.module.variables[operand.id].space == Space::Global;
  return isGlobal ? regionOf(operand.id, 0) : 0;
}

void Regions::addLoadedPointers(InstructionId id, std::vector<RegisterId>& work) {
  const Function& function = kernel_.function;
  const std::span<const Operand> operands = kernel_.operandsAt(id);
  const auto start = parameterAt(kernel_, function.partsOf(operands[1])[0]);
  for (const auto [index, result] : llvm::enumerate(function.partsOf(operands[0]))) {
    if (result.kind != Kind::Register || !kernel_.facts.isPointer(result.id))
      continue;
    const std::int64_t offset = operands[1].value + static_cast<std::int64_t>(index) * 8;
    ofRegister_[result.id] |=
        start ? regionOf(start->first, start->second + offset) : regionOf(noIndex, result.id);
    work.push_back(result.id);
  }
}

RegionSet Regions::regionsOfResult(InstructionId id) {
  const std::span<const Operand> operands = kernel_.operandsAt(id);
  switch (kernel_.at(id).op) {
  case Op::Mov:
  case Op::Cvta:
  case Op::Sub: return regionsOf(operands[1]);
  case Op::Add:
  case Op::And:
  case Op::Or:
  case Op::Selp: return regionsOf(operands[1]) | regionsOf(operands[2]);
  case Op::Mad: return regionsOf(operands[3]);
  default: return 0;
  }
}

void Regions::followPointers() {
  std::vector<RegisterId> work;
  const auto visit = [&](InstructionId id) {
    const RegionSet regions = regionsOfResult(id);
    if (!regions || kernel_.operandsAt(id)[0].kind != Kind::Register)
      return;
    const RegisterId result = kernel_.operandsAt(id)[0].id;
    if (regions & ~std::exchange(ofRegister_[result], ofRegister_[result] | regions))
      work.push_back(result);
  };
  // Arguments come first, since there is room for only so many regions.
  for (const bool ofArguments : {true, false}) {
    for (InstructionId id = 0; id < kernel_.function.instructions.size(); ++id) {
      const Instruction& instruction = kernel_.at(id);
      if (instruction.op == Op::Ld && instruction.opcode->type.bits == pointerBits &&
          (instruction.opcode->space == Space::Param) == ofArguments)
        addLoadedPointers(id, work);
      else if (ofArguments)
        visit(id);
    }
  }
  while (!work.empty()) {
    const RegisterId id = work.back();
    work.pop_back();
    llvm::for_each(kernel_.facts.usesOf(id), visit);
  }
}

void Regions::addAccess(InstructionId id) {
  const Instruction& instruction = kernel_.at(id);
  const Opcode& opcode = *instruction.opcode;
  const Op op = instruction.op;
  GlobalAccess access{.site = id};
  if (isPlainMemory(op) && mayBeGlobal(kernel_, instruction)) {
    access.operand = instruction.hasResult;
    access.action = op == Op::Ld ? Action::Read : op == Op::St ? Action::Write : Action::Update;
    access.isStrong = isStrongAccess(instruction);
    if (op == Op::St)
      access.constant = storedConstant(kernel_, id);
    kernel_.function.forResultsOf(instruction, [&](RegisterId result) {
      access.mayAcquire |= access.isStrong && !kernel_.facts.usesOf(result).empty();
    });
  } else if (op != Op::CpAsync && op != Op::BulkCopy && op != Op::BulkTensor) {
    return;
  } else if (opcode.space == Space::Global) {
    access.isStrong = opcode.spelling.find("reduce") != std::string_view::npos;
    access.action = access.isStrong ? Action::Update : Action::Write;
  } else if (opcode.sourceSpace == Space::Global) {
    access.operand = 1;
  } else {
    return;
  }
  const auto parts = kernel_.function.partsOf(kernel_.operandsAt(id)[access.operand]);
  if (parts.empty())
    return;
  // A tensor map stands for its tensor.
  const auto map = op == Op::BulkTensor ? parameterAt(kernel_, parts[0]) : std::nullopt;
  if (const RegionSet regions = map ? regionOf(map->first, map->second) : regionsOf(parts[0]))
    access.regions = regions;
  accesses_.push_back(access);
}

void Regions::findPeeks() {
  RegionSet updatedLater = 0;
  for (GlobalAccess& access : llvm::reverse(accesses_)) {
    if (access.action == Action::Update && isPlainMemory(kernel_.at(access.site).op))
      updatedLater |= access.regions;
    else if (kernel_.at(access.site).op == Op::Ld && (access.regions & updatedLater))
      access.isStrong = true;
  }
}

// Older look-back code polls with `ld.cg`, which goes past L1 as a strong load does.
void Regions::findUncachedPolls() {
  RegionSet stronglyStored = 0;
  for (const GlobalAccess& access : accesses_)
    stronglyStored |= access.isStrong && access.writes() ? access.regions : 0;
  for (GlobalAccess& access : accesses_) {
    const Instruction& load = kernel_.at(access.site);
    if (load.op == Op::Ld && (access.regions & stronglyStored) &&
        load.opcode->spelling.find(".cg.") != std::string_view::npos &&
        kernel_.flow.blocks()[kernel_.flow.blockOf(access.site)].loop != noIndex)
      access.isStrong = access.mayAcquire = true;
  }
}

void Regions::chooseObserved() {
  RegionSet written = 0;
  RegionSet polled = 0;
  RegionSet strong = 0;
  RegionSet weaklyRead = 0;
  RegionSet weaklyWritten = 0;
  RegionSet narrow = 0;
  RegionSet cleared = 0;
  RegionSet filled = 0;
  for (const GlobalAccess& access : accesses_) {
    const Instruction& instruction = kernel_.at(access.site);
    if (instruction.op == Op::BulkTensor)
      continue;
    written |= access.writes() ? access.regions : 0;
    polled |= access.mayAcquire ? access.regions : 0;
    (access.isStrong ? strong : access.writes() ? weaklyWritten : weaklyRead) |= access.regions;
    narrow |= instruction.opcode->has(Qualifier::CtaScope) ? access.regions : 0;
    if (instruction.op == Op::St)
      (access.constant ? cleared : filled) |= access.regions;
  }
  const RegionSet flags = polled & written;
  const RegionSet shared =
      (written & (weaklyRead | narrow)) | (weaklyWritten & strong) | (cleared & filled);
  const RegionSet observed = (shared | (flags ? weaklyWritten : 0)) & ~unknownRegion;
  for (GlobalAccess& access : accesses_) {
    const Op op = kernel_.at(access.site).op;
    // A flag may have two names, of which one leads back to no pointer.
    const bool mayBeFlag = access.isStrong && ((polled | strong) & unknownRegion) && polled;
    access.isOfFlag = isPlainMemory(op) && (mayBeFlag || (access.regions & flags & ~unknownRegion));
    access.isObserved = access.isOfFlag ||
                        ((isPlainMemory(op) || op == Op::BulkCopy) && (access.regions & observed));
  }
}

} // namespace warplint::ptx
