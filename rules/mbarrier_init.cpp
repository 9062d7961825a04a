// An mbarrier that is used before its init is visible.
#include "rules/hazard_rule.h"

namespace warplint::rules {
namespace {

using sync::Pattern;

constexpr HazardCase cases[] = {
    {Pattern::InitNotVisible, "init-not-visible", "Nothing orders the use after the `init`.",
     "{at} uses the mbarrier at {bytes}, and nothing orders that with {other}",
     "put a barrier between the init and the first use; a cluster barrier, if another CTA uses the "
     "mbarrier"},
    {Pattern::NeverInitialised, "never-initialised", "The mbarrier has no `init` before this use.",
     "{at} uses {bytes} as an mbarrier, but none is initialised there",
     "initialise the mbarrier in one thread, then put a barrier before its first use"},
    {Pattern::InitNotFenced, "init-not-fenced",
     "Only a relaxed cluster barrier lies between, with no init fence.",
     "{at} uses the mbarrier at {bytes}, and only a relaxed cluster barrier follows {other}",
     "put fence.mbarrier_init.release.cluster after the init, in the same thread"},
    {Pattern::InvalWithLastArrival, "inval-with-last-arrival",
     "`inval` follows an arrival that nobody waited for.",
     "{at} invalidates the mbarrier at {bytes}, but nobody waited for the arrival by {other}",
     "wait for the last phase before the inval"},
    {Pattern::LaneSpeaksForWarp, "lane-speaks-for-warp",
     "Several lanes run the `init`, and one uses the mbarrier with no warp barrier between.",
     "{at} uses the mbarrier at {bytes}, which another lane may still be initialising ({where})",
     "let one lane run the init, or put __syncwarp() (bar.warp.sync) after it"},
    {Pattern::InvalidCount, "invalid-count",
     "An mbarrier that is used has a count of 0, or of 2^20 or more.",
     "{at} gives the mbarrier at {bytes} a count that it cannot hold",
     "initialise the mbarrier with the number of arrivals in one phase, which is at least 1"},
    {Pattern::LiveBarrierReinit, "live-barrier-reinit",
     "An mbarrier that has been used is initialised again with no `inval`.",
     "{at} initialises the mbarrier at {bytes} again, which is still live from {other}",
     "run mbarrier.inval first, or initialise it once and follow its phases"},
    {Pattern::IdleBarrierReinit, "idle-barrier-reinit", "The same, but nothing has arrived on it.",
     "{at} initialises the mbarrier at {bytes} again, which is unused since {other}",
     "initialise the mbarrier once, in one thread"},
};

constexpr std::string_view badExample = R"md(```cuda
if (threadIdx.x == 0)
  init(&ready, blockDim.x);
ready.arrive_and_wait();
```)md";

constexpr std::string_view goodExample = R"md(```cuda
if (threadIdx.x == 0)
  init(&ready, blockDim.x);
__syncthreads();
ready.arrive_and_wait();
```)md";

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  return draftHazards(kernel, sync::Fault::MbarrierInit, cases);
}

} // namespace

Rule mbarrierInit() {
  RuleInfo info{
      .name = "mbarrier-init",
      .summary = "An mbarrier is used before its `init` is visible to the thread that uses it.",
      .whyItHurts = "Until its `init`, an mbarrier holds whatever the last CTA left there. An "
                    "early wait can pass at once, and an early arrival is wiped out by the `init`, "
                    "so that the kernel hangs.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix =
          "Adds a barrier after the `init`: a cluster barrier, if another CTA uses the mbarrier. "
          "The fix is safe. A missing `init` is left to you, since only you know its count.",
      .limits = "Within a CTA any barrier publishes the `init`. A copy that signals the mbarrier "
                "needs no proxy fence for it. No `inval` is asked for at exit.",
      .references = "PTX ISA: \"Lifecycle of the mbarrier object\" and `fence.mbarrier_init`.",
      .patterns = patternsOf(cases),
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
