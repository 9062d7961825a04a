// One MLIR input as it was read: its operations, and where each part of them stands in the text.
//
// Upstream dialects come from MLIR's own parser, as registered operations. In Triton IR every
// operation but `builtin.module` is unregistered, so that no dialect has to be loaded; `arith`,
// `scf` and `cf` still follow the upstream layout of operands, regions and attributes. So go by
// `kindOf` and `mlir::Operation`, and one piece of code serves both. In Triton IR:
//  - names have today's prefixes (`ttg.`, `ttng.`, `!ttg.memdesc`), whatever the text says;
//  - aliases are expanded, and dialect types and attributes are opaque (see types.h, layout.h);
//  - operands are in printed order (see operations.h for their roles);
//  - an implicit `scf.yield` is there, with no text;
//  - a result whose type cannot be told has the type `none`.
#pragma once

#include "analyzer/exec/analysis.h"

#include <llvm/ADT/DenseMap.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

#include <memory>

namespace warplint::ir {

enum class Flavour : std::uint8_t { Triton, Upstream };

struct OperandText {
  /// `%name` or `%name#1`.
  ByteRange range;
  /// Printed inside `[...]`, as are indices, an MMA's token and a barrier's predicate.
  bool bracketed = false;
  /// The last bare word before it, such as "mask" or "deps".
  std::string_view keyword;
};

/// A bare integer among the operands, such as the count of `ttng.init_barrier`.
struct IntegerText {
  ByteRange range;
  std::int64_t value = 0;
};

struct AttributeText {
  std::string_view name;
  /// From the name to the end of the value.
  ByteRange range;
  /// Empty for a unit attribute.
  ByteRange value;
};

/// Where the parts of an operation stand. For upstream IR only `range`, `name` and
/// `results` are filled in. A part that is not printed has an empty range.
struct OpText {
  /// From the first result to the end of `loc(...)`, regions included.
  ByteRange range;
  ByteRange name;
  /// The attribute dictionary, with its braces.
  ByteRange dictionary;
  /// What follows the `:`, up to `loc(...)`.
  ByteRange types;
  /// `loc(...)`.
  ByteRange location;
  /// One for each printed name: `%x:3` is one, and its range is that of `%x`.
  llvm::SmallVector<ByteRange, 1> results;
  /// One for each operand.
  llvm::SmallVector<OperandText, 2> operands;
  llvm::SmallVector<IntegerText, 0> integers;
  /// Bare words among the operands, such as "slt" or "acq_rel".
  llvm::SmallVector<std::string_view, 0> words;
  llvm::SmallVector<AttributeText, 0> attributes;
  /// With their braces; one for each region that is printed.
  llvm::SmallVector<ByteRange, 0> regions;
};

/// `#name = ...` or `!name = ...` in Triton IR.
struct AliasText {
  /// With its `#` or `!`.
  std::string_view name;
  ByteRange range;
  ByteRange value;
};

/// A stretch of an input that holds one independent piece of IR.
struct Chunk {
  ByteRange range;
  Flavour flavour = Flavour::Triton;
  /// In a log of dumps: the pass whose output this is, and the pass about to run. Either is empty
  /// where the banners do not tell.
  std::string afterPass;
  std::string beforePass;
  /// What the banners say of the stage; `Auto` if nothing.
  IrStage stage = IrStage::Auto;
  /// Stands under a dump banner.
  bool isDump = false;
  /// Counts the compilations that a log holds.
  unsigned compilation = 0;
};

/// A chunk, read. It refers to the source text, which must outlive it.
struct Module {
  Module(const SourceText& source, Chunk chunk) : source(&source), chunk(std::move(chunk)) {}
  Module(Module&&) noexcept = default;
  /// It would destroy the context before the operations.
  Module& operator=(Module&&) = delete;

  const SourceText* source = nullptr;
  Chunk chunk;
  std::unique_ptr<mlir::MLIRContext> context;
  /// Holds the chunk's top-level operations, which may be modules themselves.
  mlir::OwningOpRef<mlir::ModuleOp> root;
  llvm::DenseMap<mlir::Operation*, OpText> texts;
  /// The names of block arguments, where they are declared.
  llvm::DenseMap<mlir::Value, ByteRange> argumentNames;
  /// In the order of the text; those of locations are left out.
  std::vector<AliasText> aliases;

  /// Null for an operation that is not printed.
  const OpText* textOf(mlir::Operation* op) const;
  /// How the text refers to `value`, such as "%acc" or "%3#1"; empty if it has no name.
  std::string nameOf(mlir::Value value) const;
  /// Where to report `op`: its text up to its first region or its `loc(...)`, with the frames of
  /// that location. An operation that is not printed is reported at its parent.
  exec::Site siteOf(mlir::Operation* op) const;
  /// Every function that has a body, in the order of the text.
  std::vector<mlir::Operation*> functions() const;
  /// The functions that are launched: those marked as kernels, and each `gpu.launch`. Where there
  /// are none, as in Triton IR: the public functions, and any that nothing calls.
  std::vector<mlir::Operation*> kernels() const;
};

} // namespace warplint::ir
