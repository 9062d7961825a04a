#include "analyzer/mlir/analyze.h"

#include "analyzer/exec/kernel_selection.h"
#include "analyzer/mlir/dump_history.h"
#include "analyzer/mlir/interpreter/check.h"
#include "analyzer/mlir/lowering/check.h"
#include "analyzer/mlir/reader/foreign.h"
#include "analyzer/mlir/reader/reader.h"
#include "analyzer/mlir/structure/structure.h"
#include "analyzer/mlir/triton/semantics.h"

namespace warplint::ir {
namespace {

const char* stageName(IrStage stage) {
  return stage == IrStage::Scheduled  ? "scheduled"
         : stage == IrStage::Explicit ? "explicit"
                                      : "final";
}

/// The target of IR that is for another vendor's GPU; empty for any other.
std::string foreignTarget(const Module& module, mlir::Operation* kernel) {
  if (const auto target =
          mlir::dyn_cast_if_present<mlir::StringAttr>(moduleAttribute(kernel, "ttg.target")))
    return target.getValue().starts_with("cuda") ? "" : target.str();
  std::string found;
  const auto note = [&](llvm::StringRef text) {
    for (const llvm::StringRef vendor :
         {"amdgpu.", "amdg.", "rocdl.", "ttig.", "xegpu.", "xevm.", "spirv."})
      if (text.starts_with(vendor))
        found = vendor.drop_back();
  };
  kernel->walk([&](mlir::Operation* op) { note(op->getName().getStringRef()); });
  for (const AliasText& alias : module.aliases)
    if (module.source->slice(alias.value).find(".amd_") != std::string_view::npos)
      found = "amdgpu";
  const std::int64_t lanes =
      integerOf(moduleAttribute(kernel, "ttg.threads-per-warp")).value_or(sync::warpSize);
  return found.empty() && lanes != sync::warpSize ? std::to_string(lanes) + " threads a warp"
                                                  : found;
}

/// The name of a function, with its `@`; else the name of the operation.
ByteRange nameRange(const Module& module, mlir::Operation* kernel) {
  const ByteRange header = module.siteOf(kernel).range;
  const std::string name = "@" + symbolOf(kernel).str();
  const std::size_t found = module.source->slice(header).find(name);
  if (symbolOf(kernel).empty() || found == std::string_view::npos)
    return module.textOf(kernel)->name;
  return {header.begin + found, header.begin + found + name.size()};
}

exec::KernelAnalysis analyzeKernel(const Module& module, mlir::Operation* kernel, IrStage stage,
                                   const Options& options) {
  exec::KernelAnalysis analysis{.symbol = kernelName(kernel).str(),
                                .range = nameRange(module, kernel)};
  const bool isTriton = module.chunk.flavour == Flavour::Triton;
  if (isTriton)
    analysis.stage = stageName(stage);
  if (module.chunk.isDump)
    analysis.dump = {module.chunk.afterPass, module.chunk.beforePass};
  if (const std::string target = foreignTarget(module, kernel); !target.empty()) {
    analysis.status = KernelStatus::Skipped;
    analysis.gap = {exec::GapCode::OtherVendor,
                    "this IR is for another vendor's GPU (" + target + ")", analysis.range};
    return analysis;
  }
  checkStructure(module, kernel, stage, analysis);
  if (!isTriton) {
    checkLowered(module, kernel, options, analysis);
  } else if (stage != IrStage::Scheduled) {
    TritonSemantics semantics(module, kernel, stage, options);
    checkKernel(semantics, exec::launchFor(analysis.symbol, options), options.strict, analysis);
    semantics.checkGlobalMemory(analysis);
  }
  return analysis;
}

std::vector<exec::KernelAnalysis> analyzeChunk(const SourceText& source, const Chunk& chunk,
                                               const Options& options) {
  std::vector<exec::KernelAnalysis> kernels;
  try {
    const Module module = readModule(source, chunk);
    // In a log, the dumps before fence insertion lack their fences whatever the user says.
    const IrStage stage =
        stageOf(module, chunk.stage == IrStage::Scheduled ? IrStage::Auto : options.stage);
    for (mlir::Operation* kernel : module.kernels())
      if (exec::isSelected(kernelName(kernel), options))
        kernels.push_back(analyzeKernel(module, kernel, stage, options));
  } catch (const ForeignSyntax& syntax) {
    for (exec::KernelAnalysis& kernel : skippedKernels(source, chunk, syntax)) {
      if (chunk.isDump)
        kernel.dump = {chunk.afterPass, chunk.beforePass};
      if (exec::isSelected(kernel.symbol, options))
        kernels.push_back(std::move(kernel));
    }
  }
  return kernels;
}

} // namespace

std::vector<exec::KernelAnalysis> analyze(const SourceText& source, const Options& options) {
  const std::vector<Chunk> chunks = splitInput(source);
  if (chunks.empty())
    throw exec::ReadError(0, "there is no IR that warplint can read in this input");
  std::vector<exec::KernelAnalysis> kernels;
  DumpHistory dumps;
  for (const Chunk& chunk : chunks)
    for (exec::KernelAnalysis& analysis : analyzeChunk(source, chunk, options)) {
      if (chunk.isDump)
        dumps.add(std::move(analysis), chunk.compilation);
      else
        kernels.push_back(std::move(analysis));
    }
  llvm::append_range(kernels, std::move(dumps).take());
  return kernels;
}

} // namespace warplint::ir
