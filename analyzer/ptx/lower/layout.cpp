#include "analyzer/ptx/lower/layout.h"

#include "core/hardware.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <set>

namespace warplint::ptx {
namespace {

/// The hardware reserves the first kilobyte, which also aligns what follows for any swizzle.
constexpr std::uint64_t sharedStart = 1024;
constexpr std::uint64_t reservedStart = 64;
/// Gaps between shared variables let an overrun show. Matrix descriptors can address 256 KB, which
/// leaves this much for them.
constexpr std::uint64_t roomForGaps = 12 * 1024;
constexpr std::uint64_t firstGlobal = std::uint64_t{1} << 32;
constexpr std::uint64_t largestVariable = std::uint64_t{1} << 30;

} // namespace

Layout::Layout(const Module& module, const Function& kernel,
               std::optional<std::uint64_t> dynamicBytes)
    : capacity_(findTarget(module.target).sharedBytes),
      dynamicBytes_(std::min(dynamicBytes.value_or(capacity_), capacity_)) {
  std::set<std::uint32_t> used;
  for (const auto* operands : {&kernel.operands, &kernel.parameters})
    for (const Operand& operand : *operands)
      if (operand.kind == Operand::Kind::Variable)
        used.insert(operand.id);

  std::vector<std::uint32_t> shared;
  for (const std::uint32_t id : used) {
    const Variable& variable = module.variables[id];
    if (variable.space == Space::Shared) {
      if (variable.isReserved)
        place(Space::Shared, id, reservedStart, variable.size);
      else
        shared.push_back(id);
      continue;
    }
    const auto& earlier = placements(variable.space);
    const std::uint64_t start = variable.space == Space::Global ? firstGlobal : sharedStart;
    place(variable.space, id, llvm::alignTo(earlier.empty() ? start : earlier.back().end, 128),
          std::clamp<std::uint64_t>(variable.size, 1, largestVariable));
  }
  placeShared(module, shared);
}

void Layout::placeShared(const Module& module, const std::vector<std::uint32_t>& variables) {
  const std::uint64_t gap = std::clamp<std::uint64_t>(
      std::bit_floor(roomForGaps / std::max<std::size_t>(variables.size(), 1)), 16, sharedStart);
  std::uint64_t next = sharedStart;
  std::uint64_t total = 0;
  for (const std::uint32_t id : variables) {
    const Variable& variable = module.variables[id];
    if (variable.size == 0)
      continue;
    total = llvm::SaturatingAdd(total, variable.size);
    if (total > capacity_) {
      oversized_ = id;
      return;
    }
    next = llvm::alignTo(next, std::clamp<std::uint64_t>(variable.alignment, gap, sharedStart));
    place(Space::Shared, id, next, variable.size);
    next += variable.size + gap;
  }
  // All unsized arrays are the same dynamic memory.
  next = llvm::alignTo(next, sharedStart);
  dynamicBytes_ = std::min(dynamicBytes_, capacity_ - total);
  for (const std::uint32_t id : variables)
    if (module.variables[id].size == 0)
      place(Space::Shared, id, next, dynamicBytes_);
}

void Layout::place(Space space, std::uint32_t variable, std::uint64_t begin, std::uint64_t size) {
  addresses_[variable] = begin;
  auto& placed = placements_[static_cast<unsigned>(space)];
  if (placed.empty() || placed.back().begin != begin)
    placed.push_back({variable, begin, begin + size});
}

std::uint64_t Layout::addressOf(std::uint32_t variable) const {
  const auto found = addresses_.find(variable);
  return found == addresses_.end() ? 0 : found->second;
}

const Placement* Layout::find(Space space, std::uint64_t address) const {
  const auto& placed = placements(space);
  const auto found =
      llvm::partition_point(placed, [&](const Placement& entry) { return entry.end <= address; });
  return found != placed.end() && found->begin <= address ? &*found : nullptr;
}

} // namespace warplint::ptx
