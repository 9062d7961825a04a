// What a lost mbarrier wait leaves behind: the code that worked out its address and its parity, and
// perhaps the branch that went round it.
#pragma once

#include "rewriter/ptx/route.h"

namespace warplint::rewriter::ptx {

struct Leftover {
  Point point;
  RegisterId address = 0;
  RegisterId parity = 0;
  /// The instruction at `point` is a branch round nothing. The wait runs if it is not taken.
  bool isConditional = false;
};

class LeftoverFinder {
public:
  /// `signals` are the instructions that signal the mbarriers in question.
  LeftoverFinder(const Body& body, std::vector<InstructionId> signals);

  /// The likeliest first.
  std::vector<Leftover> before(const Point& use) const;

private:
  RegisterId resultOf(InstructionId id) const;
  std::vector<RegisterId> nearestWritten(const Point& point,
                                         llvm::function_ref<bool(RegisterId)> matches) const;
  std::vector<RegisterId> addressesAt(const Point& point) const;
  std::vector<RegisterId> paritiesAt(const Point& point) const;
  Point afterUselessRun(InstructionId start) const;
  std::optional<Point> emptyBranchBefore(const Point& use) const;

  const Body& body_;
  std::vector<InstructionId> signals_;
  std::vector<bool> useful_;
  std::vector<bool> bits_;
  /// For each register, whether a loop computes another register from it.
  std::vector<bool> feedsAnother_;
};

} // namespace warplint::rewriter::ptx
