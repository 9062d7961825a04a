#include "analyzer/mlir/lowering/launch.h"

#include "analyzer/mlir/model/operations.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace warplint::ir {
namespace {

/// The operand groups of `gpu.launch` and `gpu.launch_func`. A shape has three.
constexpr unsigned gridSegment = 1;
constexpr unsigned blockSegment = 4;
constexpr unsigned clusterSegment = 7;
constexpr unsigned sharedBytesSegment = 10;

using Sizes = llvm::SmallVector<std::int64_t>;

std::optional<Dim3> shapeOf(std::optional<Sizes> sizes) {
  if (!sizes)
    return std::nullopt;
  sizes->resize(3, 1);
  const auto size = [&](unsigned axis) {
    return static_cast<unsigned>(std::clamp<std::int64_t>((*sizes)[axis], 0, INT32_MAX));
  };
  return Dim3{size(0), size(1), size(2)};
}

std::optional<Sizes> constantsIn(mlir::Operation* launch, unsigned firstSegment, unsigned count) {
  const Sizes segments = integerList(launch->getAttr("operandSegmentSizes")).value_or(Sizes());
  Sizes values;
  unsigned operand = 0;
  for (const auto [index, size] :
       llvm::enumerate(llvm::ArrayRef(segments).take_front(firstSegment + count))) {
    mlir::Operation* source = size == 1 ? launch->getOperand(operand).getDefiningOp() : nullptr;
    if (const auto value = source ? integerAttribute(source, "value") : std::nullopt;
        value && index >= firstSegment)
      values.push_back(*value);
    operand += size;
  }
  return values.size() == count ? std::optional(values) : std::nullopt;
}

std::vector<mlir::Operation*> launchesOf(const Module& module, mlir::Operation* kernel) {
  if (kernel->getName().getStringRef() == "gpu.launch")
    return {kernel};
  std::vector<mlir::Operation*> found;
  module.root.get()->walk([&](mlir::Operation* op) {
    const auto callee = op->getAttrOfType<mlir::SymbolRefAttr>("kernel");
    if (op->getName().getStringRef() == "gpu.launch_func" &&
        callee.getLeafReference() == symbolOf(kernel) &&
        callee.getRootReference() == symbolOf(kernel->getParentOp()))
      found.push_back(op);
  });
  return found;
}

} // namespace

Launch statedLaunch(const Module& module, mlir::Operation* kernel) {
  const std::vector<mlir::Operation*> launches = launchesOf(module, kernel);
  const auto stated = [&](llvm::ArrayRef<llvm::StringRef> attributes, unsigned segment,
                          unsigned count) -> std::optional<Sizes> {
    for (const llvm::StringRef name : attributes)
      if (auto sizes = integerList(kernel->getAttr(name)))
        return sizes;
    const auto values = llvm::map_to_vector(
        launches, [&](mlir::Operation* launch) { return constantsIn(launch, segment, count); });
    return !values.empty() && llvm::all_equal(values) ? values.front() : std::nullopt;
  };
  Launch launch;
  launch.threads = shapeOf(
      stated({"nvvm.reqntid", "known_block_size", "gpu.known_block_size"}, blockSegment, 3));
  launch.cluster = shapeOf(stated(
      {"nvvm.cluster_dim", "known_cluster_size", "gpu.known_cluster_size"}, clusterSegment, 3));
  launch.grid = shapeOf(stated({"known_grid_size", "gpu.known_grid_size"}, gridSegment, 3));
  if (const auto bytes = stated({}, sharedBytesSegment, 1); bytes && bytes->front() > 0)
    launch.sharedBytes = bytes->front();
  return launch;
}

std::string statedTarget(mlir::Operation* kernel) {
  std::string text;
  if (const mlir::Attribute targets = kernel->getParentOp()->getAttr("targets"))
    llvm::raw_string_ostream(text) << targets;
  return llvm::StringRef(text).split("chip = \"").second.split('"').first.str();
}

} // namespace warplint::ir
