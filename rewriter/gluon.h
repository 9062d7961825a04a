// A patch to a Gluon kernel's IR is lost at the next compile, so a finding also says which call to
// add to the Python source. These suggestions are not checked.
#pragma once

#include "driver/diagnose.h"

namespace warplint::rewriter {

/// Adds a note to each finding of `report` that comes from a Python line and that a call can mend.
/// `report` has the findings of `diagnosis`.
void suggestGluonCalls(const driver::Diagnosis& diagnosis, Report& report);

} // namespace warplint::rewriter
