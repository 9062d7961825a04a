#include "analyzer/mlir/lowering/isolation.h"

#include "analyzer/mlir/lowering/compile.h"
#include "analyzer/mlir/lowering/stand_ins.h"

#include <mlir/Dialect/GPU/IR/GPUDialect.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/NVGPU/IR/NVGPUDialect.h>
#include <mlir/IR/IRMapping.h>

namespace warplint::ir {
namespace {

namespace gpu = mlir::gpu;
namespace memref = mlir::memref;

/// Bulk copies and matrix descriptors need this much, and few kernels say so.
constexpr std::int64_t sharedAlignment = 128;
constexpr unsigned tensorMapSize = 128;
/// The back end's time grows faster than a vector's length.
constexpr std::int64_t longestVector = 1 << 14;

bool isBuffer(mlir::Type type) {
  auto buffer = llvm::dyn_cast<mlir::MemRefType>(type);
  return buffer && mayBeShared(type) && buffer.hasStaticShape() && buffer.getLayout().isIdentity();
}

/// The type of the tensor map that an argument is, or is only ever cast to.
mlir::nvgpu::TensorMapDescriptorType tensorMapOf(mlir::Value argument) {
  using Map = mlir::nvgpu::TensorMapDescriptorType;
  if (!llvm::isa<mlir::LLVM::LLVMPointerType>(argument.getType()) || argument.use_empty())
    return llvm::dyn_cast<Map>(argument.getType());
  const auto castTo = [](mlir::Operation* user) {
    const bool casts =
        llvm::isa<mlir::UnrealizedConversionCastOp>(user) && user->getNumResults() == 1;
    return casts ? llvm::dyn_cast<Map>(user->getResult(0).getType()) : Map();
  };
  const Map first = castTo(*argument.user_begin());
  const bool isOnlyCast = llvm::all_of(
      argument.getUsers(), [&](mlir::Operation* user) { return castTo(user) == first; });
  return isOnlyCast ? first : Map();
}

std::uint64_t boxBytes(mlir::nvgpu::TensorMapDescriptorType map) {
  const mlir::MemRefType box = map.getTensor();
  return box.hasStaticShape() && box.getElementType().isIntOrFloat()
             ? box.getNumElements() * box.getElementTypeBitWidth() / 8
             : 0;
}

unsigned parameterCount(mlir::Type type) {
  if (const auto ranked = llvm::dyn_cast<mlir::MemRefType>(type))
    return 3 + 2 * ranked.getRank();
  return llvm::isa<mlir::UnrankedMemRefType>(type) ? 2 : 1;
}

/// Arithmetic on constants, which a `gpu.launch` can repeat for itself.
bool isConstant(mlir::Value value, unsigned depth = 0) {
  constexpr unsigned deepest = 8;
  mlir::Operation* op = value.getDefiningOp();
  return op && depth < deepest && op->getNumRegions() == 0 && op->getNumOperands() <= 2 &&
         mlir::isPure(op) &&
         llvm::all_of(
             op->getOperands(),
             [&](mlir::Value operand) { return isConstant(operand, depth + 1); });
}

bool isTooLong(mlir::Type type) {
  const auto vector = llvm::dyn_cast<mlir::VectorType>(type);
  return vector && vector.getNumElements() > longestVector;
}

class Isolator {
public:
  explicit Isolator(mlir::Operation* kernel)
      : kernel_(kernel), builder_(kernel->getContext()), location_(locate(kernel)),
        module_(mlir::ModuleOp::create(location_)) {
    builder_.getContext()
        ->loadDialect<gpu::GPUDialect, mlir::LLVM::LLVMDialect, memref::MemRefDialect>();
    builder_.setInsertionPointToEnd(module_->getBody());
    device_ = gpu::GPUModuleOp::create(builder_, location_, "kernels");
  }

  IsolatedKernel run(std::optional<Dim3> threads, std::optional<Dim3> cluster) && {
    builder_.setInsertionPointToEnd(device_.getBody());
    entry_ =
        gpu::GPUFuncOp::create(builder_, location_, "kernel", builder_.getFunctionType({}, {}));
    entry_->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), builder_.getUnitAttr());
    builder_.setInsertionPointToEnd(&entry_.front());
    if (auto launch = llvm::dyn_cast<gpu::LaunchOp>(kernel_))
      addValuesOf(launch);
    else
      addArguments();
    copyBody();
    addDirectives(threads, cluster);
    // A copy may refer to further symbols.
    for (std::size_t index = 0; index < copies_.size(); ++index)
      adapt(copies_[index].first, copies_[index].second);
    if (result_.obstacle)
      return std::move(result_);
    module_->walk([](mlir::Block* block) {
      for (mlir::BlockArgument argument : block->getArguments())
        argument.setLoc(block->getParentOp()->getLoc());
    });
    replaceUnknownTypes(*module_);
    llvm::raw_string_ostream stream(result_.text);
    module_->print(stream, mlir::OpPrintingFlags().printGenericOpForm().enableDebugInfo());
    return std::move(result_);
  }

private:
  mlir::Location locate(mlir::Operation* original) {
    result_.operations.push_back(original);
    return mlir::FileLineColLoc::get(builder_.getContext(), "operations", result_.operations.size(),
                                     1);
  }

  /// The input's own names need not be legal in PTX.
  std::string newSymbol(llvm::PointerUnion<mlir::Operation*, mlir::Value> origin) {
    std::string name = "symbol" + std::to_string(result_.variables.size());
    result_.variables[name] = origin;
    return name;
  }

  mlir::Value newBuffer(mlir::OpBuilder& builder, mlir::Location location, mlir::Value original) {
    const std::string name = newSymbol(original);
    const auto type = llvm::cast<mlir::MemRefType>(original.getType());
    auto atTop = mlir::OpBuilder::atBlockBegin(device_.getBody());
    memref::GlobalOp::create(atTop, location, name, atTop.getStringAttr("private"), type,
                             /*initial_value=*/nullptr, /*constant=*/false,
                             atTop.getI64IntegerAttr(sharedAlignment));
    return memref::GetGlobalOp::create(builder, location, type, name);
  }

  mlir::Value newArgument(mlir::Value original, mlir::Type type, mlir::DictionaryAttr attributes) {
    result_.parameters.push_back({original, positions_});
    // Only a kernel of the LLVM dialect may have this one, so it is set once the entry is that.
    mlir::NamedAttrList kept(attributes);
    kept.erase("nvvm.grid_constant");
    if (const mlir::Attribute pointee = kept.erase("llvm.byval"))
      byValue_.set(std::to_string(positions_), pointee);
    positions_ += parameterCount(type);
    argumentAttributes_.push_back(kept.getDictionary(builder_.getContext()));
    return entry_.front().addArgument(type, location_);
  }

  /// The host makes a map of the `nvgpu` dialect, so it needs no fence, and its type gives its box.
  mlir::Value newTensorMap(mlir::Value original, mlir::nvgpu::TensorMapDescriptorType map) {
    result_.tensorMapBytes.push_back(boxBytes(map));
    const auto bytes = mlir::LLVM::LLVMArrayType::get(builder_.getI8Type(), tensorMapSize);
    const mlir::Value pointer = newArgument(
        original, mlir::LLVM::LLVMPointerType::get(builder_.getContext()),
        builder_.getDictionaryAttr(
            {builder_.getNamedAttr("llvm.byval", mlir::TypeAttr::get(bytes)),
             builder_.getNamedAttr("llvm.align", builder_.getI64IntegerAttr(tensorMapSize / 2))}));
    return mlir::UnrealizedConversionCastOp::create(builder_, location_, original.getType(),
                                                    pointer)
        .getResult(0);
  }

  mlir::Value valueFor(mlir::Value original, mlir::DictionaryAttr attributes = nullptr) {
    const mlir::Type type = original.getType();
    if (isBuffer(type))
      return newBuffer(builder_, location_, original);
    if (const auto map = tensorMapOf(original))
      return newTensorMap(original, map);
    if (mayBeShared(type) && !llvm::isa<mlir::OpaqueType>(type))
      refuse(kernel_,
             "it takes shared memory of unknown size from a caller that is not in the input");
    return newArgument(original, type, attributes);
  }

  void addAttributions(mlir::ValueRange shared, mlir::ValueRange ofThread) {
    for (const mlir::Value buffer : shared)
      mapping_.map(buffer, valueFor(buffer));
    for (const mlir::Value buffer : ofThread) {
      const auto type = llvm::cast<mlir::MemRefType>(buffer.getType());
      mapping_.map(buffer, memref::AllocaOp::create(builder_, location_, type).getResult());
    }
  }

  void addArguments() {
    if (auto function = llvm::dyn_cast<gpu::GPUFuncOp>(kernel_))
      addAttributions(function.getWorkgroupAttributions(), function.getPrivateAttributions());
    auto function = llvm::dyn_cast<mlir::FunctionOpInterface>(kernel_);
    for (const mlir::BlockArgument argument : kernel_->getRegion(0).getArguments())
      if (!mapping_.contains(argument))
        mapping_.map(argument,
                     valueFor(argument, function ? function.getArgAttrDict(argument.getArgNumber())
                                                 : nullptr));
  }

  template <typename Query> void addQueries(std::optional<gpu::KernelDim3> values) {
    if (!values)
      return;
    for (const auto& [value, axis] :
         {std::pair(values->x, gpu::Dimension::x), std::pair(values->y, gpu::Dimension::y),
          std::pair(values->z, gpu::Dimension::z)})
      mapping_.map(value, Query::create(builder_, location_, axis).getResult());
  }

  void capture(mlir::Value value) {
    if (mapping_.contains(value))
      return;
    if (!isConstant(value))
      return mapping_.map(value, valueFor(value));
    for (const mlir::Value operand : value.getDefiningOp()->getOperands())
      capture(operand);
    copies_.emplace_back(value.getDefiningOp(), builder_.clone(*value.getDefiningOp(), mapping_));
  }

  void addValuesOf(gpu::LaunchOp launch) {
    addQueries<gpu::BlockIdOp>(launch.getBlockIds());
    addQueries<gpu::ThreadIdOp>(launch.getThreadIds());
    addQueries<gpu::GridDimOp>(launch.getGridSize());
    addQueries<gpu::BlockDimOp>(launch.getBlockSize());
    addQueries<gpu::ClusterIdOp>(launch.getClusterIds());
    addQueries<gpu::ClusterDimOp>(launch.getClusterSize());
    addAttributions(launch.getWorkgroupAttributions(), launch.getPrivateAttributions());
    launch.getBody().walk([&](mlir::Operation* op) {
      for (mlir::Value operand : op->getOperands())
        if (!launch.getBody().isAncestor(operand.getParentRegion()))
          capture(operand);
    });
  }

  /// The arguments of the first block are mapped already, so its copy has none.
  void copyBody() {
    mlir::Region& body = kernel_->getRegion(0);
    body.cloneInto(&entry_.getBody(), mapping_);
    mlir::Block* first = mapping_.lookup(&body.front());
    entry_.front().getOperations().splice(entry_.front().end(), first->getOperations());
    first->erase();
    for (mlir::Block& block : body)
      for (mlir::Operation& op : block) {
        mlir::Operation* copy = mapping_.lookup(&op);
        const bool returns = &op == &block.back() && op.getNumSuccessors() == 0 &&
                             !llvm::isa<mlir::LLVM::UnreachableOp>(op);
        if (!returns) {
          copies_.emplace_back(&op, copy);
          continue;
        }
        builder_.setInsertionPoint(copy);
        gpu::ReturnOp::create(builder_, locate(&op));
        copy->erase();
      }
    entry_.setFunctionType(builder_.getFunctionType(entry_.front().getArgumentTypes(), {}));
    entry_.setAllArgAttrs(argumentAttributes_);
    entry_->setAttr(byValueAttribute, byValue_.getDictionary(builder_.getContext()));
  }

  void addDirectives(std::optional<Dim3> threads, std::optional<Dim3> cluster) {
    for (const mlir::NamedAttribute& attribute : kernel_->getDiscardableAttrs())
      if (attribute.getName().getValue().starts_with("nvvm.") &&
          attribute.getName() != "nvvm.kernel")
        entry_->setAttr(attribute.getName(), attribute.getValue());
    for (const auto& [name, shape] :
         {std::pair("nvvm.reqntid", threads), std::pair("nvvm.cluster_dim", cluster)})
      if (shape)
        entry_->setAttr(name, builder_.getDenseI32ArrayAttr({static_cast<std::int32_t>(shape->x),
                                                             static_cast<std::int32_t>(shape->y),
                                                             static_cast<std::int32_t>(shape->z)}));
  }

  /// A function with no body keeps its name, which tells what it does.
  mlir::StringAttr copyOfSymbol(mlir::Operation* symbol) {
    const auto [entry, isNew] = symbols_.try_emplace(symbol);
    if (!isNew)
      return entry->second;
    auto function = llvm::dyn_cast<mlir::FunctionOpInterface>(symbol);
    entry->second = function && function.isExternal() ? mlir::SymbolTable::getSymbolName(symbol)
                                                      : builder_.getStringAttr(newSymbol(symbol));
    mlir::Operation* copy = mlir::OpBuilder::atBlockBegin(device_.getBody()).clone(*symbol);
    mlir::SymbolTable::setSymbolName(copy, entry->second);
    for (const llvm::StringRef name : {"comdat", "gpu.kernel", "nvvm.kernel"})
      copy->removeAttr(name);
    if (auto global = llvm::dyn_cast<memref::GlobalOp>(copy); global && !global.getAlignment())
      global.setAlignment(sharedAlignment);
    copies_.emplace_back(symbol, copy);
    return entry->second;
  }

  /// Makes a copy fit to be lowered, and to be traced back. It may erase the copy.
  void adapt(mlir::Operation* original, mlir::Operation* copy) {
    const mlir::Location location = locate(original);
    copy->setLoc(location);
    if (!original->isRegistered() && original->getNumSuccessors() > 0)
      return refuse(original, "this branch is not known");
    if (llvm::any_of(original->getResultTypes(), isTooLong))
      return refuse(original,
                    "this vector has more than " + std::to_string(longestVector) + " elements");
    mlir::OpBuilder builder(copy);
    if (!original->isRegistered()) {
      for (auto [result, copied] : llvm::zip(original->getResults(), copy->getResults()))
        if (isBuffer(result.getType()))
          copied.replaceAllUsesWith(newBuffer(builder, location, result));
      return replaceUnknown(copy);
    }
    if (copy->getName().getStringRef().starts_with("llvm.intr.dbg.") ||
        (llvm::isa<memref::DeallocOp>(copy) && mayBeShared(copy->getOperand(0).getType())))
      return copy->erase();
    if (llvm::isa<memref::AllocOp, memref::AllocaOp>(copy) &&
        isBuffer(copy->getResult(0).getType())) {
      copy->getResult(0).replaceAllUsesWith(newBuffer(builder, location, original->getResult(0)));
      return copy->erase();
    }

    for (const mlir::NamedAttribute& attribute : original->getAttrs())
      if (const auto name = llvm::dyn_cast<mlir::FlatSymbolRefAttr>(attribute.getValue()))
        if (mlir::Operation* symbol = tables_.lookupNearestSymbolFrom(original, name))
          copy->setAttr(attribute.getName(), mlir::FlatSymbolRefAttr::get(copyOfSymbol(symbol)));
    adaptRegions(original, copy);
    if (mlir::isMemoryEffectFree(copy) || llvm::isa<mlir::SymbolOpInterface>(copy))
      return;
    // MLIR merges blocks that are alike, and would make one barrier of two.
    copy->setDiscardableAttr("warplint.line", location);
    builder.setInsertionPointAfter(copy);
    if (copy->getNumRegions() == 0 && mlir::hasEffect<mlir::MemoryEffects::Read>(copy))
      keep(builder, location, copy->getResults());
  }

  void adaptRegions(mlir::Operation* original, mlir::Operation* copy) {
    llvm::SmallVector<std::pair<mlir::Operation*, mlir::Operation*>> inner;
    for (auto [region, copied] : llvm::zip(original->getRegions(), copy->getRegions()))
      for (auto [op, itsCopy] : llvm::zip(region.getOps(), copied.getOps()))
        inner.emplace_back(&op, &itsCopy);
    for (const auto& [op, itsCopy] : inner)
      adapt(op, itsCopy);
  }

  void refuse(mlir::Operation* op, std::string why) {
    if (result_.obstacle)
      return;
    result_.obstacle = op;
    result_.text = std::move(why);
  }

  IsolatedKernel result_;
  mlir::Operation* kernel_;
  mlir::OpBuilder builder_;
  mlir::Location location_;
  mlir::OwningOpRef<mlir::ModuleOp> module_;
  gpu::GPUModuleOp device_;
  gpu::GPUFuncOp entry_;
  mlir::IRMapping mapping_;
  mlir::SymbolTableCollection tables_;
  llvm::DenseMap<mlir::Operation*, mlir::StringAttr> symbols_;
  /// Each outermost operation that has been copied, and its copy.
  std::vector<std::pair<mlir::Operation*, mlir::Operation*>> copies_;
  llvm::SmallVector<mlir::DictionaryAttr> argumentAttributes_;
  mlir::NamedAttrList byValue_;
  unsigned positions_ = 0;
};

} // namespace

bool usesGpu(mlir::Operation* function) {
  const auto visit = [](mlir::Operation* op) {
    const llvm::StringRef dialect = op->getName().getDialectNamespace();
    const bool uses = llvm::is_contained({"gpu", "nvgpu", "nvvm", "llvm"}, dialect) ||
                      llvm::any_of(op->getOperandTypes(), mayBeShared);
    return uses ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  };
  return function->walk(visit).wasInterrupted();
}

IsolatedKernel isolate(mlir::Operation* kernel, std::optional<Dim3> threads,
                       std::optional<Dim3> cluster) {
  return Isolator(kernel).run(threads, cluster);
}

} // namespace warplint::ir
