#include "driver/parameters.h"

#include "analyzer/exec/kernel_selection.h"
#include "analyzer/mlir/model/operations.h"
#include "analyzer/mlir/reader/reader.h"
#include "analyzer/ptx/parser.h"
#include "driver/language.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace warplint::driver {
namespace {

using Outlines = std::vector<KernelOutline>;

/// Takes in the outermost frame of a piece of the kernel's code. The first is its declaration.
void cover(const SourcePosition& position, KernelOutline& outline) {
  if (!outline.start)
    outline.start = position;
  if (position.file == outline.start->file)
    outline.lastLine = std::max(outline.lastLine, position.line);
}

void addSharedVariables(const ptx::Module& module, const ptx::Function& function,
                        std::set<std::string>& symbols) {
  for (const ptx::Operand& operand : function.operands)
    if (operand.kind == ptx::Operand::Kind::Variable &&
        ptx::isShared(module.variables[operand.id].space))
      symbols.emplace(module.variables[operand.id].name);
}

void addPtxLines(const ptx::Module& module, const ptx::Function& kernel, KernelOutline& outline) {
  std::uint32_t first = ptx::noIndex;
  std::uint32_t last = 0;
  for (const ptx::Instruction& instruction : kernel.instructions)
    if (instruction.line != ptx::noIndex) {
      first = std::min(first, instruction.line);
      last = std::max(last, instruction.line);
    }
  // The declaration's own `.loc` has no column, and need have no instruction.
  if (first != ptx::noIndex && first > 0 && module.lines[first].column != 0 &&
      module.lines[first - 1].column == 0)
    --first;
  for (std::uint32_t index = first; index <= last; ++index)
    if (const ptx::SourceLine& at = module.lines[index];
        at.inlinedAt == ptx::noIndex && at.line > 0 && module.files.contains(at.file))
      cover({module.files.at(at.file), at.line, 1}, outline);
}

Outlines ptxOutlines(const SourceText& source, const Options& options) {
  const ptx::Module module = ptx::parse(source.text());
  std::set<std::string> ofCallees;
  for (const ptx::Function& function : module.functions)
    if (!function.isKernel)
      addSharedVariables(module, function, ofCallees);
  Outlines outlines;
  for (const ptx::Function& kernel : module.functions) {
    if (!kernel.isKernel || !kernel.isDefined() || !exec::isSelected(kernel.name, options))
      continue;
    KernelOutline& outline = outlines.emplace_back();
    outline = {.symbol = std::string(kernel.name),
               .range = {kernel.nameRange.begin, kernel.body.end},
               .parameters = kernel.parameters.size()};
    for (const auto [position, parameter] : llvm::enumerate(kernel.parameters))
      if (parameter.kind == ptx::Operand::Kind::Variable) {
        const ptx::Variable& variable = module.variables[parameter.id];
        outline.names.insert({std::string(variable.name), std::string(variable.shortName()),
                              std::to_string(position)});
      }
    addSharedVariables(module, kernel, outline.sharedVariables);
    if (llvm::any_of(kernel.instructions,
                     [](const auto& each) { return each.op == ptx::Op::Call; }))
      outline.sharedVariables.insert(ofCallees.begin(), ofCallees.end());
    addPtxLines(module, kernel, outline);
  }
  return outlines;
}

/// The `%` may be left out. What a `gpu.launch` captures counts as an argument with no position.
KernelOutline mlirOutline(const ir::Module& module, mlir::Operation* kernel) {
  const ir::OpText* text = module.textOf(kernel);
  KernelOutline outline{.symbol = ir::kernelName(kernel).str(),
                        .range = text ? text->range : ByteRange(),
                        .parameters = kernel->getRegion(0).getNumArguments()};
  const auto add = [&](mlir::Value value) {
    if (const std::string name = module.nameOf(value); !name.empty())
      outline.names.insert({name, name.substr(1)});
  };
  for (const mlir::BlockArgument argument : kernel->getRegion(0).getArguments()) {
    add(argument);
    const std::string position = std::to_string(argument.getArgNumber());
    outline.names.insert({position, "param_" + position});
  }
  kernel->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    if (const exec::Site site = module.siteOf(op); !site.frames.empty())
      cover(site.frames.back(), outline);
    for (mlir::Value operand : op->getOperands())
      if (!kernel->isAncestor(operand.getParentBlock()->getParentOp()))
        add(operand);
  });
  return outline;
}

Outlines mlirOutlines(const SourceText& source, const Options& options) {
  Outlines outlines;
  for (const ir::Chunk& chunk : ir::splitInput(source)) {
    const ir::Module module = ir::readModule(source, chunk);
    for (mlir::Operation* kernel : module.kernels())
      if (exec::isSelected(ir::kernelName(kernel), options))
        outlines.push_back(mlirOutline(module, kernel));
  }
  return outlines;
}

} // namespace

std::vector<KernelOutline> outlineKernels(const SourceText& source, const Options& options) {
  try {
    const bool isMlir = detectLanguage(source, options.language) == Language::Mlir;
    return isMlir ? mlirOutlines(source, options) : ptxOutlines(source, options);
  } catch (const exec::ReadError&) {
    return {};
  }
}

std::set<std::string> pinnableNames(const SourceText& source, const Options& options) {
  std::set<std::string> names;
  for (KernelOutline& kernel : outlineKernels(source, options)) {
    names.merge(kernel.names);
    for (const ParamName& parameter : exec::launchFor(kernel.symbol, options).paramNames)
      names.insert(parameter.name);
  }
  return names;
}

} // namespace warplint::driver
