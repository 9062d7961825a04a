// The registers that `setmaxnreg` moves between the warps of a CTA.
#pragma once

#include "analyzer/sync/barriers.h"
#include "analyzer/sync/config.h"
#include "analyzer/sync/hazard_log.h"
#include "analyzer/sync/threads.h"

#include <cstdint>
#include <vector>

namespace warplint::sync {

class RegisterPool {
public:
  RegisterPool(const Config& config, const Threads& threads, HazardLog& log)
      : config_(config), threads_(threads), log_(log) {}

  /// The actor's warp wants `count` registers a thread, where every warp started with `initial`.
  /// It has them once the ticket is released.
  BarrierTicket resize(const Actor& actor, unsigned initial, unsigned count);
  /// For when nothing else can run: reports the requests that wait, and grants them so that the
  /// run can go on. False if there are none.
  bool grantStarved();

private:
  struct Request {
    Actor actor;
    unsigned count = 0;
    BarrierTicket ticket;
  };

  /// A thread's worth from each warp of the CTA, summed; optionally with what exited warps hold.
  std::int64_t spare(unsigned cta, bool withExited) const;
  void grantWhatFits();

  const Config& config_;
  const Threads& threads_;
  HazardLog& log_;
  unsigned initial_ = 0;
  /// By warp; empty until the first request.
  std::vector<unsigned> held_;
  std::vector<Request> waiting_;
};

} // namespace warplint::sync
