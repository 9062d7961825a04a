// What a front end gives the explorer: a kernel that can be run at any launch.
#pragma once

#include "analyzer/exec/analysis.h"
#include "analyzer/explore/trace.h"

namespace warplint::explore {

struct Shapes {
  Dim3 threads;
  Dim3 cluster;

  bool operator==(const Shapes&) const = default;
};

/// The shapes that a launch may have, the likeliest first.
struct ShapeChoices {
  std::vector<Dim3> blocks{{}};
  std::vector<Dim3> clusters{{}};
  /// The first blocks have as many threads as the kernel allows.
  bool isBounded = false;
  /// The code asks for the block's size, so some of it may be meant for other sizes.
  bool adaptsToBlock = false;
  /// The code works out each thread's rank from all three axes, as libcu++ does for any block. That
  /// it reads them then says nothing of the shape.
  bool linearises = false;
  /// The bytes of the arrays whose size the kernel states.
  std::uint64_t arrayBytes = 0;
};

enum class Mode : std::uint8_t {
  /// Only shows where the warps go, and is several times cheaper.
  Trial,
  Check,
};

/// The way that each of some steered branches is made to go when a warp first comes to it.
using ForcedWays = std::map<PointId, bool>;

/// A run is not cut short at its limit on trips while it has cost next to nothing.
constexpr std::uint64_t stepsOfShortRun = 50'000;

struct Request {
  Shapes shapes;
  Assignment assignment;
  Mode mode = Mode::Check;
  /// A loop that inputs steer is cut short at this many trips.
  std::uint32_t tripLimit = 0;
  /// And any loop at this many steps, if it is not 0. That is no part of the launch.
  std::uint64_t stepLimit = 0;
  ForcedWays forced;
  /// A wait that does not block fails the first time, as it always may.
  bool peeksFail = false;
};

enum class Outcome : std::uint8_t {
  Finished,
  Hung,
  /// It waits for something outside the cluster.
  WaitsOutside,
  /// It could not go on after a misfit.
  Abandoned,
  /// A loop met the limit on trips.
  CutShort,
  OutOfBudget,
};

/// What a run did at one point.
struct Visits {
  /// By warps.
  std::uint32_t count = 0;
  /// For an event: it was carried out. An access that misses every array is not.
  bool isReached = false;
  /// For a branch: whether any lane went each way.
  std::array<bool, 2> went{};
  /// The warps of a CTA that came here, and the lanes of any of them.
  std::uint32_t warps = 0;
  sync::LaneMask lanes = 0;
  /// Of a branch's condition, through data or control; of an event's addresses and counts.
  Taint taint = 0;

  unsigned threads() const { return std::popcount(warps) * std::popcount(lanes); }
};

/// A sign that a launch does not suit the kernel. None depends on the order of accesses.
struct Misfit {
  enum class Kind : std::uint8_t {
    /// It reads bytes that the whole run never writes.
    Unwritten,
    /// One thread overwrites what another stored elsewhere in the code, and nothing has read it.
    Overwritten,
    /// Threads with indices of their own store to one address, and nothing reads in between.
    SharedAddress,
    OutOfBounds,
    /// It names a CTA that the cluster lacks.
    MissingCta,
    /// An assertion fails, or the kernel divides by zero.
    Assertion,
  };

  Kind kind = Kind::OutOfBounds;
  sync::SiteId site = sync::noSite;
  /// Of the address or the condition.
  Taint taint = 0;
  /// The finding, if the kernel is to blame.
  std::optional<sync::Hazard> hazard;
  /// A later trip was inside again, so the index is a ring's and no bound on it would help.
  bool isInRing = false;
};

/// The lowest and highest bytes that an access touched.
using Span = std::pair<sync::Address, sync::Address>;

struct Run {
  explicit Run(const Program& program)
      : visits(program.points().size()), trips(program.loops().size()),
        ringIsShort(program.loops().size()), trace(program) {}

  Outcome outcome = Outcome::Finished;
  /// Where it stopped, if it did not finish.
  sync::SiteId lastSite = sync::noSite;
  std::uint64_t steps = 0;
  std::vector<Visits> visits;
  /// The most trips of any one entry into each loop.
  std::vector<std::uint32_t> trips;
  /// For each loop: one of its waits has yet to see each of its mbarriers at both parities.
  std::vector<bool> ringIsShort;
  Trace trace;
  /// Of the operands of barriers and other signals.
  Taint signalTaint = 0;

  // A trial leaves the rest empty, but for misfits that it happens to see.
  std::vector<sync::Hazard> hazards;
  std::vector<Misfit> misfits;
  /// How many distinct bytes it wrote; and of those, in the arrays of stated size.
  std::uint64_t writtenBytes = 0;
  std::uint64_t filledBytes = 0;
  llvm::DenseMap<sync::SiteId, Span> spans;
  /// The first thing that it could not judge.
  std::optional<exec::Gap> gap;
};

class Target {
public:
  Target() = default;
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  virtual ~Target() = default;

  virtual const Program& program() const = 0;
  virtual ShapeChoices shapeChoices() const = 0;
  /// The same request gives the same run.
  virtual Run run(const Request& request) = 0;
  virtual ByteRange rangeOf(sync::SiteId site) const = 0;
  /// The input that an assumption calls `name`, if the kernel has one.
  virtual std::optional<InputId> inputNamed(std::string_view name) = 0;
  /// The reason for code that no run reached. Each language has a released spelling.
  virtual exec::GapCode unreachedCode() const = 0;

  /// Runs add to both.
  exec::Inputs inputs;
  Terms terms;
};

} // namespace warplint::explore
