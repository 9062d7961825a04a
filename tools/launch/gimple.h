// GCC's optimised SSA form, as `-fdump-tree-optimized-raw-lineno-blocks-asmname` prints it.
#pragma once

#include "warplint/source.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>
#include <vector>

namespace warplint::tools::gimple {

using BlockId = unsigned;

struct Statement {
  enum class Kind { Assign, Call, Phi, Branch, Switch, Label };

  Kind kind = Kind::Assign;
  BlockId block = 0;
  /// A tree code such as "plus_expr", or the callee.
  std::string code;
  /// Empty if there is none.
  std::string result;
  /// For a switch: its value, then "default: <L0>" and each "case 1 ... 3: <L1>".
  std::vector<std::string> operands;
  /// For a phi, where each operand comes from. For a branch, where it goes if true and if false.
  std::vector<BlockId> edges;
  std::optional<SourcePosition> position;
  /// Where the source takes the last address among the operands.
  std::optional<SourcePosition> addressPosition;
};

struct Block {
  std::vector<BlockId> predecessors;
  std::vector<BlockId> successors;
  std::vector<Statement> statements;
  /// Nothing for the entry, and for a block that cannot be reached.
  std::optional<BlockId> dominator;
};

/// Lines that it does not know are skipped, so the values that they define are opaque.
class Function {
public:
  explicit Function(llvm::StringRef text);
  Function(const Function&) = delete;
  Function& operator=(const Function&) = delete;

  const std::string& symbol() const { return symbol_; }
  /// By GCC's numbers.
  const std::vector<Block>& blocks() const { return blocks_; }
  /// Null for a constant, a parameter or an address.
  const Statement* definitionOf(llvm::StringRef value) const { return definitions_.lookup(value); }
  /// Whether `value` is declared as an integer of at least 32 bits.
  bool isWideInteger(llvm::StringRef value) const;
  bool dominates(BlockId above, BlockId below) const;

private:
  void findDominators();

  std::string symbol_;
  std::vector<Block> blocks_;
  llvm::StringMap<std::string> types_;
  llvm::StringMap<const Statement*> definitions_;
};

/// The text of each function of `dump` that holds `word`.
std::vector<llvm::StringRef> functionsWith(llvm::StringRef dump, llvm::StringRef word);

} // namespace warplint::tools::gimple
