// A barrier that never completes, or completes at the wrong time.
#include "rules/hazard_rule.h"

namespace warplint::rules {
namespace {

using sync::Pattern;

constexpr HazardCase cases[] = {
    {Pattern::Hang, "hang", "A warp waits for a barrier or phase that nothing can complete.",
     "{at} never ends",
     "make the counts and parities match the threads and copies that arrive, on every path and "
     "loop trip"},
    {Pattern::DivergentBarrier, "divergent-barrier",
     "Threads that run the same code do not reach the same aligned barrier.",
     "not all threads reach {at} together",
     "move the barrier out of the divergent branch or loop, so that all its threads reach it"},
    {Pattern::BarrierMisuse, "barrier-misuse", "Counts differ in one round, or an id is wrong.",
     "{at} misuses its barrier", "give all participants the same id and count"},
    {Pattern::RepeatedArrival, "repeated-arrival",
     "A warp arrives twice in one round of a numbered barrier, and counts twice.",
     "{at} is its warp's second arrival in one round of the barrier, after {other}",
     "let the warp only wait, and take its first arrival out of the count"},
    {Pattern::Oversubscribed, "oversubscribed",
     "A barrier can get more arrivals at once than it counts, so timing decides which meet.",
     "{at} belongs to the next round of its barrier, but can count towards that of {other}",
     "wait for the last round to end first, or give each group of warps a barrier id of its own"},
    {Pattern::RegisterPool, "register-pool",
     "`setmaxnreg.inc` asks for more registers than the other warps give up.",
     "{at} waits for ever for registers",
     "make the counts of all warpgroups add up to no more than the CTA starts with"},
    {Pattern::TooManyArrivals, "too-many-arrivals",
     "An mbarrier gets more arrivals than it was initialised for.",
     "{at} is an arrival too many for its mbarrier",
     "initialise the mbarrier with the number of arrivals in one phase"},
    {Pattern::ByteCount, "byte-count", "`expect_tx` does not fit the copies that signal the phase.",
     "{at} works with a byte count that does not fit the copies on its mbarrier",
     "expect exactly the bytes that the copies of one phase deliver"},
    {Pattern::PhaseOverrun, "phase-overrun",
     "The next phase can end before a waiter has seen this one.",
     "{at} can end the next phase of an mbarrier before {other} has seen the last one, which then "
     "waits for the wrong phase",
     "put a barrier between the wait and the arrival that starts the next phase"},
    {Pattern::ExitedThreads, "exited-threads",
     "A barrier's count can be reached only by counting threads that have exited.",
     "{at} waits for a count that includes threads that have exited",
     "keep the threads alive until the barrier, or lower its count"},
};

constexpr std::string_view badExample = R"md(```cuda
if (threadIdx.x == 0)
  init(&ready, 128);
__syncthreads();
if (threadIdx.x < 64)
  ready.arrive_and_wait();
```)md";

constexpr std::string_view goodExample = R"md(```cuda
if (threadIdx.x == 0)
  init(&ready, 64);
__syncthreads();
if (threadIdx.x < 64)
  ready.arrive_and_wait();
```)md";

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  return draftHazards(kernel, sync::Fault::Deadlock, cases);
}

} // namespace

Rule barrierDeadlock() {
  RuleInfo info{
      .name = "barrier-deadlock",
      .summary = "A barrier can never complete, or completes at the wrong time: it is divergent, "
                 "or its count, byte count or phase is wrong.",
      .whyItHurts =
          "The kernel hangs, or a wait passes early and the data races. The finding lists every "
          "warp that is stuck, what it waits for, and how far that barrier has come.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "Changes an arrival or byte count to the one that fits. That changes what the kernel "
             "means, so it needs `--unsafe-fixes`. A divergent barrier is left to you.",
      .limits = "An early return is no deadlock: a barrier without a count waits for live threads "
                "only. A hang that needs arguments no host would pass, such as an empty problem, "
                "is not reported. If the block size is not stated, pass `--threads`: a finding "
                "that rests on an assumed size is a warning.",
      .references =
          "PTX ISA: `bar`, `barrier.cluster` and \"Phase Completion of the mbarrier object\".",
      .patterns = patternsOf(cases),
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
