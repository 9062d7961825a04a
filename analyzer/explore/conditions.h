// Says when a hazard happens, if it needs a launch that a host may well exclude. A condition makes
// an error a warning.
#pragma once

#include "analyzer/explore/exploration.h"
#include "analyzer/explore/sighting.h"

namespace warplint::explore {

/// May make more runs.
void addConditions(Exploration& exploration, const Sighting& seen, exec::WitnessedHazard& found);

/// `assume` is the assumption that excludes the condition; empty if none can.
void addCondition(exec::WitnessedHazard& found, std::string condition, const std::string& assume);

} // namespace warplint::explore
