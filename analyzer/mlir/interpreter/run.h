// One execution of a program: schedules its agents, runs control flow, and feeds the sync machine.
#pragma once

#include "analyzer/mlir/interpreter/program.h"
#include "analyzer/sync/machine.h"

namespace warplint::ir {

/// Which wgmma operations an agent has issued, and which have surely finished.
struct WgmmaQueue {
  /// The site and trips of each, in order. A result carries its place here, counted from 1.
  std::vector<sync::Actor> issued;
  /// How many had been issued at each commit.
  std::vector<std::size_t> groups;
  std::size_t finished = 0;
};

struct Agent {
  unsigned index = 0;
  /// It has been started, and has not exited.
  bool isRunning = false;
  Pc pc = 0;
  /// Set once the instruction has had to wait.
  std::optional<sync::Blocked> blocked;
  /// The machine's count of changes to mbarriers, when it last had to.
  std::uint64_t blockedAt = 0;
  bool awaitsWorkers = false;
  std::vector<Scalar> registers;
  /// The current trip of each loop.
  std::vector<std::uint32_t> trips;
  WgmmaQueue wgmma;
};

enum class Ending : std::uint8_t {
  Finished,
  Hung,
  /// It met something that it cannot go past.
  Stopped,
  /// No host would pass these arguments.
  Rejected,
  TooLong,
};

/// What a run did at one instruction.
struct Visits {
  std::uint32_t count = 0;
  /// For a branch or comparison: how often it jumped or held, and how often it changed direction.
  std::uint32_t jumps = 0;
  std::uint32_t turns = 0;
  bool jumpedLast = false;
  /// For a branch or comparison: the inputs that might turn it, and left less right the last time.
  exec::Taint taint = 0;
  std::int64_t difference = 0;
  /// One bit for each agent of a CTA that came here.
  std::uint32_t agents = 0;
};

/// What the search learns from a run.
struct Trace {
  Ending ending = Ending::Finished;
  /// The inputs that steered a branch, a choice or an address.
  Origins steering;
  std::uint64_t steps = 0;
  std::vector<Visits> visits;
  /// The most trips of each loop.
  std::vector<std::uint32_t> trips;
  /// The first reason why the run may have missed something.
  std::optional<exec::Gap> gap;
};

struct RunLimits {
  std::uint64_t steps = 0;
  /// For each loop; empty for no limit. One with fixed bounds has none.
  std::vector<std::uint32_t> trips;
};

class Run {
public:
  Run(const Program& program, Semantics& semantics, exec::Inputs& inputs,
      const exec::Assignment& assignment, sync::Config config);

  void execute(const RunLimits& limits);

  const Program& program;
  Semantics& semantics;
  exec::Inputs& inputs;
  const exec::Assignment& assignment;
  /// As the kernel saw them: rounded to what it is promised of each.
  exec::Assignment valuesRead;
  const Agents layout;
  sync::Machine machine;
  Trace trace;
  /// Hazards from this one on may be due to an operation that was passed over.
  std::size_t firstDoubtfulHazard = ~std::size_t{0};
  std::map<std::uint32_t, exec::MbarrierUse> mbarrierUses;

  sync::Actor actorOf(const Agent& agent) const;
  /// A barrier among `count` neighbouring warps of the machine, from the actor's on, that have all
  /// come to it.
  void meet(const sync::Actor& first, unsigned count);
  void noteGap(sync::SiteId site, std::string code, std::string message);

private:
  /// The agents that a `ttg.warp_specialize` of this one starts.
  llvm::ArrayRef<Agent> workersOf(const Agent& agent) const;
  bool canRun(const Agent& agent) const;
  bool comesBefore(const Agent& a, const Agent& b) const;
  Agent* nextAgent();
  bool runAgent(Agent& agent);
  Flow step(Agent& agent);
  void move(Agent& agent, const Instruction& instruction);
  Flow branch(Agent& agent, const Instruction& instruction);
  Flow jump(Agent& agent, Pc target);
  void fork(Agent& agent, const Instruction& instruction);
  Flow join(Agent& agent);
  Flow stepLoop(Agent& agent, const Instruction& instruction);
  void retire(Agent& agent);
  void end();

  std::vector<Agent> agents_;
  const RunLimits* limits_ = nullptr;
  llvm::SmallVector<Scalar, 0> copies_;
};

} // namespace warplint::ir
