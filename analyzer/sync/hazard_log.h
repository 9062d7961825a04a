// Collects the hazards of one run, each cause once.
#pragma once

#include "analyzer/sync/config.h"
#include "analyzer/sync/hazard.h"

#include <llvm/ADT/DenseSet.h>

namespace warplint::sync {

class HazardLog {
public:
  explicit HazardLog(const Config& config) : config_(config) {}

  /// Whether such a hazard would be news, and if so notes that it is about to be added. A pair of
  /// sites is news when either has not been named under this pattern, which keeps an unrolled
  /// loop from giving a hazard for each of its n * n pairs.
  bool claim(Fault fault, Pattern pattern, SiteId at, SiteId other = noSite, bool guessed = false);
  /// The result is valid until the next call.
  Hazard& add(Fault fault, Pattern pattern, const Party& at);
  /// `claim`, then `add`. Null if the hazard is no news.
  Hazard* report(Fault fault, Pattern pattern, const Party& at,
                 const std::optional<Party>& other = std::nullopt);

  Party party(const Actor& actor, Action action, Unit unit = Unit::Thread) const;

  const std::vector<Hazard>& hazards() const { return hazards_; }

private:
  const Config& config_;
  llvm::DenseSet<std::uint64_t> named_;
  std::vector<Hazard> hazards_;
};

} // namespace warplint::sync
