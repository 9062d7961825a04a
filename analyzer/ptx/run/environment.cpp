#include "analyzer/ptx/run/environment.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace warplint::ptx {
namespace {

using exec::Input;
using exec::Value;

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
    : terms(session.terms), session_(session), assignment_(assignment),
      dataBase_(valueOf(exec::dataBase).bits),
      dataSpread_(std::max<std::uint64_t>(valueOf(exec::dataSpread).bits, 1)) {}

bool Environment::variesInWarp(std::string_view name) {
  return name.starts_with("%tid") || name.starts_with("%lane");
}

Value Environment::valueOf(exec::InputId input) const {
  const bool pinned = session_.inputs.all[input].kind == Input::Kind::Pinned;
  return {static_cast<std::uint64_t>(session_.inputs.all.valueOf(input, assignment_)),
          pinned ? 0 : exec::taintOf(input)};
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
  const Value index = valueOf(session_.inputs.clusterIndex(axis));
  if (name == "%clusterid")
    return index;
  if (name == "%ctaid")
    return {index.bits * clusterExtent + coordinateOf(cta, shapes.cluster, axis), index.taint};
  const Value after = valueOf(session_.inputs.clustersAfter(axis));
  const std::uint64_t clusters = index.bits + 1 + after.bits;
  return {name == "%nctaid" ? clusters * clusterExtent : clusters, index.taint | after.taint};
}

Value Environment::special(std::string_view name, unsigned cta, unsigned thread) {
  if (const std::size_t dot = name.find('.'); dot != std::string_view::npos)
    return geometry(name.substr(0, dot), std::min<unsigned>(name.back() - 'x', 2), cta, thread);
  if (const auto mask = laneMask(name, thread % sync::warpSize))
    return {*mask};
  // Each CTA has a slice of global memory, clear of the variables and of the arguments' buffers.
  constexpr std::uint64_t perCtaMemory = std::uint64_t{1} << 35;
  constexpr std::uint64_t perCtaBytes = std::uint64_t{1} << 24;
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
      {"%perctamemoryoffset", perCtaMemory + cta * perCtaBytes},
      {"%perctamemorysize", perCtaBytes},
      {"%dynamic_smem_size", dynamicBytes},
      {"%total_smem_size", dynamicBytes},
      {"%aggr_smem_size", dynamicBytes}};
  for (const auto& [spelling, value] : values)
    if (spelling == name)
      return {value};
  // Clocks and counters stand still.
  return {1};
}

explore::TermId Environment::termOfSpecial(std::string_view name, unsigned cta) {
  using explore::Operator;
  constexpr explore::NumberType word{explore::NumberType::Kind::Unsigned, 32};
  explore::Terms& all = session_.terms;
  const unsigned axis = std::min<unsigned>(name.back() - 'x', 2);
  const auto plus = [&](explore::TermId term, unsigned constant) {
    return constant ? all.make(Operator::Add, word, term, all.constant(constant)) : term;
  };
  explore::TermId term = all.input(session_.inputs.clusterIndex(axis), word);
  if (name.starts_with("%n"))
    term = plus(
        all.make(Operator::Add, word, term, all.input(session_.inputs.clustersAfter(axis), word)),
        1);
  if (const unsigned extent = extentOf(session_.shapes.cluster, axis);
      extent > 1 && name.find("ctaid") != std::string_view::npos)
    term = all.make(Operator::Mul, word, term, all.constant(extent));
  return name.starts_with("%ctaid") ? plus(term, coordinateOf(cta, session_.shapes.cluster, axis))
                                    : term;
}

Value Environment::stolenTiles() {
  return valueOf(session_.inputs.stolenTiles());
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
  const bool isNarrow = load.isUniform && load.size < sizeof(std::uint32_t);
  if (const auto known = memory_.read(address, load.size)) {
    const auto input = isNarrow ? narrowInputs_.find(address) : narrowInputs_.end();
    return input != narrowInputs_.end() && input->second.bits == known->bits ? input->second
                                                                             : *known;
  }
  Value value = firstRead(address, load);
  value.bits &= llvm::maskTrailingOnes<std::uint64_t>(8 * load.size);
  memory_.write(address, load.size, value);
  if (isNarrow && !(value.taint & exec::dataTaint))
    narrowInputs_[address] = value;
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
      return readInputs(address, session_.inputs.argument(placement->variable, offset, load),
                        load.size);
    const bool isTable = space == Space::Const || variable.isArray;
    if (isTable && offset + load.size <= variable.initialBytes.size()) {
      Value value;
      for (unsigned byte = 0; byte < load.size; ++byte)
        value.bits |= std::uint64_t{variable.initialBytes[offset + byte]} << 8 * byte;
      return value;
    }
  }
  const bool mayVary =
      kernel.facts.originOf(addressOf(kernel.function, kernel.at(load.site))) & FromThreadId;
  // Sizes and offsets have at least 32 bits.
  if (!load.isUniform || (mayVary && load.size < 4))
    return session_.inputs.loadsPointer(load)
               ? Value{static_cast<std::uint64_t>(pointerFor(address))}
               : data(address, load.size, address);
  Value value = readInputs(address, session_.inputs.loaded(address, load), load.size);
  // Another warp may read another element here, and would get another value.
  if (mayVary)
    value.taint |= exec::dataTaint;
  return value;
}

Value Environment::readInputs(std::uint64_t address, const InputTable::Parts& parts,
                              unsigned size) {
  const unsigned each = size / parts.size();
  Value whole;
  for (const auto [index, input] : llvm::enumerate(parts)) {
    const Value part = valueOf(input);
    const std::uint64_t bits = part.bits & llvm::maskTrailingOnes<std::uint64_t>(8 * each);
    whole = {whole.bits | bits << 8 * each * index, whole.taint | part.taint};
    const explore::NumberType type{explore::NumberType::Kind::Unsigned,
                                   static_cast<std::uint8_t>(8 * each)};
    if (part.taint)
      terms.write(address + each * index, each, session_.terms.input(input, type), bits);
  }
  return whole;
}

} // namespace warplint::ptx
