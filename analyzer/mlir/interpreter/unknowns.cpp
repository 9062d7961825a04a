#include "analyzer/mlir/interpreter/unknowns.h"

#include "analyzer/exec/value_memory.h"
#include "analyzer/mlir/interpreter/arithmetic.h"
#include "analyzer/mlir/interpreter/context.h"

namespace warplint::ir {
namespace {

using InputKind = exec::Input::Kind;

enum class Source : std::uint8_t { Argument, Index, Count, Memory, Opaque, Cancelled };

/// What the values of an input are limited to.
struct Domain {
  mlir::Type type;
  std::int64_t multiple = 1;
  bool mayBeNegative = true;
};

template <typename Describe>
Scalar read(Context& context, Source source, std::uint64_t number, const Domain& domain,
            Describe describe) {
  constexpr std::int64_t largest = std::int64_t{1} << 30;
  Run& run = context.run;
  const exec::InputId id =
      run.inputs.find(exec::scramble(number) >> 8 << 4 | static_cast<unsigned>(source), describe);
  const std::int64_t wanted = run.inputs.valueOf(id, run.assignment);
  if (run.inputs[id].kind == InputKind::Pinned)
    return {wanted};
  std::int64_t value = std::clamp(wanted, domain.mayBeNegative ? -largest : 0, largest);
  value = llvm::divideCeilSigned(value, domain.multiple) * domain.multiple;
  if (domain.type)
    value = domain.type.isInteger(1) ? std::int64_t{value != 0} : wrapTo(domain.type, value);
  run.valuesRead[id] = value;
  return {value,
          {.taint = exec::taintOf(id),
           .fromInput = true,
           .fromMemory = source == Source::Memory || source == Source::Opaque}};
}

std::string nameOf(const Context& context, mlir::Value value) {
  return context.run.semantics.module.nameOf(value);
}

std::string axisName(std::string_view what, unsigned axis) {
  return std::string(what) + "." + "xyz"[axis];
}

} // namespace

Behaviour kernelArgument(const Module& module, mlir::Value argument, const Launch& launch,
                         std::int64_t multiple) {
  const std::int64_t number = mlir::cast<mlir::BlockArgument>(argument).getArgNumber();
  if (!isScalarInteger(argument.getType()))
    return computation(
        {}, [number](Context& context) { return context.set(0, {globalAddress(number)}); });

  const Domain domain{argument.getType(), std::clamp<std::int64_t>(multiple, 1, 1 << 16)};
  exec::Input input{module.nameOf(argument)};
  if (argument.getType().isInteger(1))
    input = {input.name, InputKind::Index, 0};
  // Pins come in order of precedence. A scalar has no field at an offset.
  const auto pin = llvm::find_if(launch.params, [&](const PinnedParam& candidate) {
    return candidate.offset == 0 &&
           (candidate.name == input.name || "%" + candidate.name == input.name ||
            candidate.name == std::to_string(number));
  });
  if (pin != launch.params.end())
    input = {input.name, InputKind::Pinned, wrapTo(argument.getType(), pin->value)};

  return computation({}, [=](Context& context) {
    return context.set(0, read(context, Source::Argument, number, domain, [&] { return input; }));
  });
}

Scalar clusterIndex(Context& context, unsigned axis) {
  return read(context, Source::Index, axis, {.mayBeNegative = false},
              [&] { return exec::Input{axisName("block", axis), InputKind::Index, 0}; });
}

Scalar clusterCount(Context& context, unsigned axis) {
  const Scalar index = clusterIndex(context, axis);
  const Scalar rest = read(context, Source::Count, axis, {.mayBeNegative = false}, [&] {
    return exec::Input{axisName("later blocks", axis), InputKind::Index, 0};
  });
  return {index.bits + rest.bits + 1, index.origins | rest.origins};
}

Scalar cancelledClusters(Context& context) {
  return read(context, Source::Cancelled, 0, {.mayBeNegative = false},
              [] { return exec::Input{"clusters cancelled", InputKind::Index, 0}; });
}

Scalar globalInteger(Context& context, mlir::Value load, const Scalar& address) {
  // Neighbouring offsets mostly bound a range. Keying on a few low bits gives them inputs of their
  // own, and keeps a loop over an array from making one for each element.
  constexpr std::uint64_t lowBits = 0x1f;
  const auto bits = static_cast<std::uint64_t>(address.bits);
  const std::uint64_t array = (bits + globalAddress(0) / 2) / globalAddress(0);
  Scalar value =
      read(context, Source::Memory, array * (lowBits + 1) + (bits & lowBits), {load.getType()},
           [&] { return exec::Input{nameOf(context, load) + " (loaded)"}; });
  value.origins |= address.origins.chosen();
  return value;
}

Scalar opaqueInteger(Context& context, mlir::OpResult result) {
  Scalar value = read(
      context, Source::Opaque, std::uint64_t{context.site()} << 16 | result.getResultNumber(),
      {result.getType()}, [&] { return exec::Input{nameOf(context, result) + " (computed)"}; });
  // A loop that runs until the data says otherwise must end, so the value turns in a late trip.
  constexpr unsigned steadyTrips = 20;
  const sync::Trips trips = context.actor().trips;
  if (trips.depth > 0 && trips.counts[trips.depth - 1] % (steadyTrips + 1) == steadyTrips)
    value.bits = value.bits == 0 ? 1 : 0;
  return value;
}

} // namespace warplint::ir
