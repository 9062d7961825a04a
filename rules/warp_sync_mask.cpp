// A member mask that does not fit the lanes that run the instruction.
#include "analyzer/exec/analysis.h"
#include "analyzer/sync/hazard.h"
#include "rules/hazard_rule.h"
#include "rules/rule.h"

#include <string_view>
#include <utility>
#include <vector>

namespace warplint::rules {
namespace {

using sync::Pattern;

constexpr HazardCase cases[] = {
    {Pattern::MaskOmitsLane, "omits-executing-lane",
     "A lane runs the instruction with a mask that leaves it out.",
     "{at} is not in its own member mask",
     "give each lane the mask of its own team, such as 0xffff << (lane & 16)"},
    {Pattern::MaskNamesAbsentLane, "names-absent-lane",
     "A lane of the mask waits somewhere else, and cannot come.",
     "{at} waits for lanes that are held at {other}",
     "name only the lanes that take this branch, or let the whole warp run the instruction"},
};

constexpr std::string_view badExample = R"md(```cuda
if (threadIdx.x < 8)
  sum += __shfl_xor_sync(0xffffffff, sum, 4);
__syncthreads();
```)md";

constexpr std::string_view goodExample = R"md(```cuda
if (threadIdx.x < 8)
  sum += __shfl_xor_sync(0xff, sum, 4);
__syncthreads();
```)md";

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  return draftHazards(kernel, sync::Fault::WarpSyncMask, cases);
}

} // namespace

Rule warpSyncMask() {
  RuleInfo info{
      .name = "warp-sync-mask",
      .summary = "The mask of a shuffle, vote or warp barrier omits a lane that runs it, or names "
                 "one that cannot come.",
      .whyItHurts = "Both are undefined. The instruction may hang, or exchange values with lanes "
                    "that are somewhere else, and what it does changes with the compiler.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "None. Either the mask or the branch around it is wrong, and only you know which.",
      .limits = "A mask may name lanes that have exited, and lanes may meet at two instructions of "
                "one kind. A mask is not judged if it comes from memory, or if a value from memory "
                "decides which lanes reach it. A `bar.warp.sync` that waits for an absent lane is "
                "reported as a hang, by `barrier-deadlock`.",
      .references = "PTX ISA: `shfl.sync`, `vote.sync`, `match.sync`, `redux.sync`, `elect.sync` "
                    "and `bar.warp.sync`.",
      .patterns = patternsOf(cases),
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
