// Why a kernel is partial or skipped, in every language.
#pragma once

#include "warplint/source.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace warplint::exec {

/// docs/limits.md says what settles each.
enum class GapCode : std::uint8_t {
  Assumptions,
  Budget,
  Deadlock,
  ForeignDialect,
  Limit,
  NoFit,
  NotLowered,
  NotReached,
  OtherVendor,
  Recursion,
  TooLarge,
  UnknownAddress,
  UnknownCall,
  UnknownCluster,
  UnknownInstruction,
  UnknownLayout,
  UnknownMbarrier,
  UnknownOperation,
  UnknownValue,
  /// `NotReached` as reports on Triton IR spell it.
  Unreached,
};

/// The code in reports. Users' scripts match it, so it never changes.
std::string_view nameOf(GapCode code);

struct Gap {
  GapCode code = GapCode::Budget;
  std::string message;
  ByteRange range;
};

} // namespace warplint::exec
