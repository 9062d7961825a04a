#include "rewriter/emit/nvvm.h"

#include "analyzer/mlir/lowering/pipeline.h"
#include "analyzer/mlir/model/module.h"
#include "rewriter/emit/emit_error.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/ErrorHandling.h>
#include <mlir/Dialect/GPU/IR/GPUDialect.h>
#include <mlir/Dialect/LLVMIR/NVVMDialect.h>
#include <mlir/Pass/PassManager.h>

namespace warplint::emit {
namespace {

using mlir::gpu::GPUModuleOp;

constexpr int optimisationLevel = 3;

/// Keeps the first error that MLIR or LLVM reports while it lives.
class FirstError {
public:
  FirstError(const SourceText& source, mlir::MLIRContext* context)
      : source_(source), handler_(context, [this](mlir::Diagnostic& diagnostic) {
          if (diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error)
            record(diagnostic.getLocation(), diagnostic.str());
        }) {}

  /// LLVM's own handler would end the process.
  void watch(llvm::LLVMContext& context) {
    context.setDiagnosticHandlerCallBack(recordFromLlvm, this);
  }

  /// For what LLVM cannot go on from, such as an instruction that the target lacks.
  [[noreturn]] static void throwFatal(void* self, const char* reason, bool) {
    throw EmitError(static_cast<FirstError*>(self)->source_.name(),
                    llvm::StringRef(reason).split('\n').first.str());
  }

  /// Throws if a step has failed or reported an error.
  void check(bool succeeded) const {
    if (error_)
      throw EmitError(*error_);
    if (!succeeded)
      throw EmitError(source_.name(), "MLIR could not lower this to PTX");
  }

  [[noreturn]] void fail(mlir::Location location, const std::string& cause) const {
    throw errorAt(location, cause);
  }

private:
  static void recordFromLlvm(const llvm::DiagnosticInfo* diagnostic, void* self) {
    auto& first = *static_cast<FirstError*>(self);
    if (diagnostic->getSeverity() != llvm::DS_Error || first.error_)
      return;
    std::string cause;
    llvm::raw_string_ostream stream(cause);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    diagnostic->print(printer);
    first.error_.emplace(first.source_.name(), cause);
  }

  void record(mlir::Location location, const std::string& cause) {
    if (!error_)
      error_ = errorAt(location, cause);
  }

  EmitError errorAt(mlir::Location location, const std::string& cause) const {
    if (auto place = location->findInstanceOf<mlir::FileLineColLoc>())
      return {Location{place.getFilename().str(), place.getLine(), place.getColumn()}, cause};
    return {source_.name(), cause};
  }

  const SourceText& source_;
  std::optional<EmitError> error_;
  mlir::ScopedDiagnosticHandler handler_;
};

/// Gives each operation that has no `loc(...)` of its own its place in the input.
void locateOperations(const ir::Module& module) {
  for (const auto& [op, text] : module.texts) {
    if (!llvm::isa<mlir::UnknownLoc>(op->getLoc()))
      continue;
    const Location at = module.source->locate(text.name);
    op->setLoc(mlir::FileLineColLoc::get(op->getContext(), at.file, at.line, at.column));
  }
}

/// The functions and globals of every `gpu.module`. A file with none is all device code.
std::vector<mlir::Operation*> deviceSymbols(mlir::ModuleOp root) {
  std::vector<mlir::Operation*> inGpuModules;
  std::vector<mlir::Operation*> inPlainModules;
  root.walk([&](mlir::SymbolOpInterface symbol) {
    if (llvm::isa<mlir::ModuleOp, GPUModuleOp>(*symbol))
      return;
    (llvm::isa<GPUModuleOp>(symbol->getParentOp()) ? inGpuModules : inPlainModules)
        .push_back(symbol);
  });
  return inGpuModules.empty() ? inPlainModules : inGpuModules;
}

/// A PTX file has one name space, so all device code moves into one `gpu.module`.
GPUModuleOp gatherDeviceCode(mlir::ModuleOp from, mlir::ModuleOp into, const FirstError& errors) {
  auto builder = mlir::OpBuilder::atBlockEnd(into.getBody());
  auto device = GPUModuleOp::create(builder, into.getLoc(), "kernels");
  llvm::StringMap<mlir::Operation*> byName;
  for (mlir::Operation* symbol : deviceSymbols(from)) {
    const llvm::StringRef name = mlir::SymbolTable::getSymbolName(symbol);
    const auto [first, isNew] = byName.try_emplace(name, symbol);
    if (isNew)
      symbol->moveBefore(device.getBody(), device.getBody()->end());
    else if (!mlir::OperationEquivalence::isEquivalentTo(
                 first->second, symbol, mlir::OperationEquivalence::IgnoreLocations))
      errors.fail(symbol->getLoc(), "two GPU modules define '" + name.str() +
                                        "', and PTX has one name space; rename one of them");
  }
  return device;
}

/// The first function of CUDA's maths library that the lowered code calls.
mlir::LLVM::LLVMFuncOp firstLibdeviceFunction(GPUModuleOp device) {
  for (auto function : device.getOps<mlir::LLVM::LLVMFuncOp>())
    if (function.isExternal() && function.getName().starts_with("__nv_"))
      return function;
  return nullptr;
}

mlir::ArrayAttr librariesFor(GPUModuleOp device, const std::string& libdevice,
                             const FirstError& errors) {
  auto function = firstLibdeviceFunction(device);
  if (!function)
    return nullptr;
  if (libdevice.empty())
    errors.fail(function.getLoc(),
                "'" + function.getName().str() +
                    "' needs libdevice; install the CUDA toolkit or 'pip install "
                    "nvidia-cuda-nvcc', and name its ptxas with --ptxas");
  return mlir::Builder(device).getStrArrayAttr({libdevice});
}

std::string serialize(GPUModuleOp device, mlir::NVVM::NVVMTargetAttr target, FirstError& errors) {
  const llvm::ScopedFatalErrorHandler fatalErrors(FirstError::throwFatal, &errors);
  const auto watch = [&](llvm::Module& module) { errors.watch(module.getContext()); };
  const mlir::gpu::TargetOptions options(/*toolkitPath=*/{}, /*librariesToLink=*/{},
                                         /*cmdOptions=*/{}, /*elfSection=*/{},
                                         mlir::gpu::CompilationTarget::Assembly,
                                         /*getSymbolTableCallback=*/{}, watch);
  const auto bytes =
      llvm::cast<mlir::gpu::TargetAttrInterface>(target).serializeToObject(device, options);
  errors.check(bytes.has_value());
  return llvm::StringRef(bytes->data(), bytes->size()).rtrim('\0').str();
}

} // namespace

std::optional<Target> targetOfUpstream(const ir::Module& module) {
  std::optional<Target> found;
  module.root.get().walk([&](GPUModuleOp device) {
    const mlir::ArrayAttr targets = device.getTargetsAttr();
    if (!targets)
      return;
    for (const mlir::Attribute attribute : targets)
      if (auto target = llvm::dyn_cast<mlir::NVVM::NVVMTargetAttr>(attribute); target && !found)
        found = Target::parse(target.getChip());
  });
  return found;
}

std::string compileUpstream(ir::Module module, Target target, PtxVersion version,
                            const std::string& libdevice) {
  mlir::MLIRContext* context = module.context.get();
  mlir::DialectRegistry registry;
  ir::registerLowering(registry);
  context->appendDialectRegistry(registry);
  context->loadDialect<mlir::gpu::GPUDialect, mlir::NVVM::NVVMDialect>();
  FirstError errors(*module.source, context);
  locateOperations(module);

  // The reader may have wrapped the text's own module, and outlining looks only one level down.
  std::vector<mlir::ModuleOp> hosts;
  module.root->walk([&](mlir::ModuleOp host) { hosts.push_back(host); });
  mlir::PassManager outlining(context);
  ir::addOutlining(outlining);
  for (const mlir::ModuleOp host : hosts)
    errors.check(succeeded(outlining.run(host)));

  mlir::OwningOpRef lowered(mlir::ModuleOp::create(
      mlir::FileLineColLoc::get(context, module.source->name(), /*line=*/1, /*column=*/1)));
  const GPUModuleOp device = gatherDeviceCode(*module.root, *lowered, errors);
  mlir::PassManager lowering(context);
  ir::addLowering(lowering);
  errors.check(succeeded(lowering.run(*lowered)));

  const std::string features = "+ptx" + std::to_string(version.major * 10 + version.minor);
  return serialize(device,
                   mlir::NVVM::NVVMTargetAttr::get(
                       context, optimisationLevel, "nvptx64-nvidia-cuda", target.name(), features,
                       /*targetFlags=*/nullptr, librariesFor(device, libdevice, errors)),
                   errors);
}

} // namespace warplint::emit
