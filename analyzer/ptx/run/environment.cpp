#include "analyzer/ptx/run/environment.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace warplint::ptx {
namespace {

using exec::Input;
using exec::Value;

/// The top bits of an input's key.
enum class Source : std::uint64_t {
  Argument = 1,
  Memory,
  ClusterIndex,
  ClustersAfter,
  StolenTiles
};

std::uint64_t keyOf(Source source, std::uint64_t detail) {
  return static_cast<std::uint64_t>(source) << 56 | detail;
}

constexpr unsigned bufferShift = 36;

/// A buffer of its own, far from any other.
std::int64_t pointerFor(std::uint64_t key) {
  constexpr std::uint64_t buffers = 1 << 18;
  return (exec::scramble(key) % buffers + 1) << bufferShift;
}

unsigned extentOf(const Dim3& shape, unsigned axis) {
  return axis == 0 ? shape.x : axis == 1 ? shape.y : shape.z;
}

unsigned coordinateOf(unsigned index, const Dim3& shape, unsigned axis) {
  const unsigned stride = axis == 0 ? 1 : axis == 1 ? shape.x : shape.x * shape.y;
  return index / stride % extentOf(shape, axis);
}

std::optional<std::uint64_t> laneMask(std::string_view name, unsigned lane) {
  const std::uint32_t self = sync::laneBit(lane);
  const std::pair<std::string_view, std::uint32_t> masks[] = {
      {"%lanemask_eq", self},
      {"%lanemask_lt", self - 1},
      {"%lanemask_le", self | (self - 1)},
      {"%lanemask_ge", ~(self - 1)},
      {"%lanemask_gt", ~(self | (self - 1))}};
  for (const auto& [spelling, mask] : masks)
    if (spelling == name)
      return mask;
  return std::nullopt;
}

} // namespace

Environment::Environment(Session& session, const exec::Assignment& assignment)
    : session_(session), assignment_(assignment), dataBase_(valueOf(exec::dataBase).bits),
      dataSpread_(std::max<std::uint64_t>(valueOf(exec::dataSpread).bits, 1)) {}

bool Environment::variesInWarp(std::string_view name) {
  return name.starts_with("%tid") || name.starts_with("%lane");
}

Value Environment::valueOf(exec::InputId input) const {
  const bool pinned = session_.inputs[input].kind == Input::Kind::Pinned;
  return {static_cast<std::uint64_t>(session_.inputs.valueOf(input, assignment_)),
          pinned ? 0 : exec::taintOf(input)};
}

Value Environment::gridInput(std::string_view name, unsigned axis) {
  const Source source = name == "%ctaid" ? Source::ClusterIndex : Source::ClustersAfter;
  const Value value = valueOf(session_.inputs.find(keyOf(source, axis), [&] {
    const std::string what = session_.shapes.cluster.count() > 1 ? "cluster" : "block";
    const std::string title =
        source == Source::ClusterIndex ? what + " index" : what + "s after this one";
    return Input{title + " in " + "xyz"[axis], Input::Kind::Index, 0};
  }));
  gridTaint_ |= value.taint;
  return value;
}

// The grid ends at this cluster unless the search says otherwise, so that a persistent kernel takes
// every tile.
Value Environment::geometry(std::string_view name, unsigned axis, unsigned cta, unsigned thread) {
  const Shapes& shapes = session_.shapes;
  const unsigned clusterExtent = extentOf(shapes.cluster, axis);
  if (name == "%tid")
    return {coordinateOf(thread, shapes.threads, axis)};
  if (name == "%ntid")
    return {extentOf(shapes.threads, axis)};
  if (name == "%cluster_ctaid")
    return {coordinateOf(cta, shapes.cluster, axis)};
  if (name == "%cluster_nctaid")
    return {clusterExtent};
  const Value index = gridInput("%ctaid", axis);
  if (name == "%clusterid")
    return index;
  if (name == "%ctaid")
    return {index.bits * clusterExtent + coordinateOf(cta, shapes.cluster, axis), index.taint};
  const Value after = gridInput("%nctaid", axis);
  const std::uint64_t clusters = index.bits + 1 + after.bits;
  return {name == "%nctaid" ? clusters * clusterExtent : clusters, index.taint | after.taint};
}

Value Environment::special(std::string_view name, unsigned cta, unsigned thread) {
  if (const std::size_t dot = name.find('.'); dot != std::string_view::npos)
    return geometry(name.substr(0, dot), std::min<unsigned>(name.back() - 'x', 2), cta, thread);
  if (const auto mask = laneMask(name, thread % sync::warpSize))
    return {*mask};
  const std::uint64_t dynamicBytes = session_.kernel.layout.dynamicBytes();
  const std::pair<std::string_view, std::uint64_t> values[] = {
      {"%laneid", thread % sync::warpSize},
      {"%warpid", thread / sync::warpSize},
      {"%nwarpid", 64},
      {"WARP_SZ", sync::warpSize},
      {"%cluster_ctarank", cta},
      {"%cluster_nctarank", session_.shapes.cluster.count()},
      {"%is_explicit_cluster", session_.shapes.cluster.count() > 1},
      {"%smid", cta},
      {"%nsmid", 132},
      {"%dynamic_smem_size", dynamicBytes},
      {"%total_smem_size", dynamicBytes},
      {"%aggr_smem_size", dynamicBytes}};
  for (const auto& [spelling, value] : values)
    if (spelling == name)
      return {value};
  // Clocks and counters stand still.
  return {name.starts_with("%reserved_smem") ? 0U : 1U};
}

Value Environment::stolenTiles() {
  return valueOf(session_.inputs.find(keyOf(Source::StolenTiles, 0), [] {
    return Input{"clusters cancelled", Input::Kind::Index, 0};
  }));
}

// Raising the base makes neighbours grow apart too, as the offsets of a ragged batch do.
Value Environment::data(std::uint64_t key, unsigned size, std::uint64_t address) const {
  constexpr std::uint64_t longestRamp = 64;
  // This runs for each lane, and a division would be most of it.
  const std::uint64_t position = address >> std::countr_zero(size);
  const std::uint64_t noise = std::has_single_bit(dataSpread_)
                                  ? exec::scramble(key) & (dataSpread_ - 1)
                                  : exec::scramble(key) % dataSpread_;
  const std::uint64_t bits = dataBase_ * (position % longestRamp + 1) + noise;
  return {bits & llvm::maskTrailingOnes<std::uint64_t>(8 * size), exec::dataTaint};
}

Value Environment::load(std::uint64_t address, const ExternalLoad& load) {
  if (const auto known = memory_.read(address, load.size))
    return *known;
  Value value = firstRead(address, load);
  value.bits &= llvm::maskTrailingOnes<std::uint64_t>(8 * load.size);
  memory_.write(address, load.size, value);
  return value;
}

Value Environment::firstRead(std::uint64_t address, const ExternalLoad& load) {
  const Kernel& kernel = session_.kernel;
  const Space space = spaceOfGeneric(address);
  const std::uint64_t within = address - windowOf(space);
  if (const Placement* placement = kernel.layout.find(space, within)) {
    const Variable& variable = kernel.module.variables[placement->variable];
    const std::uint64_t offset = within - placement->begin;
    if (space == Space::Param)
      return argument(*placement, offset, load);
    const bool isTable = space == Space::Const || variable.isArray;
    if (isTable && offset + load.size <= variable.initialBytes.size()) {
      Value value;
      for (unsigned byte = 0; byte < load.size; ++byte)
        value.bits |= std::uint64_t{variable.initialBytes[offset + byte]} << 8 * byte;
      return value;
    }
  }
  const auto [key, input, isPointer, mayVary] = memoryInputOf(load);

  // Sizes and offsets have at least 32 bits.
  if (!load.isUniform || (mayVary && load.size < 4))
    return isPointer ? Value{static_cast<std::uint64_t>(pointerFor(address))}
                     : data(address, load.size, address);
  Value value = valueOf(input);
  if (isPointer && value.bits)
    value.bits = pointerFor(address);
  // Another warp may read another element here, and would get another value.
  if (mayVary)
    value.taint |= exec::dataTaint;
  return value;
}

const Environment::MemoryInput& Environment::memoryInputOf(const ExternalLoad& load) {
  const std::uint64_t key = keyOf(Source::Memory, std::uint64_t{load.site} << 8 | load.element);
  if (key == lastInput_.key)
    return lastInput_;
  const Kernel& kernel = session_.kernel;
  const Instruction& instruction = kernel.at(load.site);
  const exec::InputId input = session_.inputs.find(key, [&] {
    const unsigned line = session_.source.lineOf(instruction.range.begin);
    return describe("the value loaded on line " + std::to_string(line), key, load);
  });
  const bool mayVary =
      kernel.facts.originOf(addressOf(kernel.function, instruction)) & FromThreadId;
  lastInput_ = {key, input, session_.inputs[input].kind == Input::Kind::Pointer, mayVary};
  return lastInput_;
}

Value Environment::argument(const Placement& parameter, std::uint64_t offset,
                            const ExternalLoad& load) {
  const std::uint64_t key = keyOf(Source::Argument, parameter.begin + offset);
  return valueOf(session_.inputs.find(key, [&] {
    const Variable& variable = session_.kernel.module.variables[parameter.variable];
    std::string name(variable.shortName());
    if (variable.isArray)
      name += "+" + std::to_string(offset);
    const auto pin = pinOf(parameter.variable, offset);
    // Two fields of 32 bits may be read as one of 64.
    if (const auto upper = load.size == 8 ? pinOf(parameter.variable, offset + 4) : std::nullopt)
      return Input{name, Input::Kind::Pinned, *upper << 32 | (pin.value_or(1) & 0xffffffff)};
    if (pin)
      return Input{name, Input::Kind::Pinned, *pin};
    if (variable.isPointer)
      return Input{name, Input::Kind::Pointer, pointerFor(key)};
    return describe(name, key, load);
  }));
}

Input Environment::describe(std::string name, std::uint64_t key, const ExternalLoad& load) const {
  const Kernel& kernel = session_.kernel;
  const Instruction& instruction = kernel.at(load.site);
  const Operand& result = kernel.function.partsOf(kernel.operandsAt(load.site)[0])[load.element];
  const Type type = instruction.opcode->type;
  if (load.size == 8 && !type.isInexact() && result.kind == Operand::Kind::Register &&
      kernel.facts.isPointer(result.id))
    return {std::move(name), Input::Kind::Pointer, pointerFor(key)};
  if (type.kind == Type::Kind::Float)
    return {std::move(name), Input::Kind::Real,
            type.bits == 64 ? std::bit_cast<std::int64_t>(1.0) : std::bit_cast<std::int32_t>(1.0F)};
  if (instruction.op == Op::Atom)
    return {std::move(name), Input::Kind::Index, 0};
  return {std::move(name), Input::Kind::Size, 1};
}

std::optional<std::int64_t> Environment::pinOf(std::uint32_t variable, std::uint64_t offset) const {
  const auto& parameters = session_.kernel.function.parameters;
  const auto position =
      llvm::find_if(parameters, [&](const Operand& each) { return each.id == variable; }) -
      parameters.begin();
  const Variable& parameter = session_.kernel.module.variables[variable];
  for (const PinnedParam& pin : session_.launch.params)
    if (pin.offset == offset && (pin.name == parameter.name || pin.name == parameter.shortName() ||
                                 pin.name == std::to_string(position)))
      return pin.value;
  return std::nullopt;
}

} // namespace warplint::ptx
