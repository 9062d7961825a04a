#include "analyzer/mlir/lowering/compile.h"

#include "analyzer/mlir/lowering/pipeline.h"
#include "analyzer/mlir/reader/dialects.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <mlir/Dialect/LLVMIR/NVVMDialect.h>
#include <mlir/IR/Iterators.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Target/LLVMIR/Export.h>

#include <mutex>

namespace warplint::ir {
namespace {

namespace LLVM = mlir::LLVM;

constexpr unsigned globalSpace = 1;

/// The first error of MLIR or LLVM.
struct Refusal {
  std::string cause;
  unsigned line = 0;
};

unsigned lineOf(mlir::Location location) {
  const auto place = location->findInstanceOf<mlir::FileLineColLoc>();
  return place ? place.getLine() : 0;
}

bool isCast(mlir::Operation* op) {
  return llvm::isa_and_present<mlir::UnrealizedConversionCastOp>(op) && op->getNumOperands() == 1 &&
         op->getNumResults() == 1;
}

/// A fake use emits no instruction, and so does not count as waiting for a load.
void lowerKeep(mlir::Operation* keep) {
  mlir::OpBuilder builder(keep);
  for (mlir::Value value : keep->getOperands()) {
    while (isCast(value.getDefiningOp()))
      value = value.getDefiningOp()->getOperand(0);
    if (LLVM::isCompatibleType(value.getType()))
      LLVM::CallIntrinsicOp::create(builder, keep->getLoc(), builder.getStringAttr("llvm.fake.use"),
                                    value);
  }
  keep->erase();
}

/// Memory that threads index by their own id counts as data.
mlir::Value loadData(mlir::Operation* data, mlir::Type type) {
  mlir::OpBuilder builder(data);
  const mlir::Location location = data->getLoc();
  const auto pointer = LLVM::LLVMPointerType::get(data->getContext(), globalSpace);
  const mlir::Value address =
      LLVM::ConstantOp::create(builder, location, builder.getI64Type(),
                               (std::int64_t{1} << 56) + (std::int64_t{lineOf(location)} << 32));
  const mlir::Value base = LLVM::IntToPtrOp::create(builder, location, pointer, address);
  const mlir::Value thread =
      mlir::NVVM::ThreadIdXOp::create(builder, location, builder.getI32Type());
  return LLVM::LoadOp::create(builder, location, type,
                              LLVM::GEPOp::create(builder, location, pointer, type, base, thread));
}

/// The conversion has put a cast before each use that takes another type.
void lowerData(mlir::Operation* data) {
  mlir::Value result = data->getResult(0);
  for (mlir::Operation* user : llvm::make_early_inc_range(result.getUsers()))
    if (isCast(user)) {
      if (!user->use_empty())
        user->getResult(0).replaceAllUsesWith(loadData(data, user->getResult(0).getType()));
      user->erase();
    }
  if (!result.use_empty() && LLVM::isCompatibleType(result.getType()))
    result.replaceAllUsesWith(loadData(data, result.getType()));
  if (result.use_empty())
    data->erase();
}

void lowerOwnOperations(mlir::Operation* device) {
  const auto forEach = [&](llvm::StringRef name, void (*lower)(mlir::Operation*)) {
    llvm::SmallVector<mlir::Operation*> found;
    device->walk([&](mlir::Operation* op) {
      if (op->getName().getStringRef() == name)
        found.push_back(op);
    });
    llvm::for_each(found, lower);
  };
  forEach(keepOperation, lowerKeep);
  forEach(dataOperation, lowerData);
  device->walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>([](mlir::Operation* op) {
    if (isCast(op) && op->use_empty())
      op->erase();
  });
}

/// A tensor map must be used where it is, and not copied to the thread's stack.
void passInPlace(LLVM::LLVMFuncOp function) {
  const auto types = function->getAttrOfType<mlir::DictionaryAttr>(byValueAttribute);
  for (unsigned index = 0; types && index < function.getNumArguments(); ++index)
    if (const mlir::Attribute type = types.get(std::to_string(index))) {
      function.setArgAttr(index, "llvm.byval", type);
      function.setArgAttr(index, "nvvm.grid_constant", mlir::UnitAttr::get(function.getContext()));
    }
}

/// The translation would stop at a cast, and not at the operation that it serves.
void requireLowered(mlir::Operation* device) {
  device->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    const llvm::StringRef dialect = op->getName().getDialectNamespace();
    if (op != device && dialect != "llvm" && dialect != "nvvm" && dialect != "builtin")
      throw Refusal{"MLIR 22 has no lowering for this '" + op->getName().getStringRef().str() + "'",
                    lineOf(op->getLoc())};
  });
}

void recordFromLlvm(const llvm::DiagnosticInfo* diagnostic, void* first) {
  auto& refusal = *static_cast<std::optional<Refusal>*>(first);
  if (diagnostic->getSeverity() != llvm::DS_Error || refusal)
    return;
  llvm::raw_string_ostream stream(refusal.emplace().cause);
  llvm::DiagnosticPrinterRawOStream printer(stream);
  diagnostic->print(printer);
}

/// An instruction that the target lacks is a fatal error to LLVM. What it has allocated is lost,
/// since its frames have no destructors to run.
[[noreturn]] void throwFatalError(void*, const char* reason, bool) {
  throw Refusal{llvm::StringRef(reason).split('\n').first.str()};
}

std::string emitFor(llvm::StringRef chip, mlir::Operation* device,
                    std::optional<Refusal>& refusal) {
  // The handler of fatal errors is the whole process's.
  static std::mutex backEnd;
  const std::scoped_lock lock(backEnd);
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  const llvm::ScopedFatalErrorHandler handler(throwFatalError);
  const llvm::Triple triple("nvptx64-nvidia-cuda");
  std::string unused;
  std::unique_ptr<llvm::TargetMachine> machine(
      llvm::TargetRegistry::lookupTarget(triple, unused)
          ->createTargetMachine(triple, chip, "+ptx88", {}, {}, {}, llvm::CodeGenOptLevel::None));
  auto context = std::make_unique<llvm::LLVMContext>();
  context->setDiagnosticHandlerCallBack(recordFromLlvm, &refusal);
  std::unique_ptr<llvm::Module> module = mlir::translateModuleToLLVMIR(device, *context);
  if (!module)
    throw refusal.value_or(Refusal{"it could not be translated to LLVM IR"});
  module->setTargetTriple(triple);
  module->setDataLayout(machine->createDataLayout());

  llvm::SmallString<0> ptx;
  llvm::raw_svector_ostream stream(ptx);
  auto passes = std::make_unique<llvm::legacy::PassManager>();
  machine->addPassesToEmitFile(*passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile);
  const void* stackTrace = llvm::SavePrettyStackState();
  try {
    passes->run(*module);
  } catch (const Refusal&) {
    // Passes that stopped halfway are not safe to destroy, nor is what they point to.
    llvm::RestorePrettyStackState(stackTrace);
    llvm::BuryPointer(std::move(passes));
    llvm::BuryPointer(std::move(module));
    llvm::BuryPointer(std::move(context));
    llvm::BuryPointer(std::move(machine));
    throw;
  }
  if (refusal)
    throw Refusal{refusal->cause, refusal->line};
  passes.reset();
  return std::string(ptx);
}

/// No one target has every instruction. Inline assembly is not checked against it.
std::string emit(mlir::Operation* device, bool usesTensorMemory, std::optional<Refusal>& refusal) {
  try {
    return emitFor(usesTensorMemory ? "sm_100a" : "sm_90a", device, refusal);
  } catch (const Refusal&) {
    for (const llvm::StringRef chip : {"sm_100a", "sm_103a", "sm_120a"})
      try {
        return emitFor(chip, device, refusal = std::nullopt);
      } catch (const Refusal&) {
        continue;
      }
    throw;
  }
}

} // namespace

Compiled compileToPtx(std::string_view text) {
  mlir::DialectRegistry registry;
  registerUpstreamDialects(registry);
  registerLowering(registry);
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  context.printOpOnDiagnostic(false);
  std::optional<Refusal> refusal;
  context.getDiagEngine().registerHandler([&](mlir::Diagnostic& diagnostic) {
    if (!refusal && diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error)
      refusal = {diagnostic.str(), lineOf(diagnostic.getLocation())};
  });
  const auto require = [&](bool succeeded) {
    if (!succeeded || refusal)
      throw refusal.value_or(Refusal{"one of MLIR's passes failed"});
  };

  try {
    auto module = mlir::parseSourceString<mlir::ModuleOp>(std::string(text), &context);
    require(static_cast<bool>(module));
    mlir::PassManager lowering(&context);
    addLowering(lowering);
    require(mlir::succeeded(lowering.run(*module)));
    mlir::Operation* device = &module->getBody()->front();
    lowerOwnOperations(device);
    device->walk([](LLVM::LLVMFuncOp function) { passInPlace(function); });
    requireLowered(device);
    return {emit(device, text.find("tcgen05") != std::string_view::npos, refusal)};
  } catch (const Refusal& first) {
    return {.error = first.cause, .line = first.line};
  }
}

} // namespace warplint::ir
