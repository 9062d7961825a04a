// The numbered barriers of each CTA, and the cluster barrier.
//
// Arriving never blocks: it gives a ticket. A thread that must wait asks `pass` until it succeeds.
#pragma once

#include "analyzer/sync/hazard_log.h"
#include "analyzer/sync/threads.h"

#include <llvm/ADT/DenseMap.h>

#include <map>
#include <memory>

namespace warplint::sync {

constexpr unsigned barriersPerCta = 16;

struct BarrierArrival {
  enum class Kind : std::uint8_t { Sync, Arrive, Reduce };

  Kind kind = Kind::Sync;
  unsigned id = 0;
  /// The threads that take part; unset, all of the CTA that have not exited.
  std::optional<unsigned> threads;
  /// All live lanes of the warp must arrive at the same instruction.
  bool aligned = true;
  /// The program chose the id, so any of its warps could join the round.
  bool byNumber = false;
  /// For `Reduce`: the lanes whose predicate is true.
  LaneMask votes = 0;
};

/// One use of a barrier, from its first arrival to its release.
struct BarrierRound {
  std::uint32_t id = 0;
  bool released = false;
  Clock clock;
  /// For a reduction: the threads that have arrived, and those that voted true.
  unsigned voters = 0;
  unsigned votes = 0;
  /// The barrier's number; unset for the cluster barrier.
  std::optional<unsigned> barrier;
  /// The first arrival, which the others must agree with.
  Actor opener;
  BarrierArrival opening;
  /// The first arrival that waits for the round to end.
  std::optional<Actor> waiter;
  /// For each warp of the CTA or cluster: the lanes that have arrived, where and when.
  llvm::SmallVector<LaneMask, 16> lanes;
  llvm::SmallVector<SiteId, 16> sites;
  llvm::SmallVector<Time, 16> times;
  /// The hardware counts arrivals, not warps. These came from warps that then arrived again.
  unsigned repeats = 0;
  /// Of the cluster barrier: the round of those who arrived again before this one ended.
  std::shared_ptr<BarrierRound> next;
};
using BarrierTicket = std::shared_ptr<BarrierRound>;

class Barriers {
public:
  Barriers(const Config& config, Threads& threads, HazardLog& log);

  BarrierTicket arrive(const Actor& actor, const BarrierArrival& arrival);
  void arriveAtCluster(const Actor& actor, Semantics semantics);
  /// The round of the cluster barrier that the actor has arrived at and not yet passed. If there is
  /// none, one that never ends.
  BarrierTicket clusterTicket(const Actor& actor);
  /// If the round is over: acquires it and returns true.
  bool pass(const Actor& actor, const BarrierTicket& ticket);

  /// A barrier of the whole CTA ends only once each warp has arrived or exited, so a warp's exit
  /// stands for its arrival at all the later ones. Call this while its lanes are live.
  void prepareExit(const Actor& actor);
  /// Releases the barriers that waited only for threads that have now exited.
  void noteExit(WarpId warp);
  /// For when nothing else can run: releases one barrier whose count only exited threads could
  /// fill, with a warning. False if there is none.
  bool releaseAbandoned();
  /// For a run that has raced: reports warps of one role that met at different instructions, which
  /// is legal, but then the likely cause.
  void reportMismatches();
  StuckWait describe(const Actor& waiter, const BarrierTicket& ticket) const;
  /// For a round that hangs: the count that its arrivals would fill, if it has a count.
  std::optional<std::uint64_t> fittingCount(const BarrierTicket& ticket) const;

private:
  BarrierTicket open(const Actor& actor, const BarrierArrival& arrival, unsigned warps);
  void judgeUse(const Actor& actor, const BarrierArrival& arrival, const BarrierRound& round);
  void judgeOvertaking(const Actor& actor, const BarrierRound& previous);
  void judgeClusterArrival(const Actor& actor, const BarrierRound& previous);
  /// The slot of a warp whose arrival in `round` the actor cannot tell to have happened.
  std::optional<unsigned> unknownArrival(const Actor& actor, const BarrierRound& round) const;
  WarpId firstWarpOf(const BarrierRound& round) const;
  void noteMismatch(const Actor& actor, const BarrierRound& round);
  struct Attendance {
    unsigned arrived = 0;
    unsigned live = 0;
  };
  /// In warps. One has arrived when all its live lanes have.
  Attendance attendance(const BarrierRound& round) const;
  void releaseIfFull(BarrierTicket& current);
  void release(BarrierTicket& current);

  const Config& config_;
  Threads& threads_;
  HazardLog& log_;
  /// The open round of each barrier, CTA by CTA.
  std::vector<BarrierTicket> open_;
  /// The round before it.
  std::vector<BarrierTicket> ended_;
  BarrierTicket openCluster_;
  /// By CTA: all that the warps which have exited did and knew.
  std::map<unsigned, Clock> exited_;
  struct ClusterArrival {
    BarrierTicket ticket;
    /// The lanes that have yet to wait for it.
    LaneMask lanes = 0;
    /// The lanes that arrived twice with no wait between, and so may wait twice.
    LaneMask repeaters = 0;
  };
  /// The last of each warp.
  std::vector<ClusterArrival> clusterArrivals_;
  std::uint32_t rounds_ = 0;
  /// Of the aligned barriers of the whole CTA: the first meeting of each two instructions, and the
  /// warps of a CTA that have run each. The key is wider than a site: DenseMap reserves `noSite`.
  std::vector<std::pair<Party, Party>> mismatches_;
  llvm::DenseMap<std::uint64_t, std::uint32_t> runners_;
};

} // namespace warplint::sync
