#include "analyzer/mlir/model/operations.h"

#include "analyzer/mlir/model/types.h"

namespace warplint::ir {
namespace {

/// An operation's operands, sorted by type. Within a type the printed and the generic order agree,
/// but for a tensor copy's destination and barrier.
struct SortedOperands {
  llvm::SmallVector<mlir::Value> buffers;
  llvm::SmallVector<mlir::Value> flags;
  llvm::SmallVector<mlir::Value> tensors;

  explicit SortedOperands(mlir::Operation* op) {
    for (const mlir::Value operand : op->getOperands()) {
      if (isMemDesc(operand.getType()))
        buffers.push_back(operand);
      else if (operand.getType().isInteger(1))
        flags.push_back(operand);
      else if (mlir::isa<mlir::TensorType>(operand.getType()))
        tensors.push_back(operand);
    }
  }
};

mlir::Value at(llvm::ArrayRef<mlir::Value> values, std::size_t index) {
  return index < values.size() ? values[index] : nullptr;
}

bool isGeneric(const Module& module, mlir::Operation* op) {
  const OpText* text = module.textOf(op);
  return text && module.source->slice(text->name).starts_with('"');
}

std::optional<std::int64_t> countOf(const Module& module, mlir::Operation* op) {
  if (const OpText* text = module.textOf(op); text && !text->integers.empty())
    return text->integers.front().value;
  const std::optional<std::int64_t> count = integerAttribute(op, "count");
  return count ? count : integerAttribute(op, "size");
}

/// A, B, the accumulator, any two scales, then the barriers; `useD`, `pred`, then theirs.
Roles mmaRoles(mlir::Operation* op, const SortedOperands& operands) {
  const bool isScaled = op->getName().getStringRef().ends_with("_scaled");
  const std::size_t firstBarrier = isScaled ? 5 : 3;
  Roles roles;
  for (const auto [index, buffer] : llvm::enumerate(operands.buffers)) {
    if (index == 2)
      roles.destination = buffer;
    else if (index < firstBarrier)
      roles.sources.push_back(buffer);
    else
      roles.barriers.push_back({buffer, at(operands.flags, 2 + index - firstBarrier)});
  }
  roles.useAccumulator = at(operands.flags, 0);
  roles.predicate = at(operands.flags, 1);
  return roles;
}

mlir::Operation* enclosingTable(mlir::Operation* op) {
  do
    op = op->getParentOp();
  while (op && !op->hasTrait<mlir::OpTrait::SymbolTable>());
  return op;
}

} // namespace

Roles rolesOf(const Module& module, mlir::Operation* op) {
  const SortedOperands operands(op);
  const mlir::Value first = at(operands.buffers, 0);
  const mlir::Value second = at(operands.buffers, 1);
  Roles roles;
  roles.predicate = at(operands.flags, 0);
  const auto signals = [&](mlir::Value barrier) {
    if (barrier)
      roles.barriers.push_back({barrier});
  };
  switch (kindOf(op)) {
  case OpKind::Mma: return mmaRoles(op, operands);
  case OpKind::LocalAlloc:
  case OpKind::TmemAlloc:
    roles.stored = at(operands.tensors, 0);
    if (roles.stored && op->getNumResults() > 0)
      roles.destination = op->getResult(0);
    break;
  case OpKind::Dot:
  case OpKind::WarpGroupDot:
    roles.useAccumulator = std::exchange(roles.predicate, nullptr);
    [[fallthrough]];
  case OpKind::LocalLoad:
  case OpKind::LocalGather:
  case OpKind::TmemLoad: roles.sources.assign(operands.buffers); break;
  case OpKind::LocalStore:
  case OpKind::TmemStore:
  case OpKind::AsyncSharedStore: roles.stored = at(operands.tensors, 0); [[fallthrough]];
  case OpKind::LocalScatter:
  case OpKind::LocalAtomic:
  case OpKind::AsyncCopy:
  case OpKind::TryCancel:
    roles.destination = first;
    signals(second);
    break;
  case OpKind::TmaLoad:
    roles.descriptor = op->getOperand(0);
    roles.destination = isGeneric(module, op) ? second : first;
    signals(isGeneric(module, op) ? first : second);
    break;
  case OpKind::TmaStore:
    roles.descriptor = op->getOperand(0);
    roles.sources.assign(operands.buffers);
    break;
  case OpKind::TmemCopy:
    roles.sources.assign(first ? 1 : 0, first);
    roles.destination = second;
    signals(at(operands.buffers, 2));
    break;
  case OpKind::WaitBarrier: roles.phase = op->getOperand(1); [[fallthrough]];
  case OpKind::AsyncCopyArrive:
  case OpKind::MmaCommit:
  case OpKind::InvalBarrier: signals(first); break;
  case OpKind::InitBarrier:
  case OpKind::ExpectBytes:
  case OpKind::Arrive:
    signals(first);
    roles.count = countOf(module, op);
    break;
  default: return {};
  }
  return roles;
}

std::vector<Partition> partitionsOf(mlir::Operation* warpSpecialize) {
  // The generic form shows the operation that holds the partitions, and newer ones the captures.
  mlir::MutableArrayRef<mlir::Region> regions = warpSpecialize->getRegions().drop_front();
  mlir::ValueRange captures = warpSpecialize->getOperands();
  if (regions.size() == 1 && !regions.front().empty() && !regions.front().front().empty()) {
    mlir::Operation& holder = regions.front().front().front();
    if (holder.getName().getStringRef() == "ttg.warp_specialize.partitions") {
      regions = holder.getRegions();
      captures = holder.getNumOperands() > 0 ? holder.getOperands() : captures;
    }
  }
  const auto warps = integerList(warpSpecialize->getAttr("partitionNumWarps"));
  std::vector<Partition> partitions;
  for (const auto [index, region] : llvm::enumerate(regions)) {
    const std::int64_t count = warps && index < warps->size() ? (*warps)[index] : 0;
    partitions.push_back(
        {&region, static_cast<unsigned>(std::max<std::int64_t>(count, 0)), captures});
  }
  return partitions;
}

llvm::StringRef symbolOf(mlir::Operation* function) {
  const auto name = function->getAttrOfType<mlir::StringAttr>("sym_name");
  return name ? name.getValue() : "";
}

llvm::StringRef kernelName(mlir::Operation* kernel) {
  while (symbolOf(kernel).empty() && kernel->getParentOp())
    kernel = kernel->getParentOp();
  return symbolOf(kernel).empty() ? "gpu.launch" : symbolOf(kernel);
}

mlir::Operation* calleeOf(mlir::Operation* call) {
  const auto callee = call->getAttrOfType<mlir::SymbolRefAttr>("callee");
  mlir::Operation* table = enclosingTable(call);
  if (!callee || !table)
    return nullptr;
  for (mlir::Operation& op : table->getRegion(0).getOps())
    if (op.getAttr("sym_name") == callee.getRootReference() && kindOf(&op) == OpKind::Function)
      return &op;
  return nullptr;
}

std::optional<std::int64_t> integerOf(mlir::Attribute attribute) {
  const auto integer = mlir::dyn_cast_if_present<mlir::IntegerAttr>(attribute);
  if (!integer)
    return std::nullopt;
  const llvm::APInt value = integer.getValue();
  return value.getBitWidth() <= 1 ? std::optional<std::int64_t>(value.getZExtValue())
                                  : value.trySExtValue();
}

std::optional<std::int64_t> integerAttribute(mlir::Operation* op, llvm::StringRef name) {
  return integerOf(op->getAttr(name));
}

std::optional<llvm::SmallVector<std::int64_t>> integerList(mlir::Attribute attribute) {
  if (const auto narrow = mlir::dyn_cast_if_present<mlir::DenseI32ArrayAttr>(attribute))
    return llvm::to_vector_of<std::int64_t>(narrow.asArrayRef());
  if (const auto wide = mlir::dyn_cast_if_present<mlir::DenseI64ArrayAttr>(attribute))
    return llvm::to_vector_of<std::int64_t>(wide.asArrayRef());
  const auto array = mlir::dyn_cast_if_present<mlir::ArrayAttr>(attribute);
  if (!array)
    return std::nullopt;
  llvm::SmallVector<std::int64_t> entries;
  for (const mlir::Attribute entry : array) {
    const std::optional<std::int64_t> value = integerOf(entry);
    if (!value)
      return std::nullopt;
    entries.push_back(*value);
  }
  return entries;
}

std::string enumAttribute(mlir::Operation* op, llvm::StringRef name) {
  std::string text;
  if (const mlir::Attribute attribute = op->getAttr(name))
    llvm::raw_string_ostream(text) << attribute;
  const llvm::StringRef body = llvm::StringRef(text).rtrim('>');
  return body.substr(body.find_last_of("< ") + 1).str();
}

mlir::Attribute moduleAttribute(mlir::Operation* op, llvm::StringRef name) {
  for (; op; op = op->getParentOp())
    if (mlir::isa<mlir::ModuleOp>(op) && op->hasAttr(name))
      return op->getAttr(name);
  return nullptr;
}

unsigned warpsAt(mlir::Operation* op) {
  constexpr unsigned tritonDefault = 4;
  for (mlir::Operation* scope = op; scope; scope = scope->getParentOp()) {
    if (scope != op && kindOf(scope) == OpKind::WarpSpecialize)
      for (const Partition& partition : partitionsOf(scope))
        if (partition.region->isAncestor(op->getParentRegion()))
          return partition.warps;
    if (const auto warps = integerAttribute(scope, "ttg.num-warps"); warps && *warps > 0)
      return static_cast<unsigned>(*warps);
  }
  return tritonDefault;
}

} // namespace warplint::ir
