#include "analyzer/sync/register_pool.h"

#include "analyzer/sync/barriers.h"
#include "analyzer/sync/config.h"
#include "analyzer/sync/hazard.h"
#include "analyzer/sync/types.h"

#include <llvm/Support/MathExtras.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace warplint::sync {

BarrierTicket RegisterPool::resize(const Actor& actor, unsigned initial, unsigned count) {
  initial_ = initial;
  held_.resize(config_.warps(), initial);
  BarrierTicket ticket = std::make_shared<BarrierRound>();
  // Registers that are given up come first, since they may meet the requests that wait.
  waiting_.insert(count <= held_[actor.warp] ? waiting_.begin() : waiting_.end(),
                  {actor, count, ticket});
  grantWhatFits();
  return ticket;
}

// A CTA gets its registers in whole warpgroups.
std::int64_t RegisterPool::spare(unsigned cta, bool withExited) const {
  const unsigned warps = config_.warpsPerCta();
  auto left = static_cast<std::int64_t>(llvm::alignTo(warps, warpsPerWarpgroup)) * initial_;
  for (WarpId warp = cta * warps; warp < (cta + 1) * warps; ++warp)
    left -= withExited && !threads_.live(warp) ? 0 : held_[warp];
  return left;
}

void RegisterPool::grantWhatFits() {
  for (const Request& request : waiting_) {
    unsigned& held = held_[request.actor.warp];
    if (request.count > held &&
        request.count - held > spare(config_.ctaOf(request.actor.warp), false))
      continue;
    held = request.count;
    request.ticket->released = true;
  }
  std::erase_if(waiting_, [](const Request& request) { return request.ticket->released; });
}

bool RegisterPool::grantStarved() {
  if (waiting_.empty())
    return false;
  for (const Request& request : waiting_) {
    const unsigned cta = config_.ctaOf(request.actor.warp);
    const std::int64_t wanted = std::int64_t{request.count} - held_[request.actor.warp];
    const Party party = log_.party(request.actor, Action::Wait);
    if (Hazard* hazard = log_.report(Fault::Deadlock, Pattern::RegisterPool, party)) {
      hazard->detail = "every warp starts with " + std::to_string(initial_) +
                       " registers a thread, and too few are given up for it to have " +
                       std::to_string(request.count);
      if (wanted <= spare(cta, true))
        hazard->guesses.emplace_back("the registers of warps that exit do not return to the pool");
    }
    held_[request.actor.warp] = request.count;
    request.ticket->released = true;
  }
  waiting_.clear();
  return true;
}

} // namespace warplint::sync
