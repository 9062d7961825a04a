// A PTX file as the parser leaves it. Names are resolved, and strings point into the source text.
#pragma once

#include "analyzer/ptx/opcode.h"
#include "warplint/options.h"
#include "warplint/source.h"

#include <deque>
#include <map>
#include <set>
#include <span>

namespace warplint::ptx {

constexpr std::uint32_t noIndex = ~std::uint32_t{0};

/// Registers are numbered within their function, in the order of their first use.
using RegisterId = std::uint32_t;
/// A place in `Function::instructions`.
using InstructionId = std::uint32_t;

struct Operand {
  enum class Kind : std::uint8_t {
    Register,
    Immediate, ///< `value` holds the bits.
    Variable,  ///< The address of `Module::variables[id]`, plus `value`.
    Function,  ///< `Module::functions[id]`.
    Special,   ///< `Module::specials[id]`, such as `%tid.x`.
    Label,     ///< `id` is the instruction that it stands before.
    Sink,      ///< `_`.
    Address,   ///< `[base + value, ...]`; the base is the first part.
    Group,     ///< `{a, b}`, `(a, b)` or `a|b`.
    Table,     ///< The labels of a `brx.idx`.
  };

  Kind kind = Kind::Immediate;
  /// `!p`.
  bool negated = false;
  /// For an address, group or table, `count` parts start at `Function::operands[id]`.
  std::uint32_t id = 0;
  std::uint32_t count = 0;
  std::int64_t value = 0;
};

struct Instruction {
  const Opcode* opcode = nullptr;
  /// As the opcode's, except that an unknown one that only computes is `Opaque`.
  Op op = Op::Unknown;
  bool hasResult = false;
  bool guardNegated = false;
  RegisterId guard = noIndex;
  std::uint32_t firstOperand = 0;
  std::uint32_t operandCount = 0;
  /// In `Module::lines`.
  std::uint32_t line = noIndex;
  /// From the guard or name to just past the semicolon.
  ByteRange range;
};

struct Variable {
  std::string_view name;
  Space space = Space::Global;
  /// 0 for an array of no stated size.
  std::uint64_t size = 0;
  std::uint32_t alignment = 1;
  Type type;
  bool isArray = false;
  /// A kernel parameter marked `.ptr`.
  bool isPointer = false;
  /// The shared memory that `%reserved_smem_offset_*` point into, which the file does not declare.
  bool isReserved = false;
  std::vector<std::uint8_t> initialBytes;
  ByteRange range;

  /// nvcc and Triton prefix a parameter's name with the kernel's: `KERNEL_param_0` is `param_0`.
  std::string_view shortName() const {
    const std::size_t suffix = name.rfind("_param_");
    return suffix == std::string_view::npos ? name : name.substr(suffix + 1);
  }
};

struct Register {
  std::string_view name;
  Type type;
};

struct Label {
  std::string_view name;
  InstructionId before = 0;
  ByteRange range;
};

struct Function {
  std::string_view name;
  ByteRange nameRange;
  /// From the opening brace to just past the closing one; empty for a declaration.
  ByteRange body;
  bool isKernel = false;
  /// Each a `Variable` or a `Register`; or, in a function, the `Group` of a vector register.
  std::vector<Operand> parameters;
  std::vector<Operand> results;
  std::optional<Dim3> requiredThreads;
  std::optional<Dim3> maxThreads;
  std::optional<Dim3> requiredCluster;
  /// From `.maxnreg` and `.minnctapersm`; 0 if they are not stated.
  unsigned maxRegisters = 0;
  unsigned minCtasPerSm = 0;

  std::vector<Instruction> instructions;
  std::vector<Operand> operands;
  std::vector<Register> registers;
  std::vector<Label> labels;

  bool isDefined() const { return body.end > body.begin; }
  std::span<const Operand> operandsOf(const Instruction& instruction) const {
    return {operands.data() + instruction.firstOperand, instruction.operandCount};
  }
  /// The parts of an address, group or table; any other operand is its own only part.
  std::span<const Operand> partsOf(const Operand& operand) const {
    if (operand.kind < Operand::Kind::Address)
      return {&operand, 1};
    return {operands.data() + operand.id, operand.count};
  }
  /// The labels that a branch may go to; none for any other instruction.
  std::span<const Operand> targetsOf(const Instruction& instruction) const {
    if (instruction.op != Op::Bra && instruction.op != Op::Brx)
      return {};
    return partsOf(operandsOf(instruction).back());
  }

  template <typename Visit> void forRegistersIn(const Operand& operand, Visit&& visit) const {
    if (operand.kind == Operand::Kind::Register)
      visit(operand.id);
    else if (operand.kind == Operand::Kind::Address || operand.kind == Operand::Kind::Group)
      for (const Operand& part : partsOf(operand))
        forRegistersIn(part, visit);
  }
  template <typename Visit> void forResultsOf(const Instruction& instruction, Visit&& visit) const {
    if (instruction.hasResult)
      forRegistersIn(operands[instruction.firstOperand], visit);
  }
  /// The guard is not among them.
  template <typename Visit> void forSourcesOf(const Instruction& instruction, Visit&& visit) const {
    for (const Operand& operand : operandsOf(instruction).subspan(instruction.hasResult))
      forRegistersIn(operand, visit);
  }
};

/// One `.loc`.
struct SourceLine {
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  /// In `Module::lines`, and earlier than this one.
  std::uint32_t inlinedAt = noIndex;
  /// For inlined code: the label of its function's name.
  std::string_view function;
};

struct Module {
  /// Such as "8.7" and "sm_90a".
  std::string_view version;
  std::string_view target;
  std::vector<Function> functions;
  std::vector<Variable> variables;
  std::vector<std::string_view> specials;
  /// Names that the source text implies but does not hold.
  std::set<std::string> spellings;
  std::vector<SourceLine> lines;
  std::map<std::uint32_t, std::string> files;
  /// For each `SourceLine::function`: the lines that it has code on, as far as they tell a wrapper.
  std::map<std::string_view, std::vector<std::uint32_t>> inlinedLines;
  /// One for each spelling. A deque, since instructions point into it.
  std::deque<Opcode> opcodes;

  /// The source positions of an instruction, innermost first.
  std::vector<SourcePosition> framesOf(const Instruction& instruction) const;
  /// How many of those are in wrappers: see `exec::Site::wrapperFrames`.
  unsigned wrapperFramesOf(const Instruction& instruction) const;
  void addLine(const SourceLine& at);
};

} // namespace warplint::ptx
