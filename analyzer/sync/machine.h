// The sync machine. It knows warps, byte ranges, barriers, asynchronous operations and proxies, and
// nothing of PTX or MLIR. It judges happens-before, not the order that happened to run.
//
// A front end runs the warps and tells the parts below what each does. No call blocks: a wait that
// fails returns false, and the front end tries it again later. In order of use:
//   1. Run any warp that can run. Running the one that is earliest in the program first gives
//      races their natural names.
//   2. When none can, call `advance`, and go back to 1 if it returns true.
//   3. Then call `finish` if every thread has exited, or `reportDeadlock` if not.
// Give the run up as soon as `meter` is spent.
//
// An asynchronous operation is its accesses, all entered at issue under one completion:
//   cp.async, bulk store, wgmma   id = queues.issue(actor, unit); memory.access(...); later
//                                 queues.commit and queues.wait
//   tcgen05.ld and .st            the same; their wait is a commit and a wait for 0 groups
//   bulk load, st.async           id = newCopy(); memory.access(...); mbarriers.signalLater
//   tcgen05.mma and .cp           id = queues.issue(actor, Unit::TensorCore); memory.access(...)
//   tcgen05.commit                mbarriers.signalLater with queues.everythingIssued, one arrival
//                                 and `releases`
#pragma once

#include "analyzer/sync/barriers.h"
#include "analyzer/sync/flags.h"
#include "analyzer/sync/mbarriers.h"
#include "analyzer/sync/queues.h"
#include "analyzer/sync/register_pool.h"
#include "analyzer/sync/tensor_maps.h"

namespace warplint::sync {

/// Lanes that cannot go on, and what they wait for: a barrier, an mbarrier, or something that only
/// the front end knows.
struct Blocked {
  Actor actor;
  BarrierTicket ticket;
  std::optional<Address> mbarrier;
  std::string other;
};

class Machine {
public:
  explicit Machine(Config settings);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  /// The completion of an operation that belongs to no queue, and signals an mbarrier.
  CompletionId newCopy() { return config.checkOrder ? completions.create() : noCompletion; }
  void exit(const Actor& actor);

  /// Lets one piece of asynchronous work finish, the safest first. False if there is none.
  bool advance();
  void finish();
  void reportDeadlock(std::span<const Blocked> blocked);

  const Config config;
  HazardLog log{config};
  Meter meter;
  Threads threads{config, meter};
  Completions completions{meter};
  Queues queues{config, threads, completions};
  Lifetimes lifetimes{config, threads, completions, log};
  Memory memory{config, threads, completions, queues, lifetimes, log};
  Barriers barriers{config, threads, log};
  RegisterPool registerPool{config, threads, log};
  Mbarriers mbarriers{config, meter, threads, completions, memory, lifetimes, log};
  Flags flags{config, meter, threads};
  TensorMaps tensorMaps{config, meter, threads, completions, log};

private:
  StuckWait describe(const Blocked& blocked) const;
  Hazard hangAt(const Blocked& blocked) const;
};

} // namespace warplint::sync
