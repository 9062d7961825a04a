// Repairs of order in global memory, where the hazard itself says which instruction lacks what.
#pragma once

#include "rewriter/ptx/additions.h"
#include "rewriter/ptx/placement.h"

namespace warplint::rewriter::ptx {

/// An addition, and the instructions that it belongs next to.
struct GlobalRepair {
  enum class Place : std::uint8_t { BeforeEach, AfterEach, BeforeAll };

  Addition addition;
  Place place = Place::BeforeEach;
  std::vector<const exec::Site*> sites;
};

/// Unset for a fault of another kind.
std::optional<GlobalRepair> globalRepairOf(const Conflict& conflict);

/// For a flag that a block raises too early: the access, and the write of that flag. A barrier
/// belongs between them.
std::optional<Conflict> conflictWithFlag(const Conflict& conflict);

/// For the occurrences of one finding, in any kernels. None for a fault of another kind.
std::vector<Fix> proposeGlobalOrder(const Placer& placer, std::span<const Conflict> conflicts);

} // namespace warplint::rewriter::ptx
