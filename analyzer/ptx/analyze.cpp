#include "analyzer/ptx/analyze.h"

namespace warplint::ptx {

std::vector<exec::KernelAnalysis> analyze(const SourceText&, const Options&) {
  throw exec::ReadError(0, "this build has no PTX reader");
}

} // namespace warplint::ptx
