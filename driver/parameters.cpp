#include "driver/parameters.h"

#include "analyzer/exec/kernel_selection.h"
#include "analyzer/mlir/model/operations.h"
#include "analyzer/mlir/reader/reader.h"
#include "analyzer/ptx/parser.h"
#include "driver/language.h"

namespace warplint::driver {
namespace {

using Names = std::set<std::string>;

void addPtxNames(const ptx::Module& module, const ptx::Function& kernel, Names& names) {
  for (const auto [position, parameter] : llvm::enumerate(kernel.parameters)) {
    if (parameter.kind != ptx::Operand::Kind::Variable)
      continue;
    const ptx::Variable& variable = module.variables[parameter.id];
    names.insert(
        {std::string(variable.name), std::string(variable.shortName()), std::to_string(position)});
  }
}

Names ptxNames(const SourceText& source, const Options& options) {
  const ptx::Module module = ptx::parse(source.text());
  Names names;
  for (const ptx::Function& function : module.functions)
    if (function.isKernel && exec::isSelected(function.name, options))
      addPtxNames(module, function, names);
  return names;
}

/// The `%` may be left out. What a `gpu.launch` captures counts as an argument with no position.
void addMlirNames(const ir::Module& module, mlir::Operation* kernel, Names& names) {
  const auto add = [&](mlir::Value value) {
    if (const std::string name = module.nameOf(value); !name.empty())
      names.insert({name, name.substr(1)});
  };
  for (const mlir::BlockArgument argument : kernel->getRegion(0).getArguments()) {
    add(argument);
    names.insert(std::to_string(argument.getArgNumber()));
  }
  kernel->walk([&](mlir::Operation* op) {
    for (mlir::Value operand : op->getOperands())
      if (!kernel->isAncestor(operand.getParentBlock()->getParentOp()))
        add(operand);
  });
}

Names mlirNames(const SourceText& source, const Options& options) {
  Names names;
  for (const ir::Chunk& chunk : ir::splitInput(source)) {
    const ir::Module module = ir::readModule(source, chunk);
    for (mlir::Operation* kernel : module.kernels())
      if (exec::isSelected(ir::kernelName(kernel), options))
        addMlirNames(module, kernel, names);
  }
  return names;
}

} // namespace

std::set<std::string> pinnableNames(const SourceText& source, const Options& options) {
  try {
    const bool isMlir = detectLanguage(source, options.language) == Language::Mlir;
    return isMlir ? mlirNames(source, options) : ptxNames(source, options);
  } catch (const exec::ReadError&) {
    return {};
  }
}

} // namespace warplint::driver
