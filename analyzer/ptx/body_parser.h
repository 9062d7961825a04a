// Parses the bodies of functions: scopes, labels, instructions and line information.
#pragma once

#include "analyzer/ptx/declarations.h"
#include "analyzer/ptx/names.h"

#include <llvm/ADT/SmallVector.h>

namespace warplint::ptx {

class BodyParser {
public:
  BodyParser(Lexer& lexer, Module& module, Names& names)
      : lexer_(lexer), module_(module), names_(names) {}

  /// With `{` next.
  void parseBody(Function& function);
  /// One name under `head`, which it declares. Returns the name.
  std::string_view parseDeclarator(const DeclarationHead& head);
  /// A head, its names and the semicolon.
  void parseDeclaration();
  void parseFile();
  /// Skips to just past the next semicolon.
  void skipStatement();

private:
  /// Labels may be used before they are defined, so they are resolved when the body ends.
  struct LabelUse {
    Token name;
    std::uint32_t scope = 0;
  };
  struct LabelTarget {
    InstructionId before = 0;
    /// For `.branchtargets`: its labels.
    std::optional<Operand> table;
  };
  using OperandList = llvm::SmallVector<Operand, 8>;

  void parseStatement();
  void parseDirective();
  void parseOtherDirective();
  void parseLoc();
  void parseLabel(const Token& name);
  void parseInstruction(Instruction instruction, const Token& name);
  const Opcode& opcodeFor(std::string_view spelling);
  void joinResults(OperandList& operands);
  Operand carryFlag();
  void classify(Instruction& instruction, const Token& name) const;

  Operand parseOperand(const Opcode& opcode, unsigned depth);
  Operand parseGroup(const Opcode& opcode, char close, unsigned depth);
  Operand parseNamed();
  Operand store(Operand::Kind kind, const OperandList& parts);
  void resolveLabels();
  void checkBranchTargets() const;

  Lexer& lexer_;
  Module& module_;
  Names& names_;
  llvm::DenseMap<llvm::StringRef, const Opcode*> opcodes_;
  /// The latest `.loc` at each file, line and column, which is what `inlined_at` refers to.
  llvm::DenseMap<std::pair<std::uint64_t, std::uint32_t>, std::uint32_t> latestLine_;

  // Of the body being parsed.
  Function* function_ = nullptr;
  std::uint32_t line_ = noIndex;
  RegisterId carry_ = noIndex;
  std::uint32_t scope_ = 0;
  std::vector<std::uint32_t> parentScope_;
  std::vector<LabelUse> labelUses_;
  llvm::DenseMap<std::pair<llvm::StringRef, std::uint32_t>, LabelTarget> labels_;
};

} // namespace warplint::ptx
