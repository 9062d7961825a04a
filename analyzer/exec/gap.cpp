#include "analyzer/exec/gap.h"

#include <llvm/Support/ErrorHandling.h>

namespace warplint::exec {

std::string_view nameOf(GapCode code) {
  switch (code) {
  case GapCode::Assumptions: return "assumptions";
  case GapCode::Budget: return "budget";
  case GapCode::Deadlock: return "deadlock";
  case GapCode::ForeignDialect: return "foreign-dialect";
  case GapCode::Limit: return "limit";
  case GapCode::NoFit: return "no-fit";
  case GapCode::NotLowered: return "not-lowered";
  case GapCode::NotReached: return "not-reached";
  case GapCode::OtherVendor: return "other-vendor";
  case GapCode::Recursion: return "recursion";
  case GapCode::TooLarge: return "too-large";
  case GapCode::UnknownAddress: return "unknown-address";
  case GapCode::UnknownCall: return "unknown-call";
  case GapCode::UnknownCluster: return "unknown-cluster";
  case GapCode::UnknownInstruction: return "unknown-instruction";
  case GapCode::UnknownLayout: return "unknown-layout";
  case GapCode::UnknownMbarrier: return "unknown-mbarrier";
  case GapCode::UnknownOperation: return "unknown-operation";
  case GapCode::UnknownValue: return "unknown-value";
  case GapCode::Unreached: return "unreached";
  }
  llvm_unreachable("not a GapCode");
}

} // namespace warplint::exec
