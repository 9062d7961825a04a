#include "analyzer/mlir/interpreter/unknowns.h"

#include "analyzer/mlir/interpreter/arithmetic.h"
#include "analyzer/mlir/interpreter/context.h"

namespace warplint::ir {
namespace {

Unknown integerUnknown(std::string name, mlir::Type type) {
  Unknown unknown{std::move(name)};
  if (type.isInteger() && type.getIntOrFloatBitWidth() < 32)
    unknown.most = std::max<std::int64_t>(llvm::maxIntN(type.getIntOrFloatBitWidth()), 1);
  return unknown;
}

std::string axisName(std::string_view what, unsigned axis) {
  return std::string(what) + "." + "xyz"[axis];
}

} // namespace

Behaviour kernelArgument(const Module& module, mlir::Value argument, const Launch& launch,
                         std::int64_t multiple) {
  const auto parameter = mlir::dyn_cast<mlir::BlockArgument>(argument);
  const OpText* text = parameter ? nullptr : module.textOf(argument.getDefiningOp());
  const std::int64_t number = parameter ? parameter.getArgNumber()
                              : text    ? module.source->lineOf(text->range.begin) + (1 << 12)
                                        : 0;
  if (!isScalarInteger(argument.getType()))
    return computation(
        {}, [number](Context& context) { return context.set(0, {globalAddress(number)}); });

  Unknown unknown = integerUnknown(module.nameOf(argument), argument.getType());
  unknown.multiple = std::clamp<std::int64_t>(multiple, 1, unknown.most);
  for (const PinnedParam& pin : launch.params)
    if (pin.name == unknown.name || "%" + pin.name == unknown.name ||
        pin.name == std::to_string(number))
      unknown.least = unknown.most = wrapTo(argument.getType(), pin.value);
  return computation({}, [unknown, number](Context& context) {
    return context.set(
        0, context.run.inputs.read(Unknown::Kind::Argument, number, [&] { return unknown; }));
  });
}

Scalar clusterIndex(Context& context, unsigned axis) {
  return context.run.inputs.read(Unknown::Kind::Position, axis, [&] {
    return Unknown{.name = axisName("block", axis), .initial = 0};
  });
}

Scalar clusterCount(Context& context, unsigned axis) {
  const Scalar index = clusterIndex(context, axis);
  const Scalar rest = context.run.inputs.read(Unknown::Kind::Position, 3 + axis, [&] {
    return Unknown{.name = axisName("blocks after it in grid", axis), .initial = 0};
  });
  return {index.bits + rest.bits + 1, index.origins | rest.origins};
}

Scalar globalInteger(Context& context, mlir::Value load, const Scalar& address) {
  // Neighbouring offsets mostly bound a range. Keying on a few low bits gives them unknowns of
  // their own, and keeps the choice in force when an input moves the address.
  constexpr std::int64_t lowBits = 0x1f;
  const std::int64_t key =
      (address.bits + globalAddress(0) / 2) / globalAddress(0) * (lowBits + 1) +
      (address.bits & lowBits);
  Scalar value = context.run.inputs.read(Unknown::Kind::Memory, key, [&] {
    return integerUnknown(context.run.semantics.module.nameOf(load) + " (loaded)", load.getType());
  });
  value.origins |= address.origins & fromInputs;
  return value;
}

Scalar opaqueInteger(Context& context, mlir::Value result) {
  const std::uint64_t key =
      mix(context.site(), mlir::cast<mlir::OpResult>(result).getResultNumber());
  Scalar value = context.run.inputs.read(Unknown::Kind::Opaque, key, [&] {
    return integerUnknown(context.run.semantics.module.nameOf(result) + " (computed)",
                          result.getType());
  });
  // A loop that runs until the data says otherwise must end, so the value turns in later trips.
  constexpr unsigned steadyTrips = 20;
  const sync::Trips trips = context.actor().trips;
  if (trips.depth > 0 && trips.counts[trips.depth - 1] % (steadyTrips + 1) == steadyTrips)
    value.bits = value.bits == 0 ? 1 : 0;
  return value;
}

} // namespace warplint::ir
