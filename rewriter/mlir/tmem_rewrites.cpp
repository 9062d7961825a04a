// Splitting and sinking a tensor-memory load.
#include "analyzer/mlir/model/layout.h"
#include "analyzer/mlir/structure/tmem_loads.h"
#include "rewriter/mlir/structure_fixes.h"
#include "rewriter/mlir/tensor_text.h"
#include "rewriter/mlir/vocabulary.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint::mlirfix {
namespace {

std::string shapeText(llvm::ArrayRef<std::int64_t> shape) {
  return llvm::join(llvm::map_range(shape, [](std::int64_t n) { return std::to_string(n); }), "x");
}

/// Triton 3.9 renamed the attribute. Its text does not tell, unless it has a subslice already.
std::string offsetName(const ir::Module& module, const Options& options) {
  bool isNew = isTritonAtLeast(options, 3, 9);
  module.root.get().walk([&](mlir::Operation* op) {
    if (ir::kindOf(op) == ir::OpKind::TmemSubslice)
      isNew = op->hasAttr("offset");
  });
  return isNew ? "offset" : "N";
}

/// The type of a subslice of `columns` of the buffer, whose own type is spelled `whole`.
std::string subsliceType(const ir::Module& module, llvm::StringRef whole, const ir::MemDesc& buffer,
                         std::int64_t columns, bool keepsEncoding) {
  const auto parameters = ir::splitParameters(whole.split('<').second.drop_back());
  const ir::Layout layout = *ir::layoutOf(buffer.encoding);
  std::string encoding = parameters[1].trim().str();
  const std::int64_t blockN = layout.integer("blockN").value_or(columns);
  if (!keepsEncoding && blockN > columns) {
    encoding = definitionOf(module, encoding).str();
    const std::string old = "blockN = " + std::to_string(blockN);
    if (const std::size_t start = encoding.find(old); start != std::string::npos)
      encoding.replace(start, old.size(), "blockN = " + std::to_string(columns));
  }
  // The releases that say `unpacked` do not record what a subslice was cut from.
  const bool recordsOrigin = !layout.parameters.contains("unpacked");
  return "!ttg.memdesc<" + shapeText({buffer.shape[0], columns}) + "x" + spell(buffer.element) +
         ", " + encoding + ", " + parameters[2].trim().str() +
         (buffer.isMutable ? ", mutable" : "") +
         (recordsOrigin ? ", " + shapeText(buffer.allocShape) : "") + ">";
}

/// One row for each thread of a warpgroup, and the columns shared out among the warpgroups: the
/// layout that `tcgen05.ld.32x32b` gives.
std::string rowPerThreadLayout(std::int64_t columns, unsigned warps) {
  const unsigned groups = std::max(1U, warps / sync::warpsPerWarpgroup);
  return "#ttg.blocked<{sizePerThread = [1, " + std::to_string(columns / groups) +
         "], threadsPerWarp = [32, 1], warpsPerCTA = [4, " + std::to_string(groups) +
         "], order = [0, 1]}>";
}

bool haveSameDistribution(mlir::Type first, mlir::Type second) {
  const auto a = first ? ir::distributionOf(first) : std::nullopt;
  const auto b = ir::distributionOf(second);
  return a && b && a->registers == b->registers && a->lanes == b->lanes && a->warps == b->warps;
}

} // namespace

std::vector<Fix> splitLoad(const ir::Module& module, mlir::Operation* load,
                           const Options& options) {
  const auto match = ir::matchSplitLoad(load);
  const auto buffer = ir::memDescOf(load->getOperand(0).getType());
  // A token, or a tile that spans CTAs, would have to be split as well.
  if (!match || !buffer || !ir::layoutOf(buffer->encoding) || load->getNumResults() != 1 ||
      buffer->shape.size() != 2 || buffer->shape[0] != ir::tensorMemoryLanes)
    return {};
  mlir::Operation* split = match->chain.back();
  const ir::OpText& splitText = *module.textOf(split);
  const llvm::StringRef whole = signatureOf(module, load).operands;
  if (splitText.results.size() != 2 ||
      ir::splitParameters(definitionOf(module, whole).split('<').second).size() < 3)
    return {};

  const std::int64_t half = buffer->shape[1] / 2;
  const std::string attribute = offsetName(module, options);
  const std::string sliceType =
      subsliceType(module, definitionOf(module, whole), *buffer, half, attribute == "offset");
  const std::string wanted = signatureOf(module, split).result.str();
  const std::string loaded = "tensor<" + shapeText({buffer->shape[0], half}) + "x" +
                             spell(buffer->element) + ", " +
                             rowPerThreadLayout(half, ir::warpsAt(load)) + ">";
  const bool fits = haveSameDistribution(ir::parseTypeText(loaded, load->getContext()),
                                         split->getResult(0).getType());

  // Both halves are read where the whole was: later, tensor memory may hold something else.
  Editor editor(module, after(load));
  for (unsigned side = 0; side < 2; ++side) {
    const std::string name = module.nameOf(split->getResult(side));
    const std::string slice =
        editor.define("columns", "ttng.tmem_subslice " + module.nameOf(load->getOperand(0)) + " {" +
                                     attribute + " = " + std::to_string(side * half) +
                                     " : i32} : " + whole.str() + " -> " + sliceType);
    const std::string read = "ttng.tmem_load " + slice + " : " + sliceType + " -> ";
    if (fits)
      editor.add(name + " = " + read + wanted);
    else
      editor.add(name + " = " + conversion(editor.define("half", read + loaded), loaded, wanted));
  }
  for (mlir::Operation* op : match->chain)
    editor.remove(op);
  return {editor.finish("Load the two halves one by one", Safety::Unsafe)};
}

std::vector<Fix> sinkLoad(const ir::Module& module, mlir::Operation* load) {
  const auto match = ir::matchSinkableLoad(load);
  if (!match)
    return {};
  Editor editor(module, match->firstUse);
  for (mlir::Operation* op : match->chain)
    editor.move(op);
  return {editor.finish("Move the load down to its first use", Safety::Unsafe)};
}

} // namespace warplint::mlirfix
