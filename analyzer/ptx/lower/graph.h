// A kernel as the explorer's program. It does not depend on which slice is run.
#pragma once

#include "analyzer/explore/program.h"
#include "analyzer/ptx/lower/kernel.h"

namespace warplint::ptx {

class Graph {
public:
  explicit Graph(const Kernel& kernel);
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() = default;

  const explore::Program& program() const { return program_; }
  /// The branch of an instruction's guard; `noPoint` if it has none that matters.
  explore::PointId branchAt(InstructionId site) const { return branches_[site]; }
  /// A `brx.idx` is a row of branches, one for each entry of its table but the last.
  explore::PointId caseAt(InstructionId site, std::uint32_t entry) const {
    return firstCases_.at(site) + entry;
  }
  /// The branches that test a counter of the loop, which further trips may turn.
  const std::vector<explore::PointId>& testsOfCounters(LoopId loop) const;

private:
  class Builder;

  std::vector<explore::PointId> findChoices(explore::PointId branch) const;
  /// The branches that the values of these registers flow to, through instructions that `passes`.
  std::vector<explore::PointId> branchesFedBy(const std::vector<RegisterId>& registers,
                                              bool (*passes)(Op)) const;

  const Kernel& kernel_;
  std::vector<explore::PointId> branches_;
  std::map<InstructionId, explore::PointId> firstCases_;
  /// The point at which each block starts.
  std::vector<explore::PointId> starts_;
  /// The registers that have several definitions.
  std::vector<RegisterId> variables_;
  mutable std::map<LoopId, std::vector<explore::PointId>> testsOfCounters_;
  explore::Program program_;
};

} // namespace warplint::ptx
