// A read of shared memory that is not ordered after the write before it.
#include "rules/race_cases.h"

namespace warplint::rules {
namespace {

using sync::Pattern;

const std::vector<HazardCase>& cases() {
  static const auto all = withSharedRaceCases({
      {Pattern::Unordered, "unordered",
       "No barrier, mbarrier or release and acquire lies between the accesses.",
       "{bytes} {is} read while {who} may still be writing {it} ({where})",
       "put a barrier between the write and the read, where both threads reach it"},
  });
  return all;
}

constexpr std::string_view badExample = R"md(```cuda
tile[t] = in[t];
out[t] = tile[127 - t];
```)md";

constexpr std::string_view goodExample = R"md(```cuda
tile[t] = in[t];
__syncthreads();
out[t] = tile[127 - t];
```)md";

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  return draftHazards(kernel, sync::Fault::RawRace, cases());
}

} // namespace

Rule smemRawRace() {
  RuleInfo info{
      .name = "smem-raw-race",
      .summary = "A thread reads shared memory that another thread writes, with nothing that "
                 "orders the read after the write.",
      .whyItHurts = "The reader can run first and get the old value. Warps drift apart freely, and "
                    "since Volta so do the lanes of one warp, so the result depends on timing.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "Adds a barrier that all its threads reach; in a warp role, one with the role's own "
             "id and count. The fix is safe.",
      .limits = "Two warp roles share no program order, so one race between them may be named "
                "read-after-write or write-after-read. A load whose value is discarded is not "
                "reported, nor is a `volatile` flag that is polled in a loop. An index that "
                "depends on data may hit any element of its array.",
      .references = "PTX ISA: \"Memory Consistency Model\" and `bar`.",
      .patterns = patternsOf(cases()),
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
