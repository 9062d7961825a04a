// Tensor maps in global memory. Each edit needs a release, and then an acquire in every CTA that
// copies through the map; and it must follow the end of the copies through the old one.
#pragma once

#include "analyzer/sync/completions.h"
#include "analyzer/sync/hazard_log.h"

#include <map>

namespace warplint::sync {

constexpr unsigned tensorMapSize = 128;

/// Maps are named by their address. Those in parameter or constant space need none of this.
class TensorMaps {
public:
  TensorMaps(const Config& config, Meter& meter, Threads& threads, Completions& completions,
             HazardLog& log)
      : config_(config), meter_(meter), threads_(threads), completions_(completions), log_(log) {}

  void edit(const Actor& actor, std::uint64_t map);
  /// Releases every edit that the actor has made or knows of.
  void release(const Actor& actor);
  void acquire(const Actor& actor, std::uint64_t map);
  /// A copy through the map, which holds it until `completion`.
  void use(const Actor& actor, std::uint64_t map, CompletionId completion);

private:
  struct Event {
    Actor actor;
    Time time = 0;
    CompletionId completion = noCompletion;
  };
  struct Map {
    std::optional<Event> edit;
    /// Of the last edit.
    std::optional<Event> release;
    /// Those that followed the release, if there is an edit.
    std::vector<Event> acquires;
    std::vector<Event> copies;
  };

  Event now(const Actor& actor) const { return {actor, threads_.now(actor.warp)}; }
  Map& stateOf(std::uint64_t map);
  Viewpoint viewpointOf(const Actor& actor) const;
  bool precedes(const Event& event, const Actor& actor) const;

  const Config& config_;
  Meter& meter_;
  Threads& threads_;
  Completions& completions_;
  HazardLog& log_;
  std::map<std::uint64_t, Map> maps_;
};

} // namespace warplint::sync
