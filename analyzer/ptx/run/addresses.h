// Resolves address operands, and keeps accesses inside their arrays.
#pragma once

#include "analyzer/ptx/run/step.h"

namespace warplint::ptx {

using sync::mbarrierBytes;
using AddressArray = std::array<sync::Address, sync::warpSize>;

/// The shared addresses of an operand, for the lanes that point into an array.
struct SharedOperand {
  AddressArray addresses;
  LaneMask lanes = 0;
  Taint taint = 0;

  sync::Address first() const { return addresses[sync::firstLane(lanes)]; }
  bool dependsOnData() const { return taint & exec::dataTaint; }
};

/// The generic address of operand `index` in each lane, given the space that it is stated in.
LaneArray genericAddresses(const Step& step, unsigned index, Space space);

/// Operand `index` as `size` bytes of shared memory in each of `lanes`. A lane that points outside
/// is left out, and noted as an overrun.
SharedOperand sharedOperand(const Step& step, unsigned index, Space space, std::uint32_t size,
                            LaneMask lanes);

/// Whether the range lies in one array; if not, notes an overrun by `lane`.
bool isInBounds(const Step& step, sync::Range range, Taint taint, unsigned lane);
void noteOverrun(const Step& step, sync::Extent extent, Taint taint, unsigned lane,
                 std::string detail);

/// The offset at which the array that holds `address` ends.
std::uint32_t endOfArray(const Step& step, sync::Address address);

/// Calls `visit` with the rank of each CTA in a multicast mask.
void forEachCta(const Step& step, std::uint32_t mask, llvm::function_ref<void(unsigned)> visit);

/// Whether the mbarrier is initialised; if not, blocks the step's lanes until it is.
bool awaitInit(Step& step, sync::Address barrier);
/// Keeps, for the rewriter, which instructions use which mbarrier.
void noteUse(const Step& step, sync::Address barrier,
             std::vector<sync::SiteId> exec::MbarrierUse::* role);

} // namespace warplint::ptx
