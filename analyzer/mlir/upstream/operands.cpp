// Reads the operands and types of upstream operations without their dialects' headers.
#include "analyzer/mlir/interpreter/arithmetic.h"
#include "analyzer/mlir/model/types.h"
#include "analyzer/mlir/upstream/semantics.h"

#include <mlir/Dialect/LLVMIR/LLVMTypes.h>

namespace warplint::ir {
namespace {

constexpr unsigned sharedSpace = 3;
constexpr unsigned clusterSharedSpace = 7;

std::int64_t alignmentOf(mlir::Type type) {
  if (const auto array = mlir::dyn_cast<mlir::LLVM::LLVMArrayType>(type))
    return alignmentOf(array.getElementType());
  const auto structure = mlir::dyn_cast<mlir::LLVM::LLVMStructType>(type);
  if (!structure)
    return static_cast<std::int64_t>(llvm::PowerOf2Ceil(std::max<std::int64_t>(bytesOf(type), 1)));
  std::int64_t alignment = 1;
  for (const mlir::Type field : structure.getBody())
    alignment = structure.isPacked() ? 1 : std::max(alignment, alignmentOf(field));
  return alignment;
}

/// An address that was computed as an integer belongs to whichever buffer it falls in.
Scalar withBuffer(Views& views, Scalar place) {
  for (const auto [index, allocation] : llvm::enumerate(views.allocations()))
    if (!place.view && sync::offsetOf(place.bits) - allocation.address < allocation.size)
      place.view = views.intern({static_cast<unsigned>(index)});
  return place;
}

} // namespace

mlir::ValueRange segment(mlir::Operation* op, unsigned index) {
  const auto sizes = integerList(op->getAttr("operandSegmentSizes"));
  if (!sizes || index >= sizes->size())
    return {};
  std::int64_t first = 0;
  for (const std::int64_t size : llvm::ArrayRef(*sizes).take_front(index))
    first += size;
  return op->getOperands().slice(first, (*sizes)[index]);
}

mlir::Value optionalSegment(mlir::Operation* op, unsigned index) {
  const mlir::ValueRange operands = segment(op, index);
  return operands.empty() ? nullptr : operands.front();
}

mlir::Value optionalOperand(mlir::Operation* op, unsigned index) {
  return index < op->getNumOperands() ? op->getOperand(index) : nullptr;
}

llvm::SmallVector<mlir::Value> valuesOf(mlir::Value first, mlir::ValueRange rest) {
  llvm::SmallVector<mlir::Value> values{first};
  llvm::append_range(values, rest);
  return values;
}

std::string textOf(mlir::Type type) {
  std::string text;
  llvm::raw_string_ostream(text) << type;
  return text;
}

bool isSharedType(mlir::Type type) {
  if (const auto pointer = mlir::dyn_cast<mlir::LLVM::LLVMPointerType>(type))
    return pointer.getAddressSpace() == sharedSpace ||
           pointer.getAddressSpace() == clusterSharedSpace;
  const auto memref = mlir::dyn_cast<mlir::BaseMemRefType>(type);
  if (!memref)
    return type.getDialect().getNamespace() == "nvgpu" &&
           llvm::StringRef(textOf(type)).contains("mbarrier.group");
  if (!memref.getMemorySpace())
    return false;
  std::string space;
  llvm::raw_string_ostream(space) << memref.getMemorySpace();
  return integerOf(memref.getMemorySpace()) == sharedSpace || space.ends_with("<workgroup>") ||
         space.ends_with("<shared>");
}

std::int64_t fieldOffset(mlir::Type structure, unsigned field) {
  const auto type = mlir::cast<mlir::LLVM::LLVMStructType>(structure);
  std::int64_t offset = 0;
  for (const auto [index, member] : llvm::enumerate(type.getBody())) {
    offset =
        static_cast<std::int64_t>(llvm::alignTo(offset, type.isPacked() ? 1 : alignmentOf(member)));
    if (index == field)
      break;
    offset += bytesOf(member);
  }
  return offset;
}

std::int64_t bytesOf(mlir::Type type) {
  if (const auto array = mlir::dyn_cast<mlir::LLVM::LLVMArrayType>(type))
    return boundedProduct(static_cast<std::int64_t>(array.getNumElements()),
                          bytesOf(array.getElementType()));
  if (mlir::isa<mlir::LLVM::LLVMStructType>(type))
    return static_cast<std::int64_t>(llvm::alignTo(fieldOffset(type, ~0U), alignmentOf(type)));
  std::int64_t bits = std::max(elementBits(type), 1U);
  if (const auto vector = mlir::dyn_cast<mlir::VectorType>(type))
    for (const std::int64_t size : vector.getShape())
      bits = boundedProduct(bits, size);
  return llvm::divideCeilSigned(bits, 8);
}

LanePlace elementPlace(mlir::Value base, mlir::ValueRange indices) {
  const bool isSharedPointer =
      isSharedType(base.getType()) && mlir::isa<mlir::LLVM::LLVMPointerType>(base.getType());
  return [=, indices = llvm::to_vector(indices)](Context& context, unsigned lane) {
    Scalar place = context[base][lane];
    if (isSharedPointer)
      place = withBuffer(context.views, place);
    std::int64_t bits = 0;
    for (const auto [position, index] : llvm::enumerate(indices)) {
      const Scalar& value = context[index][lane];
      place.origins |= value.origins;
      // Nothing is known of the strides of global memory, and only equality matters there.
      if (place.view && position < context.views[place.view].dimensions.size())
        bits += context.views[place.view].dimensions[position].offsetOf(value.bits);
      else
        bits = boundedProduct(bits, 1021) + boundedProduct(value.bits, 32);
    }
    place.bits = static_cast<std::int64_t>(static_cast<std::uint64_t>(place.bits) + (bits >> 3));
    return place;
  };
}

Scalar dataValue(Context& context, mlir::Type type, std::uint64_t hash, Origins origins) {
  const Run& run = context.run;
  const std::uint64_t least = run.inputs.valueOf(exec::dataBase, run.assignment);
  const std::uint64_t spread =
      std::max<std::int64_t>(run.inputs.valueOf(exec::dataSpread, run.assignment), 1);
  const std::uint64_t bits = exec::scramble(hash);
  return {isScalarInteger(type) ? wrapTo(type, static_cast<std::int64_t>(least + bits % spread))
                                : static_cast<std::int64_t>(bits),
          origins | Origins::ofData()};
}

Flow forEachMbarrier(Context& context, const MbarrierOperand& operand, Context::MbarrierRole role,
                     llvm::function_ref<Flow(const sync::Actor&, sync::Address)> act) {
  const LanePlace placeOf = elementPlace(operand.base);
  llvm::SmallVector<std::pair<sync::Address, sync::LaneMask>, 2> groups;
  for (const unsigned lane : sync::LanesOf(context.lanes())) {
    Scalar place = placeOf(context, lane);
    if (operand.index) {
      place.bits += boundedProduct(context[operand.index][lane].bits, mbarrierBytes);
      place.origins |= context[operand.index][lane].origins;
    }
    context.steer(place);
    if (!place.view)
      return context.giveUp("unknown-address",
                            "it is not known which mbarrier this operation uses");
    if (!context.isInBounds(place, mbarrierBytes))
      return context.leaveBounds(place, mbarrierBytes, {.action = sync::Action::Update}, lane) ==
                     Flow::Next
                 ? context.giveUp("unknown-address", "this mbarrier lies outside its buffer")
                 : Flow::EndRun;
    auto* group =
        llvm::find_if(groups, [&](const auto& known) { return known.first == place.bits; });
    (group == groups.end() ? groups.emplace_back(place.bits, 0) : *group).second |=
        sync::laneBit(lane);
  }
  for (const auto& [address, lanes] : groups) {
    context.noteMbarrier(address, role);
    const bool needsInit =
        role == Context::MbarrierRole::Signal || role == Context::MbarrierRole::Wait;
    if (needsInit && !context.machine.mbarriers.exists(address))
      return context.awaitMbarrier(address);
  }
  for (const auto& [address, lanes] : groups)
    if (const Flow flow = act(context.actor().withLanes(lanes), address); flow != Flow::Next)
      return flow;
  return Flow::Next;
}

} // namespace warplint::ir
