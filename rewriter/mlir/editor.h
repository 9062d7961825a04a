#pragma once

#include "rewriter/mlir/places.h"

namespace warplint::mlirfix {

/// How MLIR prints `type`, with no aliases.
std::string spell(mlir::Type type);

/// Gathers the edits of one fix to one module, in the text's own indentation and line ends.
/// Use: `goTo` a place, add operations there, do so again as needed, then `finish`.
class Editor {
public:
  explicit Editor(const ir::Module& module) : module_(module) {}
  Editor(const ir::Module& module, Place place) : module_(module), place_(place) {}

  const ir::Module& module() const { return module_; }
  Place place() const { return place_; }
  void goTo(Place place);

  /// Adds an operation. It gets the `loc(...)` of its neighbour.
  void add(std::string operation);
  /// Adds `%stem = operation` under a name that the text does not have, and returns the name.
  std::string define(std::string_view stem, const std::string& operation);
  /// The name of a constant that is visible, or else of a new one.
  std::string constant(std::int64_t value, mlir::Type type);
  std::string freshName(std::string_view stem);

  void replace(ByteRange range, std::string text);
  /// Takes out `op`, with its lines if nothing else stands on them.
  void remove(mlir::Operation* op);
  /// Moves `op` to the current place.
  void move(mlir::Operation* op);
  /// Changes or adds an entry of the attribute dictionary of a Triton operation.
  void setAttribute(mlir::Operation* op, std::string_view name, const std::string& value);

  Fix finish(std::string title, Safety safety = Safety::Safe);

private:
  void flush();
  ByteRange linesOf(ByteRange range) const;

  const ir::Module& module_;
  Place place_ = nullptr;
  std::vector<std::string> lines_;
  /// The constants among `lines_`, by their text.
  std::map<std::string, std::string> constants_;
  std::vector<std::string> names_;
  std::vector<Edit> edits_;
};

/// A fix that adds these operations at one place.
Fix insertion(const ir::Module& module, Place place, const std::vector<std::string>& operations);

/// The name of `op` as a title shows it.
std::string titleOf(mlir::Operation* op);

/// Such as "before `ttg.local_load`" or "at the end of `scf.for`", for a title.
std::string describe(Place place);

/// The part of the text that a field of `op`'s `OpText` names; empty if `op` is not printed.
llvm::StringRef textOf(const ir::Module& module, mlir::Operation* op,
                       ByteRange ir::OpText::* part = &ir::OpText::range);

/// Where `part`, a piece of the module's text, stands in it.
ByteRange rangeOf(const ir::Module& module, llvm::StringRef part);

} // namespace warplint::mlirfix
