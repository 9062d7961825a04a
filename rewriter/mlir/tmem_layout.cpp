// Giving a load that is reduced along its columns a layout in which each warp holds whole rows.
#include "analyzer/mlir/model/layout.h"
#include "analyzer/mlir/structure/tmem_loads.h"
#include "rewriter/mlir/structure_fixes.h"
#include "rewriter/mlir/tensor_text.h"
#include "rewriter/mlir/vocabulary.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/BuiltinTypes.h>

namespace warplint::mlirfix {
namespace {

using ir::OpKind;

constexpr const char* title = "Keep each row of the load within one warp";

/// Sixteen rows for each of 8 warps, and half a row for each lane: what `tcgen05.ld.16x32bx2`
/// gives.
std::string wholeRowsLayout(std::int64_t columns) {
  std::vector<std::string> registers;
  for (std::int64_t column = 1; column < columns / 2; column *= 2)
    registers.push_back("[0, " + std::to_string(column) + "]");
  return "#ttg.linear<{register = [" + llvm::join(registers, ", ") +
         "], lane = [[1, 0], [2, 0], [4, 0], [8, 0], [0, " + std::to_string(columns / 2) +
         "]], warp = [[32, 0], [64, 0], [16, 0]], block = []}>";
}

std::string spellLayout(mlir::Attribute attribute) {
  std::string text;
  llvm::raw_string_ostream(text) << attribute;
  return text;
}

/// Whether `op` is right under any layout, as long as all its tensors agree on it.
bool takesAnyLayout(mlir::Operation* op) {
  switch (ir::kindOf(op)) {
  case OpKind::Elementwise:
  case OpKind::Constant:
  case OpKind::ConvertLayout:
  case OpKind::Reduce:
  case OpKind::GlobalEffect:
  case OpKind::LocalAlloc:
  case OpKind::LocalLoad:
  case OpKind::LocalStore:
  case OpKind::For:
  case OpKind::If:
  case OpKind::Yield:
  case OpKind::Call:
  case OpKind::Return: return true;
  default: return hasPrefix(op, {"tt.broadcast", "tt.expand_dims", "tt.make_range", "tt.splat"});
  }
}

/// Whether all that has the layout of `loaded` can take the new one in its stead.
bool canRedefine(const ir::Module& module, mlir::RankedTensorType loaded) {
  const std::string layout = spellLayout(loaded.getEncoding());
  const auto objects = [&](mlir::Operation* op, mlir::Type type) {
    if (!llvm::StringRef(spell(type)).contains(layout))
      return false;
    const OpKind kind = ir::kindOf(op);
    if (kind == OpKind::TmemLoad || kind == OpKind::TmemStore || kind == OpKind::TmemAlloc)
      return type != loaded;
    return !takesAnyLayout(op);
  };
  return !holds(module.root.get(), [&](mlir::Operation* op) {
    const auto test = [&](mlir::Type type) { return objects(op, type); };
    return llvm::any_of(op->getOperandTypes(), test) || llvm::any_of(op->getResultTypes(), test);
  });
}

/// Changes the layout of the operations from the load to the reduction, and of nothing else.
class ChainRewriter {
public:
  ChainRewriter(const ir::Module& module, llvm::ArrayRef<mlir::Operation*> chain,
                llvm::StringRef oldLayout, std::string newLayout)
      : editor_(module), module_(module), chain_(chain), oldLayout_(oldLayout),
        newLayout_(std::move(newLayout)) {}

  std::vector<Fix> run() && {
    const auto hasPlainText = [&](mlir::Operation* op) {
      return module_.textOf(op)->results.size() == 1 &&
             !mentionsOfLayout(textOf(module_, op, &ir::OpText::types)).empty();
    };
    if (!llvm::all_of(chain_, hasPlainText) || chain_.back()->getNumResults() != 1)
      return {};
    for (mlir::Operation* op : chain_) {
      convertOperands(op);
      for (const llvm::StringRef mention :
           mentionsOfLayout(textOf(module_, op, &ir::OpText::types)))
        editor_.replace(rangeOf(module_, mention), newLayout_);
      convertResult(op);
    }
    return {editor_.finish(title, Safety::Unsafe)};
  }

private:
  llvm::SmallVector<llvm::StringRef> mentionsOfLayout(llvm::StringRef text) const {
    llvm::SmallVector<llvm::StringRef> mentions;
    for (std::size_t at = text.find(oldLayout_); at != text.npos;
         at = text.find(oldLayout_, at + 1))
      if (text.substr(at + oldLayout_.size()).find_first_of(">}") == 0)
        mentions.push_back(text.substr(at, oldLayout_.size()));
    return mentions;
  }

  /// The type of `value`, which has the old layout or a slice of it, under `layout`.
  static std::string typeUnder(mlir::Value value, const std::string& layout) {
    auto tensor = llvm::cast<mlir::RankedTensorType>(value.getType());
    const std::string plain = spell(tensor.dropEncoding());
    return plain.substr(0, plain.size() - 1) + ", " +
           (tensor.getRank() == 1 ? "#ttg.slice<{dim = 1, parent = " + layout + "}>" : layout) +
           ">";
  }

  void convertOperands(mlir::Operation* op) {
    editor_.goTo(op);
    for (const auto& [operand, text] : llvm::zip(op->getOperands(), module_.textOf(op)->operands)) {
      if (!llvm::isa<mlir::RankedTensorType>(operand.getType()))
        continue;
      std::string name = renamed_.lookup(operand);
      if (name.empty())
        name = editor_.define("rows", conversion(module_.nameOf(operand),
                                                 typeUnder(operand, oldLayout_.str()),
                                                 typeUnder(operand, newLayout_)));
      editor_.replace(text.range, name);
    }
  }

  /// Other users go on to find the value under its old name, in its old layout.
  void convertResult(mlir::Operation* op) {
    const mlir::Value result = op->getResult(0);
    const std::string name = module_.nameOf(result);
    const auto isOnChain = [&](mlir::Operation* user) { return llvm::is_contained(chain_, user); };
    if (llvm::all_of(result.getUsers(), isOnChain)) {
      renamed_[result] = name;
      return;
    }
    const std::string fresh = renamed_[result] = editor_.freshName("rows");
    editor_.replace(module_.textOf(op)->results.front(), fresh);
    editor_.goTo(after(op));
    editor_.add(
        name + " = " +
        conversion(fresh, typeUnder(result, newLayout_), typeUnder(result, oldLayout_.str())));
  }

  Editor editor_;
  const ir::Module& module_;
  llvm::ArrayRef<mlir::Operation*> chain_;
  llvm::StringRef oldLayout_;
  std::string newLayout_;
  /// The names of the chain's values in the new layout.
  llvm::DenseMap<mlir::Value, std::string> renamed_;
};

} // namespace

std::vector<Fix> keepRowsInWarps(const ir::Module& module, mlir::Operation* load) {
  const auto match = ir::matchCrossWarpReduction(load);
  if (!match)
    return {};
  const auto loaded = llvm::cast<mlir::RankedTensorType>(load->getResult(0).getType());
  const llvm::StringRef type = definitionOf(module, signatureOf(module, load).result);
  if (loaded.getDimSize(0) != ir::tensorMemoryLanes || !type.starts_with("tensor<"))
    return {};
  const llvm::StringRef oldLayout = type.split(',').second.drop_back().trim();
  const std::string newLayout = wholeRowsLayout(loaded.getDimSize(1));

  const llvm::StringRef definition = definitionOf(module, oldLayout);
  if (definition == oldLayout || !canRedefine(module, loaded))
    return ChainRewriter(module, match->chain, oldLayout, newLayout).run();
  Editor editor(module);
  editor.replace(rangeOf(module, definition), newLayout);
  return {editor.finish(title, Safety::Unsafe)};
}

} // namespace warplint::mlirfix
