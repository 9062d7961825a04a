// A generic access, then an async-proxy access, with no proxy fence on the path between.
#include "rules/hazard_rule.h"

namespace warplint::rules {
namespace {

using sync::Pattern;

constexpr HazardCase cases[] = {
    {Pattern::StoreThenAsyncRead, "store-then-async-read",
     "A store, then a copy or MMA that reads the bytes.",
     "{at} may see old data in {bytes}: no proxy fence follows {other}",
     "put fence.proxy.async after the stores, in the threads that run them, before the barrier "
     "that hands the buffer over"},
    {Pattern::ReadThenAsyncWrite, "read-then-async-write",
     "A load that may still be in flight, then a copy that overwrites the bytes.",
     "{at} may overwrite {bytes} too soon: no proxy fence follows {other}",
     "put fence.proxy.async after the loads, in the threads that run them, before the barrier that "
     "hands the buffer over"},
    {Pattern::PinnedReadThenAsyncWrite, "pinned-read-then-async-write",
     "The same, but the loaded value is used before the buffer is released.",
     "{at} overwrites {bytes}, and no proxy fence follows {other}",
     "put fence.proxy.async after the loads, in the threads that run them, before the barrier that "
     "hands the buffer over"},
    {Pattern::StoreThenAsyncWrite, "store-then-async-write",
     "A store, then a copy that overwrites the bytes.",
     "{at} may write {bytes} before {other} does: no proxy fence lies between",
     "put fence.proxy.async after the stores, in the threads that run them, before the barrier "
     "that hands the buffer over"},
    {Pattern::BarrierThenAsyncWrite, "barrier-then-async-write",
     "An mbarrier's `init` or `inval`, then a copy over its bytes.",
     "{at} overwrites {bytes} through the async proxy after {other} kept an mbarrier there, with "
     "no proxy fence between",
     "put fence.proxy.async after the mbarrier.inval"},
    {Pattern::CpAsyncThenMma, "cp-async-then-mma",
     "`cp.async`, then wgmma; or `cp.async` completed through an mbarrier, then `tcgen05.mma`.",
     "{at} may see old data in {bytes}: no proxy fence follows the wait for {other}",
     "put fence.proxy.async after the wait for the cp.async"},
    {Pattern::CpAsyncWaitThenTcgen05, "cp-async-wait-then-tcgen05",
     "`cp.async`, `wait_group`, then `tcgen05.mma`.",
     "{at} may see old data in {bytes}: no proxy fence follows the wait for {other}",
     "put fence.proxy.async after cp.async.wait_group, before the barrier"},
    {Pattern::GlobalNotFenced, "global-store-then-bulk-load",
     "A store to global memory, then a bulk copy that reads the bytes.",
     "{at} reads global memory through the async proxy after {other} wrote there, with no proxy "
     "fence for global memory between",
     "put fence.proxy.async.global before the copy; the .shared::cta form does not cover it"},
    {Pattern::AllocResultThenAsyncWrite, "alloc-result-then-async-write",
     "A copy overwrites the result of `tcgen05.alloc`.",
     "{at} overwrites {bytes} through the async proxy after {other} used them for the result of "
     "tcgen05.alloc, with no proxy fence between",
     "put fence.proxy.async after the loads of the address, in the threads that run them, before "
     "the barrier that hands the buffer over"},
};

constexpr std::string_view badExample = R"md(```cuda
tile[threadIdx.x] = value;
__syncthreads();
if (threadIdx.x == 0)
  cuda::ptx::cp_async_bulk(space_global, space_shared, out, tile, sizeof tile);
```)md";

constexpr std::string_view goodExample = R"md(```cuda
tile[threadIdx.x] = value;
cuda::ptx::fence_proxy_async(space_shared);
__syncthreads();
if (threadIdx.x == 0)
  cuda::ptx::cp_async_bulk(space_global, space_shared, out, tile, sizeof tile);
```)md";

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  return draftHazards(kernel, sync::Fault::ProxyFence, cases);
}

} // namespace

Rule missingProxyFence() {
  RuleInfo info{
      .name = "missing-proxy-fence",
      .summary = "A generic access and an async-proxy access touch the same bytes, with no "
                 "proxy fence on the path between them.",
      .whyItHurts =
          "Ordinary loads and stores reach shared memory through the generic proxy; TMA, wgmma and "
          "tcgen05 use the async proxy. A barrier orders threads, but not proxies, so the copy or "
          "MMA can read bytes from before the store, or overwrite bytes that a load has yet to "
          "read. The kernel usually passes its tests, and fails under load or on the next GPU.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "Adds `fence.proxy.async` (`ttng.fence_async_shared` in TTGIR) between the two "
             "accesses. The fix is safe: it only adds ordering.",
      .limits =
          "The fence may be in any thread on the path: in every writer before the barrier, or in "
          "the issuing thread after it. A fence in one writer, before the barrier, covers that "
          "writer alone. Where the size of a tensor copy had to be guessed, the finding is a "
          "warning. In global memory, tensor copies are not checked. Below sm_90 no fence is due.",
      .references = "PTX ISA: \"Proxies\", \"Async proxy\" and `fence.proxy`.",
      .patterns = patternsOf(cases),
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
