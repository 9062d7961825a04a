// A kernel's accesses to global memory, and the buffers that each may point into. Every pointer
// argument, global variable and loaded pointer starts a region of its own.
#pragma once

#include "analyzer/ptx/lower/kernel.h"
#include "analyzer/sync/hazard.h"

namespace warplint::ptx {

/// One bit for each region.
using RegionSet = std::uint64_t;
/// Of an address that leads back to no pointer.
constexpr RegionSet unknownRegion = RegionSet{1} << 63;

struct GlobalAccess {
  InstructionId site = 0;
  /// Which operand is the address.
  unsigned operand = 0;
  sync::Action action = sync::Action::Read;
  RegionSet regions = unknownRegion;
  /// Atomic, volatile, relaxed or stronger. So is a plain load that an atomic update of its region
  /// follows: it is the first guess of a `cas` loop, or a test that saves the update.
  bool isStrong = false;
  /// A strong read whose value is used.
  bool mayAcquire = false;
  /// It touches a region that holds flags, tickets or locks, whose values a run must keep.
  bool isOfFlag = false;
  /// It may conflict with another access, or order two that do.
  bool isObserved = false;
  /// For a store of nothing but one constant, as when a buffer is cleared.
  std::optional<std::int64_t> constant;

  bool writes() const { return action != sync::Action::Read; }
};

class Regions {
public:
  explicit Regions(const Kernel& kernel);

  /// In control order.
  const std::vector<GlobalAccess>& accesses() const { return accesses_; }
  /// The variable that the first of these regions comes from, and the offset of the pointer in it.
  std::optional<std::pair<std::uint32_t, std::int64_t>> originOf(RegionSet regions) const;

private:
  RegionSet regionOf(std::uint32_t variable, std::int64_t offset);
  RegionSet regionsOf(const Operand& operand);
  void addLoadedPointers(InstructionId id, std::vector<RegisterId>& work);
  RegionSet regionsOfResult(InstructionId id);
  void followPointers();
  void addAccess(InstructionId id);
  void findPeeks();
  void findUncachedPolls();
  void chooseObserved();

  const Kernel& kernel_;
  /// A pointer that is loaded from memory has `noIndex`, and its register.
  std::vector<std::pair<std::uint32_t, std::int64_t>> origins_;
  std::vector<RegionSet> ofRegister_;
  std::vector<GlobalAccess> accesses_;
};

bool isStrongAccess(const Instruction& access);

/// The parameter that `base` points into and the offset in it, if that is the same in every run.
std::optional<std::pair<std::uint32_t, std::int64_t>> parameterAt(const Kernel& kernel,
                                                                  Operand base);

} // namespace warplint::ptx
