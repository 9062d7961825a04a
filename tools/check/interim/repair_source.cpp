// Offers no source repair. Built only while the rewriter has none.
#include "warplint/lint.h"
#include "warplint/repair.h"

warplint::SourceRepair warplint::repairSource(const SourceText& ptx, const CudaUnit&,
                                              const Options& options, const FindingFilter&) {
  return {lint(ptx, options), {}};
}
