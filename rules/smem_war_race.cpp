// A write to shared memory that is not ordered after the read before it.
#include "rules/race_cases.h"

namespace warplint::rules {
namespace {

using sync::Pattern;

const std::vector<HazardCase>& cases() {
  static const auto all = withSharedRaceCases({
      {Pattern::Unordered, "unordered",
       "No barrier, mbarrier or release and acquire lies between the accesses.",
       "{bytes} {is} overwritten while {who} may still be reading {it} ({where})",
       "put a barrier between the read and the next write, or release the buffer only after the "
       "read"},
  });
  return all;
}

constexpr std::string_view badExample = R"md(```cuda
for (int k = 0; k < tiles; ++k) {
  tile[t] = in[k * 128 + t];
  __syncthreads();
  sum += tile[127 - t];
}
```)md";

constexpr std::string_view goodExample = R"md(```cuda
for (int k = 0; k < tiles; ++k) {
  tile[t] = in[k * 128 + t];
  __syncthreads();
  sum += tile[127 - t];
  __syncthreads();
}
```)md";

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  return draftHazards(kernel, sync::Fault::WarRace, cases());
}

} // namespace

Rule smemWarRace() {
  RuleInfo info{
      .name = "smem-war-race",
      .summary = "A thread overwrites shared memory that another thread may not have read yet.",
      .whyItHurts =
          "A fast warp refills a buffer while a slow one still reads the last contents. It most "
          "often takes a second trip round a loop, so a test with one tile passes.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "Adds a barrier that all its threads reach; in a warp role, one with the role's own "
             "id and count. The fix is safe. For a race across a loop's back edge it goes at the "
             "end of the body.",
      .limits =
          "Two warp roles share no program order, so one race between them may be named "
          "read-after-write or write-after-read. A load whose value is discarded is not reported.",
      .references = "PTX ISA: \"Memory Consistency Model\" and `bar`.",
      .patterns = patternsOf(cases()),
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
