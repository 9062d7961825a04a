// One execution of a program: schedules its agents, runs control flow, and feeds the sync machine.
#pragma once

#include "analyzer/explore/target.h"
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
  /// The branches that it has been made to take.
  llvm::SmallVector<Pc, 2> forced;
};

class Run {
public:
  /// The target's points are the program's instructions.
  Run(const Program& program, Semantics& semantics, explore::Target& target,
      const explore::Request& request, sync::Config config);

  void execute();

  const Program& program;
  Semantics& semantics;
  exec::Inputs& inputs;
  explore::Terms& terms;
  const explore::Request& request;
  const Agents layout;
  sync::Machine machine;
  explore::Run result;
  /// A value from an operation that was passed over has steered the run.
  bool isSteeredByData = false;
  /// Hazards from this one on may be due to an operation that was passed over.
  std::size_t firstDoubtfulHazard = ~std::size_t{0};
  std::map<std::uint32_t, exec::MbarrierUse> mbarrierUses;

  sync::Actor actorOf(const Agent& agent) const;
  /// A barrier among `count` neighbouring warps of the machine, from the actor's on, that have all
  /// come to it.
  void meet(const sync::Actor& first, unsigned count);
  /// A constant if no arithmetic leads from an input to the value.
  explore::TermId termOf(const Scalar& value) const;
  void noteGap(sync::SiteId site, exec::GapCode code, std::string message);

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

  llvm::SmallVector<Scalar, 0> copies_;
};

} // namespace warplint::ir
