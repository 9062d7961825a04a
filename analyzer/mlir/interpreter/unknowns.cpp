#include "analyzer/mlir/interpreter/unknowns.h"

#include "analyzer/exec/value_memory.h"
#include "analyzer/explore/facts.h"
#include "analyzer/mlir/interpreter/arithmetic.h"
#include "analyzer/mlir/interpreter/context.h"

namespace warplint::ir {
namespace {

using InputKind = exec::Input::Kind;

enum class Source : std::uint8_t { Argument, Index, Count, Memory, Opaque, Cancelled };

template <typename Describe>
exec::InputId inputOf(exec::Inputs& inputs, Source source, std::uint64_t number,
                      Describe describe) {
  return inputs.find(exec::scramble(number) >> 8 << 4 | static_cast<unsigned>(source), describe);
}

/// `type` may be null.
Scalar read(Context& context, exec::InputId id, mlir::Type type = nullptr) {
  Run& run = context.run;
  const exec::Input& input = run.inputs[id];
  const std::int64_t value = run.inputs.valueOf(id, run.request.assignment);
  if (input.kind == InputKind::Pinned)
    return {value};
  return {type ? wrapTo(type, value) : value,
          {.taint = exec::taintOf(id), .fromInput = true, .fromMemory = input.isLoaded},
          0,
          run.terms.input(id, type ? numberTypeOf(type) : explore::NumberType())};
}

exec::Input integerInput(std::string name, mlir::Type type) {
  return {.name = std::move(name),
          .bits = numberTypeOf(type).bits,
          .mayBeNegative = !type.isInteger(1)};
}

Scalar readLoaded(Context& context, Source source, std::uint64_t number, mlir::Value value,
                  const char* how) {
  return read(context,
              inputOf(context.run.inputs, source, number,
                      [&] {
                        exec::Input input = integerInput(
                            context.run.semantics.module.nameOf(value) + how, value.getType());
                        input.isLoaded = true;
                        return input;
                      }),
              value.getType());
}

exec::InputId indexInput(exec::Inputs& inputs, unsigned axis) {
  return inputOf(inputs, Source::Index, axis,
                 [&] { return exec::Input{explore::indexName(axis), InputKind::Block, 0}; });
}

exec::InputId followersInput(exec::Inputs& inputs, unsigned axis) {
  return inputOf(inputs, Source::Count, axis,
                 [&] { return exec::Input{explore::followersName(axis), InputKind::Index, 0}; });
}

} // namespace

Behaviour kernelArgument(const Module& module, mlir::Value argument, const Launch& launch,
                         std::int64_t multiple) {
  const std::int64_t number = mlir::cast<mlir::BlockArgument>(argument).getArgNumber();
  if (!isScalarInteger(argument.getType()))
    return computation(
        {}, [number](Context& context) { return context.set(0, {globalAddress(number)}); });

  exec::Input input = integerInput(module.nameOf(argument), argument.getType());
  input.initial = input.multiple = std::clamp<std::int64_t>(multiple, 1, 1 << 16);
  if (argument.getType().isInteger(1))
    input = {input.name, InputKind::Index, 0, 1};
  // Pins come in order of precedence. A scalar has no field at an offset.
  const auto pin = llvm::find_if(launch.params, [&](const PinnedParam& candidate) {
    return candidate.offset == 0 &&
           (candidate.name == input.name || "%" + candidate.name == input.name ||
            candidate.name == std::to_string(number));
  });
  if (pin != launch.params.end())
    input = {input.name, InputKind::Pinned, wrapTo(argument.getType(), pin->value)};

  return computation({}, [=](Context& context) {
    const exec::InputId id =
        inputOf(context.run.inputs, Source::Argument, number, [&] { return input; });
    return context.set(0, read(context, id, argument.getType()));
  });
}

std::optional<exec::InputId> gridInputNamed(exec::Inputs& inputs, std::string_view name) {
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (name == explore::indexName(axis))
      return indexInput(inputs, axis);
    if (name == explore::followersName(axis))
      return followersInput(inputs, axis);
  }
  return std::nullopt;
}

Scalar clusterIndex(Context& context, unsigned axis) {
  return read(context, indexInput(context.run.inputs, axis));
}

Scalar clusterCount(Context& context, unsigned axis) {
  const Scalar followers = read(context, followersInput(context.run.inputs, axis));
  return sumOf(context, sumOf(context, clusterIndex(context, axis), followers), {1});
}

Scalar cancelledClusters(Context& context) {
  return read(context, inputOf(context.run.inputs, Source::Cancelled, 0, [] {
                return exec::Input{"clusters cancelled", InputKind::Index, 0};
              }));
}

Scalar globalInteger(Context& context, mlir::Value load, const Scalar& address) {
  // Neighbouring offsets mostly bound a range. Keying on a few low bits gives them inputs of their
  // own, and keeps a loop over an array from making one for each element.
  constexpr std::uint64_t lowBits = 0x1f;
  const auto bits = static_cast<std::uint64_t>(address.bits);
  const std::uint64_t array = (bits + globalAddress(0) / 2) / globalAddress(0);
  Scalar value = readLoaded(context, Source::Memory, array * (lowBits + 1) + (bits & lowBits), load,
                            " (loaded)");
  value.origins |= address.origins.chosen();
  return value;
}

Scalar opaqueInteger(Context& context, mlir::OpResult result) {
  Scalar value = readLoaded(context, Source::Opaque,
                            std::uint64_t{context.site()} << 16 | result.getResultNumber(), result,
                            " (computed)");
  // A loop that runs until the data says otherwise must end, so the value turns in a late trip.
  constexpr unsigned steadyTrips = 20;
  const sync::Trips trips = context.actor().trips;
  if (trips.depth > 0 && trips.counts[trips.depth - 1] % (steadyTrips + 1) == steadyTrips)
    value = {value.bits == 0 ? 1 : 0, value.origins};
  return value;
}

} // namespace warplint::ir
