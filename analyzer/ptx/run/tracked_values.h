// `ld`, `st`, `atom` and `red`: the values that they move, as far as the slice needs them.
#pragma once

#include "analyzer/ptx/run/addresses.h"

namespace warplint::ptx {

inline bool isAtomic(const Step& step) {
  return step.command.op == Op::Atom || step.command.op == Op::Red ||
         step.command.op == Op::RedAsync;
}

inline unsigned addressIndex(const Step& step) {
  return step.hasResult() ? 1 : 0;
}

inline std::uint32_t accessSize(const Step& step) {
  return std::max(step.opcode.type.bytes(), 1U) * step.opcode.count;
}

/// Loads, stores, updates or forgets, as the step's duties say. `addresses` are generic.
void trackValues(const Step& step, const LaneArray& addresses, LaneMask lanes);
/// A load in which all the lanes read the same generic address, which is not local.
void loadOnce(const Step& step, std::uint64_t address);
/// Tracks, or forgets, the value of a store whose data is argument 1.
void storeSharedValues(const Step& step, const AddressArray& addresses, LaneMask lanes);

/// The value that an atomic or a reduction leaves; `replacement` is for `cas`.
std::uint64_t combineAtomically(const Opcode& opcode, std::uint64_t old, std::uint64_t operand,
                                std::uint64_t replacement);

} // namespace warplint::ptx
