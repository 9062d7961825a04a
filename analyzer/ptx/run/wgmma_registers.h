// The rules on the registers of wgmma: a fence before it takes them, and a wait before they are
// touched again.
#pragma once

#include "analyzer/ptx/lower/code.h"
#include "analyzer/sync/hazard_log.h"

namespace warplint::ptx {

class WgmmaRegisters {
public:
  WgmmaRegisters(const Kernel& kernel, sync::HazardLog& log);

  void touch(const sync::Actor& actor, std::span<const Touch> touches);
  void fence();
  /// The wgmma at the actor's site.
  void issue(const sync::Actor& actor);
  void commit();
  void wait(unsigned keep);

private:
  struct State {
    /// The group of the last wgmma that took it, counted from 1.
    std::uint32_t group = 0;
    InstructionId taker = 0;
    /// That wgmma only reads it.
    bool isOperand = false;
    /// The number of fences, plus 1, when something else last touched it; 0 if the wgmma was last.
    std::uint32_t touchedAfter = 0;
    InstructionId toucher = 0;
  };

  void reportInFlight(const sync::Actor& actor, const Touch& touch, const State& state);
  void reportUnfenced(const sync::Actor& actor, const State* touched);

  const Kernel& kernel_;
  sync::HazardLog& log_;
  std::vector<State> states_;
  std::uint32_t fences_ = 0;
  bool fencedSinceCommit_ = false;
  std::uint32_t committed_ = 0;
  std::uint32_t finished_ = 0;
  /// A wait that is missing is reported at the first touch only.
  bool reportedSinceWait_ = false;
};

} // namespace warplint::ptx
