#include "analyzer/ptx/check/shapes.h"

#include "analyzer/ptx/lower/slice.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

std::vector<Dim3> shapesOf(unsigned threads, bool usesY, bool usesZ) {
  std::vector<Dim3> shapes;
  const unsigned depth = usesZ ? 4 : 1;
  const unsigned square = 1U << std::bit_width(threads / depth) / 2;
  for (const unsigned width : {usesZ ? 8 : square, 32U, 16U, 64U, 128U, 8U, 4U}) {
    const Dim3 shape{width, threads / depth / width, depth};
    if (shape.count() == threads && (shape.y > 1 || !usesY) && !llvm::is_contained(shapes, shape))
      shapes.push_back(shape);
  }
  shapes.push_back({threads});
  return shapes;
}

/// Whether the special register matters to synchronisation, and not just to data or a message.
bool isSteeredBy(const Kernel& kernel, std::string_view special) {
  const Slice slice(kernel, Purpose::Check, Tracking::Constants);
  const auto isThis = [&](const Operand& operand) {
    return operand.kind == Operand::Kind::Special && kernel.module.specials[operand.id] == special;
  };
  for (InstructionId id = 0; id < kernel.function.instructions.size(); ++id)
    if (slice.dutiesOf(id) && llvm::any_of(kernel.operandsAt(id), isThis))
      return true;
  return false;
}

std::vector<Dim3> likelyBlocks(const Kernel& kernel, bool usesY, bool usesZ) {
  if (kernel.uses(Op::Wgmma) || kernel.uses(Op::Tcgen05Mma))
    return {{128}, {256}, {384}, {192}, {512}, {160}, {288}, {640}};
  if (usesZ)
    return {{8, 8, 4}, {8, 8, 8}, {32, 4, 2}, {32, 2, 2}, {4, 4, 4}, {256}, {128}};
  if (usesY)
    return {{16, 16}, {32, 8}, {32, 32}, {32, 4}, {8, 8}, {32, 16}, {64, 4}, {16, 8}, {256}, {128}};
  return {{256}, {128}, {64}, {512}, {1024}, {192}, {384}, {160}, {96}, {32}};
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

} // namespace

ShapeChoices threadChoices(const Kernel& kernel, const Launch& launch) {
  const Function& function = kernel.function;
  if (const auto stated = function.requiredThreads ? function.requiredThreads : launch.threads)
    return {{*stated}, true};
  const bool usesY = kernel.readsSpecial("%tid.y") && isSteeredBy(kernel, "%tid.y");
  const bool usesZ = kernel.readsSpecial("%tid.z") && isSteeredBy(kernel, "%tid.z");
  if (!function.maxThreads)
    return {likelyBlocks(kernel, usesY, usesZ), false};
  // `__launch_bounds__` states only the total. Code that asks the block's width works out its own
  // linear index, and is right for any shape.
  const Dim3 bound = *function.maxThreads;
  const bool linearises = kernel.readsSpecial("%ntid.x") && kernel.readsSpecial("%ntid.y") && usesZ;
  if (bound.count() != bound.x || bound.x > mostThreads || !usesY || linearises)
    return {{bound}, true};
  return {shapesOf(bound.x, usesY, usesZ), false};
}

ShapeChoices clusterChoices(const Kernel& kernel, const Launch& launch) {
  const auto& required = kernel.function.requiredCluster;
  if (const auto stated = required ? required : launch.cluster)
    return {{*stated}, true};
  if (sharesData(kernel))
    return {{{2}, {1, 2}, {2, 2}, {4}, {1}, {1, 4}, {8}, {4, 2}, {2, 4}, {4, 4}, {1, 1, 2}}, false};
  if (kernel.uses(Op::Mapa))
    return {{{1}, {2}, {1, 2}, {4}, {2, 2}, {8}}, false};
  return {{{1}}, true};
}

std::string toText(const Dim3& shape) {
  return std::to_string(shape.x) + "x" + std::to_string(shape.y) + "x" + std::to_string(shape.z);
}

} // namespace warplint::ptx
