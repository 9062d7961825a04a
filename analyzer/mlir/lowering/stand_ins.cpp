#include "analyzer/mlir/lowering/stand_ins.h"

#include "analyzer/mlir/lowering/compile.h"

#include <mlir/Dialect/GPU/IR/GPUDialect.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/IR/AttrTypeSubElements.h>

namespace warplint::ir {
namespace {

constexpr unsigned sharedSpace = 3;
constexpr unsigned tensorSpace = 6;
constexpr unsigned clusterSpace = 7;

bool isShared(std::int64_t space) {
  return space == sharedSpace || space == tensorSpace || space == clusterSpace;
}

/// One that takes nothing and gives nothing is there for its effect alone.
bool maySynchronise(mlir::Operation* op) {
  const auto acts = [&](mlir::Operation* inner) {
    const bool isEffect = inner->isRegistered()
                              ? !mlir::isMemoryEffectFree(inner)
                              : inner == op && op->getNumOperands() + op->getNumResults() == 0;
    return isEffect || llvm::any_of(inner->getOperandTypes(), mayBeShared) ||
                   llvm::any_of(inner->getResultTypes(), mayBeShared)
               ? mlir::WalkResult::interrupt()
               : mlir::WalkResult::advance();
  };
  return op->walk(acts).wasInterrupted();
}

mlir::Value dataOf(mlir::OpBuilder& builder, mlir::Location location, mlir::Type type) {
  return builder.create(location, builder.getStringAttr(dataOperation), {}, type)->getResult(0);
}

/// An instruction that is not known either, and so makes the kernel partial when it runs.
void addBlindSpot(mlir::OpBuilder& builder, mlir::Location location) {
  builder.create(location, builder.getStringAttr(mlir::LLVM::InlineAsmOp::getOperationName()), {},
                 {},
                 {builder.getNamedAttr("asm_string", builder.getStringAttr("unknown;")),
                  builder.getNamedAttr("constraints", builder.getStringAttr("~{memory}")),
                  builder.getNamedAttr("has_side_effects", builder.getUnitAttr())});
}

} // namespace

bool mayBeShared(mlir::Type type) {
  if (const auto pointer = llvm::dyn_cast<mlir::LLVM::LLVMPointerType>(type))
    return isShared(pointer.getAddressSpace());
  if (const auto memref = llvm::dyn_cast<mlir::BaseMemRefType>(type)) {
    const auto number = llvm::dyn_cast_if_present<mlir::IntegerAttr>(memref.getMemorySpace());
    return number ? isShared(number.getValue().getLimitedValue())
                  : mlir::gpu::GPUDialect::isWorkgroupMemoryAddressSpace(memref.getMemorySpace());
  }
  const llvm::StringRef name = type.getAbstractType().getName();
  return llvm::isa<mlir::OpaqueType>(type) || name == "nvgpu.mbarrier.group" ||
         name == "nvgpu.warpgroup.descriptor";
}

void keep(mlir::OpBuilder& builder, mlir::Location location, mlir::ValueRange values) {
  if (!values.empty())
    builder.create(location, builder.getStringAttr(keepOperation), values);
}

void replaceUnknown(mlir::Operation* op) {
  mlir::OpBuilder builder(op);
  keep(builder, op->getLoc(), op->getOperands());
  if (maySynchronise(op))
    addBlindSpot(builder, op->getLoc());
  for (mlir::Value result : op->getResults())
    if (!result.use_empty())
      result.replaceAllUsesWith(dataOf(builder, op->getLoc(), result.getType()));
  op->erase();
}

void replaceUnknownTypes(mlir::Operation* root) {
  mlir::AttrTypeReplacer replacer;
  replacer.addReplacement([](mlir::OpaqueType type) -> std::optional<mlir::Type> {
    return mlir::IntegerType::get(type.getContext(), 64);
  });
  replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

} // namespace warplint::ir
