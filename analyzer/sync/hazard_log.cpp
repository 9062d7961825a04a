#include "analyzer/sync/hazard_log.h"

namespace warplint::sync {
namespace {

bool isOneWarp(const Party& left, const Party& right) {
  return left.cta == right.cta && left.warp == right.warp;
}

} // namespace

bool HazardLog::claim(Fault fault, Pattern pattern, SiteId at, SiteId other, bool guessed) {
  if (!config_.strict && levelOf(pattern) == Level::Strict)
    return false;
  const std::uint64_t kind = static_cast<std::uint64_t>(fault) << 48 |
                             static_cast<std::uint64_t>(pattern) << 40 |
                             static_cast<std::uint64_t>(guessed) << 33;
  const std::uint64_t asOther = std::uint64_t{1} << 32;
  const bool newAt = named_.insert(kind | at).second;
  const bool newOther = named_.insert(kind | asOther | other).second;
  return newAt || newOther;
}

Hazard& HazardLog::add(Fault fault, Pattern pattern, const Party& at) {
  return hazards_.emplace_back(Hazard{.fault = fault, .pattern = pattern, .at = at});
}

Hazard* HazardLog::report(Fault fault, Pattern pattern, const Party& at,
                          const std::optional<Party>& other) {
  if (!claim(fault, pattern, at.site, other ? other->site : noSite)) {
    if (pattern != Pattern::Unordered || !other || isOneWarp(at, *other))
      return nullptr;
    // A race between warps replaces the same one within a warp.
    for (Hazard& known : hazards_)
      if (known.fault == fault && known.pattern == pattern && known.at.site == at.site &&
          known.other && known.other->site == other->site && isOneWarp(known.at, *known.other))
        return &(known = {.fault = fault, .pattern = pattern, .at = at, .other = other});
    return nullptr;
  }
  Hazard& hazard = add(fault, pattern, at);
  hazard.other = other;
  return &hazard;
}

Party HazardLog::party(const Actor& actor, Action action, Unit unit) const {
  return {.site = actor.site,
          .action = action,
          .unit = unit,
          .cta = config_.ctaOf(actor.warp),
          .warp = actor.warp % config_.warpsPerCta(),
          .lane = firstLane(actor.lanes) % warpSize,
          .trips = actor.trips};
}

} // namespace warplint::sync
