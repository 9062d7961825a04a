// The tolerant reader of Triton IR. It knows the grammar of functions and control flow. Of any
// other operation it keeps the values, words and integers in printed order, and takes an operand's
// type from its definition, so that it needs no format for each operation and version.
#pragma once

#include "analyzer/mlir/model/operations.h"
#include "analyzer/mlir/reader/spellings.h"

#include <mlir/IR/Builders.h>

namespace warplint::ir {

/// Fills in `module.root`, `texts`, `argumentNames` and `aliases`. Throws `exec::ReadError`.
class TritonParser {
public:
  TritonParser(const Tokens& tokens, Module& module);
  TritonParser(const TritonParser&) = delete;
  TritonParser& operator=(const TritonParser&) = delete;
  ~TritonParser();

  void parse();

private:
  struct ResultName {
    const Token* name = nullptr;
    unsigned count = 1;
  };

  /// An operation being read.
  struct Draft {
    mlir::OperationState state;
    OpKind kind = OpKind::Unknown;
    OpText text;
    llvm::SmallVector<ResultName, 2> names;

    unsigned namedResults() const;
  };

  /// A block argument, declared ahead of its region.
  struct Parameter {
    const Token* name = nullptr;
    mlir::Type type;
  };
  using Parameters = llvm::SmallVector<Parameter>;

  /// The types after an operation's `:`, on each side of its `->` or `to`.
  struct PrintedTypes {
    std::vector<TokenSpan> inputs;
    std::vector<TokenSpan> outputs;
    bool hasOutputs = false;
    /// `(inputs) -> outputs`, which lists every result.
    bool isFunctional = false;
  };

  struct BlockEntry {
    mlir::Block* block = nullptr;
    /// The first branch to it, until its label is seen.
    const Token* pendingUse = nullptr;
  };

  /// The names that one region defines.
  struct Scope {
    Scope(mlir::Region* region, const Token* start)
        : region(region), regionStart(start), blockStart(start) {}

    mlir::Region* region = nullptr;
    const Token* regionStart = nullptr;
    /// Of the block being read.
    const Token* blockStart = nullptr;
    llvm::DenseMap<llvm::StringRef, llvm::SmallVector<mlir::Value, 1>> values;
    llvm::DenseMap<llvm::StringRef, BlockEntry> blocks;
  };

  /// Stands for a value that the text uses before it defines it.
  struct ForwardUse {
    const Token* use = nullptr;
    mlir::Operation* placeholder = nullptr;
  };

  // triton_parser.cpp: tokens, names, blocks and regions.
  const Token& peek(unsigned ahead = 0) const { return tokens_[position_ + ahead]; }
  bool accept(char punctuation);
  bool accept(std::string_view word);
  void expect(char punctuation);
  const Token& take(TokenKind kind, std::string_view what);
  mlir::Value lookUp(const Token& use);
  void define(const Token& name, mlir::ValueRange values);
  void addArguments(mlir::Block& block, const Parameters& parameters);
  mlir::Block* blockNamed(const Token& name, bool isLabel);
  void parseAlias();
  void parseRegion(Draft& draft, const Parameters& parameters = {});
  void parseOperation(mlir::Block& block);
  void parseResultNames(Draft& draft);
  void finish(Draft& draft, mlir::Block& block);

  // triton_operands.cpp: what follows the name of an operation with no grammar of its own.
  bool startsResults(std::uint32_t index) const;
  bool atOperationEnd() const;
  bool atDictionary() const;
  void parseDictionary(Draft& draft);
  void parseOptionalDictionary(Draft& draft);
  void parseOperand(Draft& draft, bool bracketed = false, std::string_view keyword = {});
  void parseOperandList(Draft& draft);
  void parseLooseItem(Draft& draft, bool bracketed, std::string_view& keyword);
  void parseLooseBody(Draft& draft);
  void parseGenericBody(Draft& draft);

  // triton_types.cpp: printed types, and the result types that follow from them.
  TokenSpan takeType();
  std::vector<TokenSpan> takeTypeList();
  PrintedTypes parseTypes(Draft& draft);
  void addTypes(Draft& draft, llvm::ArrayRef<TokenSpan> types);
  mlir::Type derivedResultType(const Draft& draft, const PrintedTypes& printed, unsigned result);
  void addResultTypes(Draft& draft, const PrintedTypes& printed);

  // triton_grammar.cpp: operations with a grammar of their own.
  void parseBody(Draft& draft);
  Parameters parseParameters();
  Parameters parseInitialisers(Draft& draft);
  void parseArrowTypes(Draft& draft);
  void parseYieldingRegion(Draft& draft, const Parameters& parameters = {});
  void parseModule(Draft& draft);
  void parseFunction(Draft& draft);
  void parseConstant(Draft& draft);
  void parseFor(Draft& draft);
  void parseIf(Draft& draft);
  void parseWhile(Draft& draft);
  void parseBranch(Draft& draft);
  void parsePartitions(Draft& draft);
  void nameComparison(Draft& draft);

  const Tokens& tokens_;
  Module& module_;
  mlir::Builder builder_;
  Spellings spellings_;
  std::uint32_t position_ = 0;
  std::vector<Scope> scopes_;
  llvm::DenseMap<llvm::StringRef, llvm::SmallVector<ForwardUse, 1>> forwardUses_;
  /// Owns the placeholders.
  mlir::Block placeholders_;
};

} // namespace warplint::ir
