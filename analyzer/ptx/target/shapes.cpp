#include "analyzer/ptx/target/shapes.h"

#include "analyzer/ptx/lower/slice.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include <set>

namespace warplint::ptx {
namespace {

/// Each costs a run wherever the likeliest shape does not suit a kernel perfectly.
constexpr std::size_t mostBlocks = 28;

/// What the code that synchronises says of its block.
class Hints {
public:
  explicit Hints(const Kernel& kernel) : kernel_(kernel) {
    const Slice slice(kernel, Purpose::Check, Tracking::Constants);
    for (InstructionId id = 0; id < kernel.function.instructions.size(); ++id) {
      addExtent(id);
      if (slice.dutiesOf(id))
        addInstruction(id);
    }
    for (const Placement& array : kernel.layout.placements(Space::Shared))
      for (const unsigned elementBytes : elementSizes_)
        if (const std::uint64_t size = kernel.module.variables[array.variable].size;
            size % elementBytes == 0) {
          addCount(static_cast<std::int64_t>(size / elementBytes));
          lengths_.insert(size / elementBytes);
        }
  }

  /// Whether the special register matters to synchronisation, and not just to data or a message.
  bool reads(std::string_view special) const { return specials_.contains(special); }
  /// Strides, bounds, masks and sizes, any of which may be an extent of the block or its size.
  const std::set<unsigned>& counts() const { return counts_; }
  /// How many elements each array may have.
  const std::set<std::uint64_t>& lengths() const { return lengths_; }
  /// Each `n` in `outer * n + threadIdx.x`, and in `for (i = threadIdx.x; ...; i += n)`; or the
  /// same of `threadIdx.y`.
  llvm::ArrayRef<unsigned> extentsOf(unsigned axis) const { return extents_[axis].getArrayRef(); }

private:
  /// The operands of the instruction that alone sets a register, if it is an `op`.
  std::span<const Operand> definitionOf(const Operand& operand, Op op) const {
    if (operand.kind != Operand::Kind::Register)
      return {};
    const auto definitions = kernel_.facts.definitionsOf(operand.id);
    return definitions.size() == 1 && kernel_.at(definitions[0]).op == op
               ? kernel_.operandsAt(definitions[0])
               : std::span<const Operand>();
  }

  void addExtentOf(const Operand& index, const Operand& extent, bool isShift = false) {
    const auto moved = definitionOf(index, Op::Mov);
    const Operand& source = moved.size() == 2 ? moved[1] : index;
    if (source.kind != Operand::Kind::Special || extent.kind != Operand::Kind::Immediate)
      return;
    const std::int64_t count = isShift ? std::int64_t{1} << (extent.value & 31) : extent.value;
    for (const auto [axis, name] : llvm::enumerate(std::array{"%tid.x", "%tid.y"}))
      if (kernel_.module.specials[source.id] == name && count > 1 && count <= mostThreads)
        extents_[axis].insert(count);
  }

  void addExtent(InstructionId id) {
    const Op op = kernel_.at(id).op;
    const std::span<const Operand> operands = kernel_.operandsAt(id);
    if (op == Op::Mad && operands.size() == 4)
      addExtentOf(operands[3], operands[2]);
    if ((op != Op::Add && op != Op::Or) || operands.size() != 3)
      return;
    for (const Op scales : {Op::Shl, Op::Mul})
      for (const unsigned side : {1, 2})
        if (const auto scaled = definitionOf(operands[side], scales); scaled.size() == 3)
          addExtentOf(operands[3 - side], scaled[2], scales == Op::Shl);
    if (operands[1].kind != Operand::Kind::Register || operands[1].id != operands[0].id)
      return;
    for (const InstructionId start : kernel_.facts.definitionsOf(operands[1].id))
      if (kernel_.at(start).op == Op::Mov && kernel_.operandsAt(start).size() == 2)
        addExtentOf(kernel_.operandsAt(start)[1], operands[2]);
  }
  void addCount(std::int64_t count) {
    if (count > 1 && count <= mostThreads)
      counts_.insert(count);
  }

  void addInstruction(InstructionId id) {
    const Instruction& instruction = kernel_.at(id);
    const std::span<const Operand> operands = kernel_.operandsAt(id);
    for (const Operand& operand : operands)
      if (operand.kind == Operand::Kind::Special)
        specials_.insert(kernel_.module.specials[operand.id]);
    if (instruction.op == Op::St && kernel_.isChecked(id))
      elementSizes_.insert(std::max(instruction.opcode->type.bytes(), 1U) *
                           instruction.opcode->count);
    if (operands.size() < 2 || operands.back().kind != Operand::Kind::Immediate)
      return;
    const std::int64_t constant = operands.back().value;
    if (instruction.op == Op::BarSync || instruction.op == Op::BarArrive ||
        instruction.op == Op::MbarrierInit)
      return addCount(constant);
    if (!(kernel_.facts.originOf(operands[1]) & FromThreadId))
      return;
    const bool isStride = instruction.op == Op::Add &&
                          kernel_.flow.blocks()[kernel_.flow.blockOf(id)].loop != noIndex;
    if (isStride || instruction.op == Op::Mul)
      addCount(constant);
    else if (instruction.op == Op::Setp || instruction.op == Op::And)
      addCount(constant + constant % 2);
  }

  const Kernel& kernel_;
  std::set<std::string_view> specials_;
  std::set<unsigned> elementSizes_;
  std::set<unsigned> counts_;
  std::set<std::uint64_t> lengths_;
  std::array<llvm::SmallSetVector<unsigned, 4>, 2> extents_;
};

std::vector<Dim3> usualBlocks(const Kernel& kernel, bool usesY, bool usesZ) {
  if (kernel.uses(Op::Wgmma) || kernel.uses(Op::Tcgen05Mma))
    return {{128}, {256}, {384}, {192}, {512}, {160}, {288}, {640}};
  if (usesZ)
    return {{8, 8, 4}, {8, 8, 8}, {32, 4, 2}, {32, 2, 2}, {4, 4, 4}, {32, 8},
            {16, 16},  {8, 4, 2}, {8, 2, 4},  {16, 4, 4}, {256},     {128}};
  // `threadIdx.x` is then the lane.
  if (usesY && kernel.uses(Op::Ldmatrix))
    return {{32, 4}, {32, 8}, {32, 2}, {32, 16}, {32}, {16, 16}, {64, 4}, {64, 2}, {128, 2}, {128}};
  if (usesY)
    return {{16, 16}, {32, 8}, {32, 32}, {32, 4}, {8, 8}, {32, 16}, {64, 4}, {16, 8},
            {32, 2},  {64, 2}, {128, 2}, {8, 4},  {256},  {128},    {32}};
  return {{256}, {128}, {64}, {512}, {1024}, {32}};
}

/// The ways to lay `threads` out along the axes that the kernel reads.
void addLayouts(std::vector<Dim3>& blocks, unsigned threads, const Hints& hints, bool usesY,
                bool usesZ) {
  std::vector<unsigned> widths{32, 1U << std::bit_width(threads) / 2, 16, 64, 128, 8, 4, 256};
  llvm::append_range(widths, llvm::reverse(hints.counts()));
  for (const unsigned depth : usesZ ? std::vector{1U, 2U, 4U, 8U} : std::vector{1U})
    for (const unsigned width : llvm::ArrayRef(widths).take_front(depth > 1 ? 3 : widths.size()))
      if (const Dim3 shape{width, threads / depth / width, depth};
          shape.count() == threads && width < threads && (usesY || shape.y == 1))
        blocks.push_back(shape);
  blocks.push_back({threads});
}

/// The blocks of two dimensions that the kernel's index arithmetic points to.
std::vector<Dim3> hintedBlocks(const Hints& hints) {
  constexpr std::size_t mostExtents = 3;
  const auto widths = hints.extentsOf(0).take_front(mostExtents);
  const auto heights = hints.extentsOf(1).take_front(mostExtents);
  std::vector<Dim3> blocks;
  for (const unsigned width : widths)
    for (const unsigned height : heights)
      blocks.push_back({width, height});
  for (const unsigned threads : {256, 128, 64}) {
    for (const unsigned width : widths.take_front())
      blocks.push_back({width, threads / width});
    for (const unsigned height : heights.take_front())
      blocks.push_back({threads / height, height});
  }
  llvm::erase_if(
      blocks, [](const Dim3& block) { return !block.count() || block.count() % sync::warpSize; });
  return blocks;
}

/// A square or a cube with a thread for each element of an array, as for a tile with its halo; or
/// a square as wide as a row of the index. Unlike the others, these need not be whole warps.
std::vector<Dim3> regularBlocks(const Hints& hints, bool usesZ) {
  constexpr unsigned widest = 32;
  std::vector<Dim3> blocks;
  for (unsigned side = widest; side > 2; --side)
    if (const Dim3 block{side, side, usesZ ? side : 1};
        hints.lengths().contains(block.count()) || llvm::is_contained(hints.extentsOf(0), side))
      blocks.push_back(block);
  return blocks;
}

void addBlocks(explore::ShapeChoices& choices, const Kernel& kernel) {
  const Hints hints(kernel);
  const bool usesY = hints.reads("%tid.y");
  const bool usesZ = hints.reads("%tid.z");
  choices.adaptsToBlock = hints.reads("%ntid.x") || hints.reads("%ntid.y");
  std::vector<Dim3> blocks;
  // `__launch_bounds__` states only the total, and only as a bound.
  const auto& bound = kernel.function.maxThreads;
  const std::uint64_t most = bound ? bound->count() : mostThreads;
  choices.isBounded = bound.has_value();
  choices.linearises = hints.reads("%ntid.x") && hints.reads("%ntid.y") && usesZ;
  if (bound && (most != bound->x || most > mostThreads || choices.linearises))
    blocks.push_back(*bound);
  if (bound && most == bound->x && most <= mostThreads)
    addLayouts(blocks, bound->x, hints, usesY, usesZ);
  const std::vector<Dim3> usual = usualBlocks(kernel, usesY, usesZ);
  if (choices.linearises)
    llvm::append_range(blocks, llvm::ArrayRef(usualBlocks(kernel, false, false)).take_front(3));
  // An extent of a tile looks just like one of the block, so the hints come second.
  blocks.push_back(usual.front());
  if (usesY && !usesZ)
    llvm::append_range(blocks, hintedBlocks(hints));
  llvm::append_range(blocks,
                     llvm::make_filter_range(usual, [](const Dim3& block) { return block.y > 1; }));
  if (usesY)
    llvm::append_range(blocks, regularBlocks(hints, usesZ));
  llvm::append_range(blocks, usual);
  for (const unsigned count : llvm::reverse(hints.counts())) {
    if (count % sync::warpSize == 0 && !usesY)
      blocks.push_back({count});
    for (const unsigned width : llvm::reverse(hints.counts()))
      if (usesY && count <= sync::warpSize && width * count % sync::warpSize == 0)
        blocks.push_back({width, count});
  }
  for (const unsigned count : {192, 384, 160, 96})
    blocks.push_back({count});
  choices.blocks.clear();
  for (const Dim3& block : blocks)
    if ((choices.blocks.empty() && bound) ||
        (block.count() <= std::min<std::uint64_t>(most, mostThreads) &&
         choices.blocks.size() < mostBlocks && !llvm::is_contained(choices.blocks, block)))
      choices.blocks.push_back(block);
}

bool hasQualifier(const Kernel& kernel, Qualifier qualifier) {
  return llvm::any_of(kernel.checked(), [&](InstructionId id) {
    return kernel.at(id).op != Op::TryCancel && kernel.at(id).opcode->has(qualifier);
  });
}

/// Whether the kernel moves data between CTAs, as against only signalling them.
bool sharesData(const Kernel& kernel) {
  const auto mayBeRemote = [&](InstructionId id) {
    const Instruction& instruction = kernel.at(id);
    const bool copiesBetween = instruction.op == Op::BulkCopy &&
                               isShared(instruction.opcode->space) &&
                               isShared(instruction.opcode->sourceSpace);
    return copiesBetween || instruction.op == Op::StAsync || instruction.op == Op::RedAsync ||
           (isPlainMemory(instruction.op) &&
            (kernel.facts.originOf(addressOf(kernel.function, instruction)) & FromMapa));
  };
  return hasQualifier(kernel, Qualifier::Multicast) ||
         hasQualifier(kernel, Qualifier::PairOfCtas) ||
         (kernel.uses(Op::Mapa) && llvm::any_of(kernel.checked(), mayBeRemote));
}

std::vector<Dim3> likelyClusters(const Kernel& kernel) {
  std::vector<Dim3> clusters{{2},    {1, 2}, {2, 2}, {4},  {1},     {1, 4},    {8}, {1, 8},
                             {4, 2}, {2, 4}, {4, 4}, {16}, {1, 16}, {1, 1, 2}, {3}, {1, 3}};
  if (sharesData(kernel))
    return clusters;
  if (!kernel.uses(Op::Mapa))
    return {{1}};
  // One that only signals is often written to serve any cluster, and launched with none.
  std::rotate(clusters.begin(), llvm::find(clusters, Dim3{1}),
              std::next(llvm::find(clusters, Dim3{1})));
  return clusters;
}

} // namespace

explore::ShapeChoices shapeChoices(const Kernel& kernel, const Launch& launch) {
  const Function& function = kernel.function;
  explore::ShapeChoices choices;
  if (const auto stated = function.requiredThreads ? function.requiredThreads : launch.threads)
    choices.blocks = {*stated};
  else
    addBlocks(choices, kernel);
  const auto cluster = function.requiredCluster ? function.requiredCluster : launch.cluster;
  choices.clusters = cluster ? std::vector{*cluster} : likelyClusters(kernel);
  for (const Placement& array : kernel.layout.placements(Space::Shared))
    choices.arrayBytes += kernel.module.variables[array.variable].size;
  return choices;
}

} // namespace warplint::ptx
