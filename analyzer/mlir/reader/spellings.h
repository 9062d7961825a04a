// Turns the tokens of Triton IR's types, attributes and locations into MLIR objects.
#pragma once

#include "analyzer/mlir/reader/lexer.h"

#include <llvm/ADT/DenseMap.h>
#include <mlir/IR/Location.h>
#include <mlir/IR/Types.h>

namespace warplint::ir {

/// `name` with the dialect prefix that Triton uses today.
std::string currentName(std::string_view name);

/// Expands aliases, and parses each spelling once. Its methods throw `exec::ReadError`.
class Spellings {
public:
  /// Finds the aliases of locations, which may follow their uses.
  Spellings(const Tokens& tokens, mlir::MLIRContext* context);

  void defineAlias(std::string_view name, TokenSpan value);

  /// `prefix` names the type if the text leaves that out and starts at `<`.
  mlir::Type type(TokenSpan span, std::string_view prefix = {});
  mlir::Attribute attribute(TokenSpan span);
  /// `span` is what stands inside `loc(...)`. What cannot be understood is an unknown location.
  mlir::Location location(TokenSpan span, unsigned depth = 0);

private:
  std::string expand(TokenSpan span) const;
  mlir::Location aliasedLocation(std::string_view name, unsigned depth);
  mlir::Location namedLocation(TokenSpan span, unsigned depth);

  const Tokens& tokens_;
  mlir::MLIRContext* context_;
  llvm::DenseMap<llvm::StringRef, std::string> aliases_;
  llvm::DenseMap<llvm::StringRef, TokenSpan> locationAliases_;
  llvm::DenseMap<llvm::StringRef, mlir::LocationAttr> locations_;
  llvm::DenseMap<llvm::StringRef, mlir::Type> types_;
  llvm::DenseMap<llvm::StringRef, mlir::Attribute> attributes_;
  /// What expansion may still add to the text. Aliases of aliases can grow without bound.
  mutable std::size_t expansionBudget_ = std::size_t{1} << 28;
};

} // namespace warplint::ir
