// Checks all inputs of a plan, and joins what they gave.
#pragma once

#include "tools/check/session.h"

namespace warplint::tools {

/// The result does not depend on `jobs`. Its report has all inputs, and notes on unused comments;
/// the baseline has not been applied to it.
InputResult runPlan(const Plan& plan, Session& session, unsigned jobs);

} // namespace warplint::tools
