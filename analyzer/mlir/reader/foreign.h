// IR in dialects that warplint does not link, such as CuTe DSL's and Mosaic GPU's. Their generic
// form is read like any other. Their own syntax cannot be, and is no fault of the input.
#pragma once

#include "analyzer/mlir/model/module.h"

namespace warplint::ir {

class ForeignSyntax : public exec::ReadError {
public:
  ForeignSyntax(std::size_t offset, const std::string& cause, std::string dialect)
      : ReadError(offset, cause), dialect_(std::move(dialect)) {}
  const std::string& dialect() const { return dialect_; }

private:
  std::string dialect_;
};

/// Lets a memref hold a type of an unknown dialect.
void allowForeignElements(mlir::MLIRContext* context);

/// The unknown dialect that the parser's complaint about `line` is due to; empty if there is none.
std::string foreignDialectIn(llvm::StringRef complaint, llvm::StringRef line,
                             const mlir::DialectRegistry& known);

/// A skipped kernel for each that the text of `chunk` seems to define, and at least one.
std::vector<exec::KernelAnalysis> skippedKernels(const SourceText& source, const Chunk& chunk,
                                                 const ForeignSyntax& syntax);

} // namespace warplint::ir
