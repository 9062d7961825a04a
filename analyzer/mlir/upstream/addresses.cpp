// Shared buffers, memref views of them, and LLVM pointers into them.
#include "analyzer/mlir/interpreter/unknowns.h"
#include "analyzer/mlir/model/types.h"
#include "analyzer/mlir/upstream/semantics.h"
#include "core/hardware.h"

#include <mlir/Dialect/LLVMIR/LLVMTypes.h>
#include <mlir/IR/SymbolTable.h>

namespace warplint::ir {
namespace {

std::int64_t elementBitsOf(mlir::MemRefType type) {
  const mlir::Type element = type.getElementType();
  return mlir::isa<mlir::VectorType>(element) ? 8 * bytesOf(element)
                                              : std::max(elementBits(element), 8U);
}

/// A list of which some entries are stated, and the rest are operands.
struct MixedList {
  llvm::SmallVector<std::int64_t> stated;
  mlir::ValueRange operands;

  Shape in(Context& context, unsigned lane, Origins& origins) const {
    Shape values;
    auto next = operands.begin();
    for (const std::int64_t entry : stated) {
      const bool isOperand = mlir::ShapedType::isDynamic(entry) && next != operands.end();
      const Scalar value = isOperand ? context[*next++][lane] : Scalar{entry};
      origins |= value.origins;
      values.push_back(boundedProduct(value.bits, 1));
    }
    return values;
  }
};

MixedList mixedList(mlir::Operation* op, llvm::StringRef name, unsigned operandGroup) {
  return {integerList(op->getAttr(name)).value_or(llvm::SmallVector<std::int64_t>()),
          segment(op, operandGroup)};
}

/// Gives the result of a view operation. `derive` moves the place and returns its new view.
using Derive = std::function<std::optional<View>(Context&, unsigned lane, const View&, Scalar&)>;

Behaviour deriving(mlir::Operation* op, Derive derive) {
  const llvm::SmallVector<mlir::Value> operands(op->getOperands());
  return computation(operands, [=](Context& context) {
    return context.compute(0, [&](unsigned lane) {
      Scalar place = context[operands.front()][lane];
      if (!place.view)
        return elementPlace(operands.front(), llvm::ArrayRef(operands).drop_front())(context, lane);
      const std::optional<View> view = derive(context, lane, context.views[place.view], place);
      place.view = view ? context.views.intern(*view) : 0;
      return place;
    });
  });
}

/// `memref.subview` counts in the source's strides, `memref.reinterpret_cast` in elements.
Behaviour strided(mlir::Operation* op, mlir::MemRefType type, bool isSubview) {
  const MixedList offsets = mixedList(op, "static_offsets", 1);
  const MixedList sizes = mixedList(op, "static_sizes", 2);
  const MixedList strides = mixedList(op, "static_strides", 3);
  return deriving(
      op,
      [=](Context& context, unsigned lane, const View& source,
          Scalar& place) -> std::optional<View> {
        if (isSubview && source.dimensions.size() != sizes.stated.size())
          return std::nullopt;
        const auto unitOf = [&](std::size_t index) {
          return isSubview ? source.dimensions[index].offsetOf(1) : source.elementBits;
        };
        if (!isSubview)
          place.bits = sync::inCta(sync::rankOf(place.bits),
                                   context.views.allocation(source.allocation).address);
        for (const auto [index, offset] : llvm::enumerate(offsets.in(context, lane, place.origins)))
          place.bits += boundedProduct(offset, unitOf(index)) / 8;
        const Shape counts = sizes.in(context, lane, place.origins);
        const Shape steps = strides.in(context, lane, place.origins);
        View view{source.allocation, source.elementBits};
        std::int64_t toDrop = std::ssize(counts) - type.getRank();
        for (const auto [index, count] : llvm::enumerate(counts)) {
          if (toDrop > 0 && sizes.stated[index] == 1 &&
              (std::ssize(view.dimensions) == type.getRank() ||
               type.getDimSize(view.dimensions.size()) != 1))
            --toDrop;
          else
            view.dimensions.push_back({{{count, boundedProduct(steps[index], unitOf(index))}}});
        }
        return view;
      });
}

Behaviour byteView(mlir::Operation* op, mlir::MemRefType type) {
  const MixedList shape{llvm::to_vector(type.getShape()), op->getOperands().drop_front(2)};
  return deriving(op, [=, shift = op->getOperand(1)](Context& context, unsigned lane,
                                                     const View& source, Scalar& place) {
    place.bits += boundedProduct(context[shift][lane].bits, 1);
    place.origins |= context[shift][lane].origins;
    return View::dense(source.allocation, elementBitsOf(type),
                       shape.in(context, lane, place.origins));
  });
}

Behaviour dimensionSize(mlir::Operation* op) {
  const mlir::Value memref = op->getOperand(0);
  const mlir::Value index = op->getOperand(1);
  return computation({memref, index}, [=](Context& context) {
    const auto type = mlir::cast<mlir::ShapedType>(memref.getType());
    const auto dimension = static_cast<std::size_t>(context.control(index));
    const Scalar place = context.uniform(memref);
    if (type.hasRank() && dimension < type.getShape().size() && !type.isDynamicDim(dimension))
      return context.set(0, {type.getDimSize(dimension)});
    if (place.view && dimension < context.views[place.view].dimensions.size())
      return context.set(0,
                         {context.views[place.view].dimensions[dimension].size(), place.origins});
    return context.set(0, memrefSize(context, memref, place, dimension));
  });
}

Behaviour elementPointer(mlir::Operation* op) {
  // What each index is multiplied by; the constant ones are added up at once.
  constexpr std::int64_t isOperand = std::numeric_limits<std::int32_t>::min();
  mlir::Type type = op->getAttrOfType<mlir::TypeAttr>("elem_type").getValue();
  std::int64_t constant = 0;
  llvm::SmallVector<std::int64_t> scales;
  const auto indices = integerList(op->getAttr("rawConstantIndices"));
  for (const auto [position, index] : llvm::enumerate(*indices)) {
    if (const auto structure = mlir::dyn_cast<mlir::LLVM::LLVMStructType>(type);
        structure && position > 0) {
      constant += fieldOffset(type, index);
      type = structure.getBody()[index];
      continue;
    }
    if (const auto array = mlir::dyn_cast<mlir::LLVM::LLVMArrayType>(type); array && position > 0)
      type = array.getElementType();
    else if (const auto vector = mlir::dyn_cast<mlir::VectorType>(type); vector && position > 0)
      type = vector.getElementType();
    if (index == isOperand)
      scales.push_back(bytesOf(type));
    else
      constant += boundedProduct(index, bytesOf(type));
  }
  const llvm::SmallVector<mlir::Value> operands(op->getOperands());
  return computation(operands, [=](Context& context) {
    return context.compute(0, [&](unsigned lane) {
      Scalar place = context[operands.front()][lane];
      std::uint64_t address = static_cast<std::uint64_t>(place.bits) + constant;
      for (const auto [index, scale] : llvm::zip(llvm::drop_begin(operands), scales)) {
        address += boundedProduct(context[index][lane].bits, scale);
        place.origins |= context[index][lane].origins;
      }
      place.bits = static_cast<std::int64_t>(address);
      return place;
    });
  });
}

/// What was put into the field that `op` takes out of a structure; null if that is not plain to
/// see.
mlir::Value insertedValue(mlir::Operation* op) {
  mlir::Operation* insert = op->getOperand(0).getDefiningOp();
  for (; insert && insert->getName().getStringRef() == "llvm.insertvalue";
       insert = insert->getOperand(0).getDefiningOp())
    if (insert->getAttr("position") == op->getAttr("position"))
      return insert->getOperand(1);
  return nullptr;
}

std::int64_t mbarriersIn(mlir::Type group) {
  const std::string text = textOf(group);
  llvm::StringRef count = llvm::StringRef(text).split("num_barriers = ").second;
  std::int64_t number = 1;
  return count.consumeInteger(10, number) ? 1 : number;
}

} // namespace

View viewOf(mlir::MemRefType type) {
  View view = View::dense(0, elementBitsOf(type), type.getShape());
  llvm::SmallVector<std::int64_t> strides;
  if (std::int64_t offset = 0; mlir::succeeded(type.getStridesAndOffset(strides, offset)))
    for (auto [dimension, stride] : llvm::zip(view.dimensions, strides))
      if (!mlir::ShapedType::isDynamic(stride))
        dimension.digits.front().stride = boundedProduct(stride, view.elementBits);
  return view;
}

Behaviour UpstreamSemantics::buffer(const void* identity, std::string name, View view) {
  // Every buffer with no size of its own is the start of dynamic shared memory.
  const bool isDynamic = view.elementCount() <= 0;
  const std::int64_t size =
      isDynamic ? static_cast<std::int64_t>(launch_.sharedBytes.value_or(sharedCapacity))
                : view.spanBits() / 8;
  if (isDynamic && !view.dimensions.empty())
    view.dimensions.front().digits.front().count =
        size * 8 / std::max<std::int64_t>(view.dimensions.front().offsetOf(1), 1);
  auto known = allocations_.find(isDynamic ? nullptr : identity);
  if (known == allocations_.end()) {
    const std::optional<unsigned> index =
        views.allocate(std::move(name), sync::Space::Shared, size);
    if (!index)
      return computation({}, [](Context& context) {
        return context.giveUp("too-large", "a shared buffer is larger than any GPU's memory");
      });
    known = allocations_.emplace(isDynamic ? nullptr : identity, *index).first;
  }
  view.allocation = known->second;
  return computation({}, [start = views.start(view)](Context& context) {
    return context.set(0, {sync::inCta(context.cta(), start.bits), {}, start.view});
  });
}

UpstreamSemantics::Answer UpstreamSemantics::allocation(mlir::Operation* op) {
  if (op->getNumResults() != 1 || op->getNumOperands() > 0)
    return std::nullopt;
  const llvm::StringRef name = op->getName().getStringRef();
  const mlir::Type type = op->getResult(0).getType();
  const auto symbol = op->getAttrOfType<mlir::FlatSymbolRefAttr>(
      name == "memref.get_global" ? "name" : "global_name");
  mlir::Operation* global =
      symbol ? mlir::SymbolTable::lookupNearestSymbolFrom(op, symbol) : nullptr;
  if (!isSharedType(type))
    return std::nullopt;
  std::string label = global ? "@" + symbol.getValue().str() : module.nameOf(op->getResult(0));
  const auto memref = mlir::dyn_cast<mlir::MemRefType>(type);
  if (name == "gpu.dynamic_shared_memory")
    return buffer(op, "dynamic shared memory", View::dense(0, 8, 0));
  if (name == "nvgpu.mbarrier.create")
    return buffer(op, label, View::dense(0, 64, mbarriersIn(type)));
  if (memref && (global || name == "memref.alloc" || name == "memref.alloca"))
    return buffer(global ? global : op, label, viewOf(memref));
  if (const auto stored = global ? global->getAttrOfType<mlir::TypeAttr>("global_type") : nullptr)
    return buffer(global, label, View::dense(0, 8, bytesOf(stored.getValue())));
  return std::nullopt;
}

UpstreamSemantics::Answer UpstreamSemantics::memrefView(mlir::Operation* op) {
  const llvm::StringRef name = op->getName().getStringRef();
  if (name == "memref.dim")
    return dimensionSize(op);
  const auto type = op->getNumResults() == 1
                        ? mlir::dyn_cast<mlir::MemRefType>(op->getResult(0).getType())
                        : nullptr;
  if (!type)
    return std::nullopt;
  if (name == "memref.subview" || name == "memref.reinterpret_cast")
    return strided(op, type, name == "memref.subview");
  if (name == "memref.view")
    return byteView(op, type);
  if (name == "memref.collapse_shape" || name == "memref.expand_shape")
    return deriving(op, [type](Context&, unsigned, const View& source, Scalar&) {
      return type.hasStaticShape() ? source.reshaped(type.getShape()) : std::nullopt;
    });
  if (name == "vector.type_cast" || name == "memref.transpose")
    return deriving(op, [view = type.hasStaticShape() ? std::optional(viewOf(type)) : std::nullopt](
                            Context&, unsigned, const View& source, Scalar&) mutable {
      if (view)
        view->allocation = source.allocation;
      return view;
    });
  return std::nullopt;
}

UpstreamSemantics::Answer UpstreamSemantics::pointer(mlir::Operation* op) {
  static constexpr llvm::StringRef casts[] = {"memref.cast",
                                              "memref.memory_space_cast",
                                              "memref.assume_alignment",
                                              "memref.distinct_objects",
                                              "memref.extract_aligned_pointer_as_index",
                                              "builtin.unrealized_conversion_cast",
                                              "llvm.addrspacecast",
                                              "llvm.inttoptr",
                                              "llvm.ptrtoint",
                                              "llvm.bitcast",
                                              "nvgpu.warpgroup.generate.descriptor"};
  const llvm::StringRef name = op->getName().getStringRef();
  if (llvm::is_contained(casts, name))
    return forwarding(op);
  if (name == "llvm.getelementptr")
    return elementPointer(op);
  if (name == "llvm.insertvalue")
    return Behaviour();
  if (const mlir::Value field = name == "llvm.extractvalue" ? insertedValue(op) : nullptr)
    return computation(field, [field](Context& context) {
      return context.compute(0, [&](unsigned lane) { return context[field][lane]; });
    });
  if (name != "nvvm.mapa" && name != "nvgpu.mbarrier.get")
    return std::nullopt;
  const mlir::Value base = op->getOperand(0);
  const mlir::Value index = op->getOperand(1);
  return computation({base, index}, [=, isMapa = name == "nvvm.mapa"](Context& context) {
    return context.compute(0, [&](unsigned lane) {
      Scalar place = context[base][lane];
      const Scalar& by = context[index][lane];
      place.bits = isMapa ? sync::inCta(by.bits, place.bits)
                          : place.bits + boundedProduct(by.bits, mbarrierBytes);
      place.origins |= by.origins;
      return place;
    });
  });
}

} // namespace warplint::ir
