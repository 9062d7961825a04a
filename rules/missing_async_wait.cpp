// A buffer, register or tensor map that is touched while a copy or MMA on it is in flight.
#include "rules/hazard_rule.h"

namespace warplint::rules {
namespace {

using sync::Pattern;

constexpr HazardCase cases[] = {
    {Pattern::BufferInFlight, "buffer-in-flight",
     "Shared memory is accessed while a copy or MMA on it is in flight.",
     "{at} {at-verb} {bytes} while {other} may still be in flight",
     "wait for the operation first (lower the wait count, or wait on its mbarrier), and put a "
     "barrier after the wait if other threads rely on it"},
    {Pattern::RegisterInFlight, "register-in-flight",
     "A register is accessed while a wgmma on it is in flight.",
     "this {at-verb} a register of {other}, which may still be in flight",
     "commit the wgmma and wait for its group before touching the register"},
    {Pattern::MapInFlight, "map-in-flight",
     "A tensor map is rewritten while a copy still reads it.",
     "{at} changes a tensor map while {other}, which reads it, may still be in flight",
     "wait for the copies that use the old map before changing it"},
    {Pattern::BulkStoreInFlight, "bulk-store-in-flight",
     "The destination of a bulk store is used after no wait, or only a `.read` one.",
     "{at} {at-verb} global memory while {other} may still be writing there",
     "wait with cp.async.bulk.wait_group, without .read, before the barrier or the flag"},
    {Pattern::ExitWithStoreReading, "exit-with-store-reading",
     "A CTA exits while a bulk store still reads its shared memory.",
     "{at} ends the CTA while {other} may still be reading {bytes}",
     "end the issuing thread with cp.async.bulk.wait_group.read 0"},
};

constexpr std::string_view badExample = R"md(```cuda
__pipeline_memcpy_async(&tile[t], &in[t], 16);
__pipeline_commit();
__syncthreads();
use(tile[t ^ 1]);
```)md";

constexpr std::string_view goodExample = R"md(```cuda
__pipeline_memcpy_async(&tile[t], &in[t], 16);
__pipeline_commit();
__pipeline_wait_prior(0);
__syncthreads();
use(tile[t ^ 1]);
```)md";

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  return draftHazards(kernel, sync::Fault::AsyncWait, cases);
}

} // namespace

Rule missingAsyncWait() {
  RuleInfo info{
      .name = "missing-async-wait",
      .summary = "A buffer, register or tensor map is touched while a copy or MMA on it is still "
                 "in flight.",
      .whyItHurts = "An asynchronous operation is finished only once its own kind of wait has "
                    "covered it. No barrier finishes it, not even for the thread that issued it. "
                    "The usual causes are a wait count that is one too high, a missing commit, a "
                    "wait in the wrong thread, and a wrong slot or parity.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "Lowers the count of a wait, or adds the commit and wait that are missing. The fix is "
             "safe.",
      .limits = "`wait_group N` leaves the newest N groups in flight, counts empty groups, and "
                "never covers an operation that was not committed. A lone `try_wait` whose result "
                "is ignored orders nothing. Where the size of a tensor copy had to be guessed, the "
                "finding is a warning.",
      .references = "PTX ISA: \"Completion Mechanisms for Asynchronous Copy Operations\" and "
                    "`wgmma.wait_group`.",
      .patterns = patternsOf(cases),
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
