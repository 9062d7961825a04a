// The patterns that several race rules have in common.
#pragma once

#include "rules/hazard_rule.h"

namespace warplint::rules {

/// The rule's own cases, then those in which some ordering exists but falls short of the ISA's.
std::vector<HazardCase> withWeakOrderCases(std::vector<HazardCase> own);

/// The same, and the cases of every race in shared memory.
std::vector<HazardCase> withSharedRaceCases(std::vector<HazardCase> own);

} // namespace warplint::rules
