// What the checked runs of a kernel reached, and whether the rest could be reached at all.
#pragma once

#include "analyzer/ptx/run/run.h"

namespace warplint::ptx {

class Coverage {
public:
  Coverage(const Kernel& kernel, const Code& code)
      : kernel_(kernel), code_(code), points_(code.commands.size()) {}

  void add(const RunResult& result);

  /// The instructions that no run judged and that other arguments might reach. Code behind a branch
  /// that no input steers is dead, as the default arm of a switch over constants is.
  std::vector<InstructionId> unreached() const;
  unsigned reachedCount() const;
  /// Of all the runs together.
  std::span<const Point> points() const { return points_; }
  /// The warps of a CTA that ran each instruction.
  std::map<InstructionId, std::uint32_t> warpsOfSites() const;

private:
  std::vector<bool> findLiveCode() const;
  bool isMissed(Pc pc) const;

  const Kernel& kernel_;
  const Code& code_;
  std::vector<Point> points_;
  bool finished_ = false;
  /// Some run took each steered loop as deep as wanted, so its branches have shown all they do.
  std::vector<bool> deepLoops_ = std::vector<bool>(code_.loops.size());
};

} // namespace warplint::ptx
