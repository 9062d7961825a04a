#include "analyzer/mlir/upstream/launch.h"

#include "analyzer/mlir/upstream/semantics.h"
#include "core/hardware.h"

namespace warplint::ir {
namespace {

/// The operand groups of `gpu.launch` and `gpu.launch_func` at which each shape starts.
constexpr unsigned blockSegment = 4;
constexpr unsigned clusterSegment = 7;

Dim3 shapeOf(llvm::SmallVector<std::int64_t> sizes) {
  sizes.resize(3, 1);
  const auto size = [&](unsigned axis) {
    return static_cast<unsigned>(std::clamp<std::int64_t>(sizes[axis], 0, 1 << 16));
  };
  return {size(0), size(1), size(2)};
}

std::optional<Dim3> statedShape(mlir::Operation* kernel, llvm::ArrayRef<llvm::StringRef> names) {
  for (const llvm::StringRef name : names)
    if (const auto sizes = integerList(kernel->getAttr(name)))
      return shapeOf(*sizes);
  return std::nullopt;
}

std::optional<Dim3> launchedShape(mlir::Operation* launch, unsigned firstSegment) {
  llvm::SmallVector<std::int64_t> sizes;
  for (unsigned axis = 0; launch && axis < 3; ++axis) {
    const mlir::Value size = optionalSegment(launch, firstSegment + axis);
    if (mlir::Operation* constant = size ? size.getDefiningOp() : nullptr)
      if (const auto value = integerAttribute(constant, "value"))
        sizes.push_back(*value);
  }
  return sizes.size() == 3 ? std::optional(shapeOf(sizes)) : std::nullopt;
}

mlir::Operation* launchOf(const Module& module, mlir::Operation* kernel) {
  mlir::Operation* found = kernel->getName().getStringRef() == "gpu.launch" ? kernel : nullptr;
  module.root.get()->walk([&](mlir::Operation* op) {
    const auto callee = op->getAttrOfType<mlir::SymbolRefAttr>("kernel");
    if (!found && callee && callee.getLeafReference() == symbolOf(kernel) &&
        callee.getRootReference() == symbolOf(kernel->getParentOp()))
      found = op;
  });
  return found;
}

/// One warpgroup, spread over the axes that the kernel reads.
Dim3 assumedThreads(mlir::Operation* kernel) {
  bool readsY = false;
  kernel->walk([&](mlir::Operation* op) {
    const llvm::StringRef name = op->getName().getStringRef();
    readsY |= name.ends_with(".tid.y") ||
              (name == "gpu.thread_id" && enumAttribute(op, "dimension") == "y");
  });
  return readsY ? Dim3{16, 8} : Dim3{128};
}

} // namespace

bool LaunchShape::isPossible() const {
  return threads.count() > 0 && threads.count() <= mostThreads && cluster.count() > 0 &&
         cluster.count() <= mostCtas;
}

LaunchShape launchShapeOf(const Module& module, mlir::Operation* kernel, const Launch& launch) {
  mlir::Operation* launchOp = launchOf(module, kernel);
  std::optional<Dim3> threads = statedShape(
      kernel, {"known_block_size", "gpu.known_block_size", "nvvm.reqntid", "nvvm.maxntid"});
  std::optional<Dim3> cluster =
      statedShape(kernel, {"known_cluster_size", "gpu.known_cluster_size", "nvvm.cluster_dim"});
  threads = threads ? threads : launchedShape(launchOp, blockSegment);
  cluster = cluster ? cluster : launchedShape(launchOp, clusterSegment);
  return {threads.value_or(launch.threads.value_or(assumedThreads(kernel))),
          cluster.value_or(launch.cluster.value_or(Dim3())),
          threads          ? "stated"
          : launch.threads ? "given"
                           : "assumed"};
}

} // namespace warplint::ir
