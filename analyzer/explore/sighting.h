// A hazard as one run has shown it, and what other runs say of it.
#pragma once

#include "analyzer/explore/runs.h"

namespace warplint::explore {

struct Sighting {
  const Sample* sample = nullptr;
  const sync::Hazard* hazard = nullptr;
};

/// How many sizes may be chosen in a witness where inputs are interlocked: the depth of a tile, and
/// the number of tiles.
constexpr std::size_t freeSizes = 2;

/// Whether no warp gets past the hazard.
bool endsRun(const sync::Hazard& hazard);
bool showsAlike(const Sample& sample, const sync::Hazard& hazard);

const Visits& visitsOf(const Program& program, const Sample& sample, sync::SiteId site);
bool runsSitesOf(const Program& program, const Sample& sample, const sync::Hazard& hazard);
Taint addressTaintOf(const Program& program, const Sighting& seen);
bool isIndexedByData(const Program& program, const Sighting& seen);
bool showsWithOrderlyData(Runs& runs, const Sighting& seen);

/// The run's arguments, for a message.
std::string launchOf(const Runs& runs, const Sample& sample);

} // namespace warplint::explore
