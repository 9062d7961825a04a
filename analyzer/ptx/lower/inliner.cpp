#include "analyzer/ptx/lower/inliner.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace warplint::ptx {
namespace {

using Kind = Operand::Kind;

constexpr std::size_t mostInstructions = 1'000'000;
constexpr std::size_t deepestCall = 64;
constexpr unsigned wordSize = 8;
constexpr std::uint64_t mostArgumentBytes = 1024;

/// The opcodes of the instructions that stand in for a call.
struct Glue {
  Opcode move = decodeOpcode("mov.b64");
  Opcode extract = decodeOpcode("bfe.u64");
  Opcode extractSigned = decodeOpcode("bfe.s64");
  Opcode insert = decodeOpcode("bfi.b64");
  Opcode jump = decodeOpcode("bra");
  Opcode data = decodeOpcode("createpolicy.b64");
};
const Glue& glue() {
  static const Glue opcodes;
  return opcodes;
}

Operand immediate(std::int64_t value) {
  return {.kind = Kind::Immediate, .value = value};
}

bool isRuntimeService(std::string_view name) {
  return name == "vprintf" || name == "malloc" || name == "free" || name == "__assertfail" ||
         name.starts_with("__nv_") || name.starts_with("__cudaCDP");
}

/// What a function may do to shared memory, from least to most.
enum class Reach : std::uint8_t {
  Nothing,
  Pointers, ///< It may follow a pointer, if it is given one.
  Anything,
};

struct CallParts {
  std::span<const Operand> results;
  const Operand* callee = nullptr;
  std::span<const Operand> arguments;
};

CallParts partsOfCall(const Function& function, const Instruction& call) {
  CallParts parts;
  for (const Operand& operand : function.operandsOf(call)) {
    if (operand.kind == Kind::Group)
      (parts.callee ? parts.arguments : parts.results) = function.partsOf(operand);
    else if (!parts.callee)
      parts.callee = &operand;
  }
  return parts;
}

bool isSharedVariable(const Module& module, const Operand& operand) {
  return operand.kind == Kind::Variable && module.variables[operand.id].space == Space::Shared;
}

/// Which registers may hold an address in shared memory, or something computed from one.
class SharedAddresses {
public:
  SharedAddresses(const Module& module, const Function& function)
      : module_(module), function_(function), holds_(function.registers.size()) {
    while (propagate()) {
    }
  }

  bool mayBeIn(const Operand& operand) const {
    if (operand.kind == Kind::Group)
      return llvm::any_of(function_.partsOf(operand),
                          [&](const Operand& part) { return mayBeIn(part); });
    return operand.kind == Kind::Register ? holds_[operand.id] : isSharedVariable(module_, operand);
  }
  /// One has been stored, so anything that reads memory may find it.
  bool haveEscaped() const { return haveEscaped_; }

private:
  bool propagate() {
    bool grew = false;
    for (const Instruction& instruction : function_.instructions) {
      const auto sources = function_.operandsOf(instruction).subspan(instruction.hasResult);
      if (instruction.op == Op::Setp ||
          llvm::none_of(sources, [&](const Operand& source) { return mayBeIn(source); }))
        continue;
      haveEscaped_ |= isPlainMemory(instruction.op);
      function_.forResultsOf(instruction, [&](RegisterId id) {
        grew |= !holds_[id];
        holds_[id] = true;
      });
    }
    return grew;
  }

  const Module& module_;
  const Function& function_;
  std::vector<bool> holds_;
  bool haveEscaped_ = false;
};

class Inliner {
public:
  explicit Inliner(const Module& module) : module_(module) {}

  InlinedKernel run(const Function& kernel) {
    flat_ = kernel;
    flat_.instructions.clear();
    flat_.operands.clear();
    flat_.registers.clear();
    flat_.labels.clear();
    Frame frame = enter(kernel);
    copyBody(frame);
    settleLeftCalls();
    return {std::move(flat_), std::move(recursions_), std::move(trusted_)};
  }

private:
  /// One copy of a function.
  struct Frame {
    const Function* function = nullptr;
    RegisterId firstRegister = 0;
    /// The argument or result that each `.param` variable stands for.
    llvm::DenseMap<std::uint32_t, std::uint32_t> cellOfVariable;
    /// Registers that hold the address of such a variable.
    llvm::DenseMap<RegisterId, std::uint32_t> variableOfRegister;
    /// The operands that are labels, to be renumbered when the copy is whole.
    std::vector<std::uint32_t> labels;
  };

  /// A call that is harmless unless an address in shared memory can reach it.
  struct LeftCall {
    InstructionId id = 0;
    std::vector<Operand> arguments;
    bool isExternal = false;
  };

  Frame enter(const Function& function) {
    Frame frame;
    frame.function = &function;
    frame.firstRegister = flat_.registers.size();
    llvm::append_range(flat_.registers, function.registers);
    return frame;
  }

  void copyBody(Frame& frame) {
    const Function& function = *frame.function;
    std::vector<InstructionId> newPlace;
    for (const Instruction& instruction : function.instructions) {
      newPlace.push_back(flat_.instructions.size());
      if (instruction.op == Op::Call)
        copyCall(frame, instruction);
      else if (instruction.op == Op::Ret && !function.isKernel)
        emit(frame, instruction, glue().jump, {label(function.instructions.size())});
      else if (!copyParameterAccess(frame, instruction))
        copyInstruction(frame, instruction);
    }
    newPlace.push_back(flat_.instructions.size());
    for (const std::uint32_t operand : frame.labels)
      flat_.operands[operand].id = newPlace[flat_.operands[operand].id];
  }

  static Operand label(std::size_t before) {
    return {.kind = Kind::Label, .id = static_cast<std::uint32_t>(before)};
  }

  Operand translate(Frame& frame, Operand operand) {
    if (operand.kind == Kind::Register)
      operand.id += frame.firstRegister;
    else if (operand.kind >= Kind::Address)
      operand.id = translateAll(frame, frame.function->partsOf(operand));
    return operand;
  }

  std::uint32_t translateAll(Frame& frame, std::span<const Operand> operands) {
    llvm::SmallVector<Operand, 8> translated;
    for (const Operand& operand : operands)
      translated.push_back(translate(frame, operand));
    return store(frame, translated);
  }

  std::uint32_t store(Frame& frame, llvm::ArrayRef<Operand> operands) {
    const std::uint32_t first = flat_.operands.size();
    for (const Operand& operand : operands) {
      if (operand.kind == Kind::Label)
        frame.labels.push_back(flat_.operands.size());
      flat_.operands.push_back(operand);
    }
    return first;
  }

  Instruction& append(const Frame& frame, Instruction instruction) {
    if (instruction.guard != noIndex)
      instruction.guard += frame.firstRegister;
    return flat_.instructions.emplace_back(instruction);
  }

  void copyInstruction(Frame& frame, const Instruction& instruction) {
    const std::uint32_t first = translateAll(frame, frame.function->operandsOf(instruction));
    append(frame, instruction).firstOperand = first;
  }

  /// A new instruction in the place of `origin`, with operands that are already translated.
  Instruction& emit(Frame& frame, const Instruction& origin, const Opcode& opcode,
                    std::initializer_list<Operand> operands) {
    Instruction& instruction = append(frame, origin);
    instruction.opcode = &opcode;
    instruction.op = opcode.op;
    instruction.hasResult = opcode.hasResult;
    instruction.firstOperand = store(frame, operands);
    instruction.operandCount = operands.size();
    return instruction;
  }

  std::uint32_t cellOf(Frame& frame, std::uint32_t variable) {
    return frame.cellOfVariable.try_emplace(variable, cells_++).first->second;
  }

  /// The register for the eight bytes at `offset` of an argument or result.
  Operand wordOf(std::uint32_t cell, std::uint32_t offset) {
    const auto [entry, isNew] =
        words_.try_emplace({cell, offset / wordSize}, flat_.registers.size());
    if (isNew)
      flat_.registers.push_back({"argument", {Type::Kind::Bits, 64}});
    return {.kind = Kind::Register, .id = entry->second};
  }

  /// The argument or result that `operand` is the address of.
  std::optional<std::uint32_t> parameterAt(const Frame& frame, const Operand& operand) const {
    if (operand.kind == Kind::Register) {
      const auto held = frame.variableOfRegister.find(operand.id);
      return held == frame.variableOfRegister.end() ? std::nullopt : std::optional(held->second);
    }
    const auto isThis = [&](const Operand& parameter) { return parameter.id == operand.id; };
    if (operand.kind != Kind::Variable || module_.variables[operand.id].space != Space::Param ||
        (frame.function->isKernel && llvm::any_of(frame.function->parameters, isThis)))
      return std::nullopt;
    return operand.id;
  }

  bool copyParameterAccess(Frame& frame, const Instruction& instruction) {
    const Function& function = *frame.function;
    const std::span<const Operand> operands = function.operandsOf(instruction);
    if (instruction.op == Op::Mov && operands[0].kind == Kind::Register)
      if (const auto variable = parameterAt(frame, operands[1]))
        frame.variableOfRegister[operands[0].id] = *variable;
    if (instruction.op != Op::Ld && instruction.op != Op::St)
      return false;
    const bool loads = instruction.op == Op::Ld;
    const Operand& address = operands[loads ? 1 : 0];
    const auto variable = address.kind == Kind::Address
                              ? parameterAt(frame, function.partsOf(address)[0])
                              : std::nullopt;
    if (!variable)
      return false;

    const Type type = instruction.opcode->type;
    std::uint32_t offset = address.value;
    for (const Operand& element : function.partsOf(operands[loads ? 0 : 1])) {
      const Operand word = wordOf(cellOf(frame, *variable), offset);
      const Operand value = translate(frame, element);
      const Operand position = immediate(offset % wordSize * 8);
      const Opcode& extract =
          type.kind == Type::Kind::Signed ? glue().extractSigned : glue().extract;
      if (type.bytes() >= wordSize)
        emit(frame, instruction, glue().move, {loads ? value : word, loads ? word : value});
      else if (loads)
        emit(frame, instruction, extract, {value, word, position, immediate(type.bits)});
      else
        emit(frame, instruction, glue().insert,
             {word, value, word, position, immediate(type.bits)});
      offset += type.bytes();
    }
    return true;
  }

  void copyCall(Frame& frame, const Instruction& call) {
    const CallParts parts = partsOfCall(*frame.function, call);
    const Function* callee = calleeOf(parts);
    path_.functions.push_back(frame.function);
    path_.calls.push_back(&call);
    const bool fits =
        path_.calls.size() < deepestCall && flat_.instructions.size() < mostInstructions;
    if (callee && callee->isDefined() && !callee->isKernel && !closesCycle(*callee) && fits &&
        calls_++ < mostInstructions)
      expandCall(frame, call, parts, *callee);
    else
      leaveCall(frame, call, parts);
    path_.functions.pop_back();
    path_.calls.pop_back();
  }

  bool closesCycle(const Function& callee) {
    const auto start = llvm::find(path_.functions, &callee);
    if (start == path_.functions.end())
      return false;
    if (closingCalls_.insert(path_.calls.back()).second)
      recursions_.push_back(
          {{start, path_.functions.end()},
           {path_.calls.begin() + (start - path_.functions.begin()), path_.calls.end()}});
    return true;
  }

  void expandCall(Frame& frame, const Instruction& call, const CallParts& parts,
                  const Function& callee) {
    if (call.guard != noIndex) {
      const std::size_t next = &call - frame.function->instructions.data() + 1;
      emit(frame, call, glue().jump, {label(next)}).guardNegated = !call.guardNegated;
    }
    Frame inner = enter(callee);
    const auto bind = [&](const Operand& actual, const Operand& formal) {
      if (actual.kind == Kind::Variable && formal.kind == Kind::Variable)
        inner.cellOfVariable[formal.id] = cellOf(frame, actual.id);
    };
    const auto asRegister = [&](Frame& owner, const Operand& operand) {
      return operand.kind == Kind::Variable ? wordOf(cellOf(owner, operand.id), 0)
                                            : translate(owner, operand);
    };
    for (const auto [actual, formal] : llvm::zip(parts.results, callee.results))
      bind(actual, formal);
    for (const auto [actual, formal] : llvm::zip(parts.arguments, callee.parameters)) {
      bind(actual, formal);
      emit(frame, call, glue().move, {asRegister(inner, formal), asRegister(frame, actual)});
    }
    copyBody(inner);
    for (const auto [actual, formal] : llvm::zip(parts.results, callee.results))
      emit(frame, call, glue().move, {asRegister(frame, actual), asRegister(inner, formal)});
  }

  void leaveCall(Frame& frame, const Instruction& call, const CallParts& parts) {
    const auto [known, isNew] = reaches_.try_emplace(&call);
    auto& [reach, isExternal] = known->second;
    if (isNew) {
      Callees callees;
      reach = reachOf(parts, callees);
      isExternal = callees.someAreExternal;
    }
    if (reach == Reach::Pointers)
      leftCalls_.push_back({static_cast<InstructionId>(flat_.instructions.size()),
                            argumentsOf(frame, parts), isExternal});
    if (reach != Reach::Nothing) {
      Instruction& left = append(frame, call);
      left.op = Op::Unknown;
      left.operandCount = 0;
      left.firstOperand = 0;
    }
    for (const Operand& result : parts.results) {
      const std::uint64_t size =
          result.kind == Kind::Variable ? module_.variables[result.id].size : 0;
      for (std::uint32_t offset = 0; offset < std::min(size, mostArgumentBytes); offset += wordSize)
        emit(frame, call, glue().data, {wordOf(cellOf(frame, result.id), offset)});
    }
  }

  std::vector<Operand> argumentsOf(Frame& frame, const CallParts& parts) {
    std::vector<Operand> words;
    for (const Operand& argument : parts.arguments) {
      const auto variable =
          argument.kind == Kind::Variable ? parameterAt(frame, argument) : std::nullopt;
      if (!variable) {
        words.push_back(translate(frame, argument));
        continue;
      }
      const std::uint64_t size = std::min(module_.variables[*variable].size, mostArgumentBytes);
      for (std::uint32_t offset = 0; offset < size; offset += wordSize)
        words.push_back(wordOf(cellOf(frame, *variable), offset));
    }
    return words;
  }

  /// The functions that a call may lead to.
  struct Callees {
    llvm::SmallSetVector<const Function*, 8> functions;
    bool someAreExternal = false;
  };

  /// An indirect call may go to any function of the module that takes such arguments. False if
  /// there is none.
  bool addTargets(const CallParts& parts, Callees& callees) const {
    if (const Function* callee = calleeOf(parts)) {
      callees.functions.insert(callee);
      return true;
    }
    bool hasTarget = false;
    for (const Function& target : module_.functions) {
      if (target.isKernel || target.parameters.size() != parts.arguments.size() ||
          target.results.size() != parts.results.size())
        continue;
      hasTarget = true;
      callees.functions.insert(&target);
    }
    return hasTarget;
  }

  Reach reachOf(const CallParts& parts, Callees& callees) const {
    Reach reach = addTargets(parts, callees) ? Reach::Nothing : Reach::Anything;
    for (std::size_t next = 0; next < callees.functions.size() && reach != Reach::Anything; ++next)
      reach = std::max(reach, reachOf(*callees.functions[next], callees));
    return reach;
  }

  Reach reachOf(const Function& function, Callees& callees) const {
    if (!function.isDefined()) {
      if (isRuntimeService(function.name))
        return Reach::Nothing;
      // One that takes nothing is called for its effects, of which a barrier is the likeliest.
      callees.someAreExternal = true;
      return function.parameters.empty() ? Reach::Anything : Reach::Pointers;
    }
    if (llvm::any_of(function.operands,
                     [&](const Operand& operand) { return isSharedVariable(module_, operand); }))
      return Reach::Anything;
    Reach reach = Reach::Nothing;
    for (const Instruction& instruction : function.instructions) {
      const Space space = instruction.opcode->space;
      if (isSyncEvent(instruction.op) && instruction.op != Op::Fence)
        return Reach::Anything;
      if (isPlainMemory(instruction.op) && (isShared(space) || space == Space::Generic))
        reach = std::max(reach, Reach::Pointers);
      if (instruction.op == Op::Call && !addTargets(partsOfCall(function, instruction), callees))
        return Reach::Anything;
    }
    return reach;
  }

  void settleLeftCalls() {
    if (leftCalls_.empty())
      return;
    const SharedAddresses addresses(module_, flat_);
    for (const LeftCall& call : leftCalls_) {
      if (addresses.haveEscaped() || llvm::any_of(call.arguments, [&](const Operand& argument) {
            return addresses.mayBeIn(argument);
          }))
        continue;
      flat_.instructions[call.id].op = Op::Nop;
      if (call.isExternal)
        trusted_.push_back(call.id);
    }
  }

  const Function* calleeOf(const CallParts& parts) const {
    const bool isDirect = parts.callee && parts.callee->kind == Kind::Function;
    return isDirect ? &module_.functions[parts.callee->id] : nullptr;
  }

  const Module& module_;
  Function flat_;
  Recursion path_;
  std::vector<Recursion> recursions_;
  llvm::DenseSet<const Instruction*> closingCalls_;
  llvm::DenseMap<std::pair<std::uint32_t, std::uint32_t>, RegisterId> words_;
  std::uint32_t cells_ = 0;
  std::size_t calls_ = 0;
  /// Of each call that is left, with whether it may lead out of the module.
  llvm::DenseMap<const Instruction*, std::pair<Reach, bool>> reaches_;
  std::vector<LeftCall> leftCalls_;
  std::vector<InstructionId> trusted_;
};

} // namespace

InlinedKernel inlineCalls(const Module& module, const Function& kernel) {
  const auto isCall = [](const Instruction& instruction) { return instruction.op == Op::Call; };
  if (llvm::none_of(kernel.instructions, isCall))
    return {kernel, {}, {}};
  return Inliner(module).run(kernel);
}

} // namespace warplint::ptx
