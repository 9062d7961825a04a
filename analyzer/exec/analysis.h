// What a front end hands to the rules: for each kernel, its verdict and plain records of its
// faults.
#pragma once

#include "analyzer/exec/gap.h"
#include "analyzer/exec/structure.h"
#include "analyzer/sync/hazard.h"
#include "warplint/options.h"
#include "warplint/report.h"

#include <map>
#include <stdexcept>

namespace warplint::exec {

/// Thrown by a reader for input that it cannot accept.
class ReadError : public std::runtime_error {
public:
  ReadError(std::size_t offset, const std::string& cause) : runtime_error(cause), offset_(offset) {}
  std::size_t offset() const { return offset_; }

private:
  std::size_t offset_;
};

/// A variable in shared memory, to name the bytes of a hazard.
struct Buffer {
  std::string name;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
  /// What the source declares in it, if that is known.
  std::vector<SharedElements> elements;
};

/// An mbarrier, and the instructions that used it in any checked run.
struct MbarrierUse {
  /// Within its CTA.
  std::uint32_t offset = 0;
  sync::SiteId init = sync::noSite;
  /// Arrivals, commits, and copies that complete on it. Sorted, as are the waits.
  std::vector<sync::SiteId> signals;
  std::vector<sync::SiteId> waits;
};

/// A hazard, and the arguments of the run that showed it.
struct WitnessedHazard {
  sync::Hazard hazard;
  std::vector<Argument> arguments;
  /// The `--assume` that excludes the launches in which it shows, if it needs odd ones.
  std::string assume;
};

/// Something that a verdict takes for granted.
struct Assumption {
  std::string kind;
  std::string message;
  std::optional<ByteRange> range;
};

/// A cycle in the call graph: `calls[i]` is in `functions[i]` and calls the next, wrapping round.
struct CallCycle {
  std::vector<std::string> functions;
  std::vector<Site> calls;
};

/// A fence or release whose narrower form orders all that the kernel needs.
struct WideFence {
  Site site;
  /// What to write in place of `site.operation`.
  std::string narrow;
};

/// The passes on each side of a dump. Either is empty where the log does not tell.
struct DumpPlace {
  std::string afterPass;
  std::string beforePass;
};

struct KernelAnalysis {
  std::string symbol;
  /// The kernel's name in the input.
  ByteRange range;
  KernelStatus status = KernelStatus::Checked;
  std::optional<Gap> gap;
  /// For Triton IR: see `Kernel::stage`.
  std::optional<std::string> stage;
  /// For a kernel in a log of dumps.
  std::optional<DumpPlace> dump;

  /// Holds every site that a hazard names.
  std::map<sync::SiteId, Site> sites;
  std::vector<Buffer> buffers;
  /// What to call each warp of a CTA, such as "partition 2"; empty where warps are real threads.
  std::vector<std::string> warpNames;
  /// One for each fault, pattern and pair of sites. Strict ones only if they were asked for.
  std::vector<WitnessedHazard> hazards;
  std::vector<CallCycle> callCycles;
  std::vector<ScheduleFault> scheduleFaults;
  std::vector<TmemAdvice> tmemAdvice;
  std::vector<WideFence> wideFences;
  /// For repairs, and so only if there is a hazard. Sorted by offset; `sites` holds their sites.
  std::vector<MbarrierUse> mbarriers;

  /// The shapes that were run; the defaults if nothing was.
  Dim3 threads;
  Dim3 cluster;
  /// For `--verbose`: see `Exploration`.
  std::string launch;
  std::vector<std::vector<Argument>> runs;
  std::vector<ByteRange> unreached;
  std::vector<SetAsideRun> setAside;
  std::size_t events = 0;
  std::size_t eventsRun = 0;
  std::vector<Assumption> assumptions;
};

} // namespace warplint::exec
