// A fence or release that waits for the whole GPU's memory, where the CTA's would do.
#include "rules/phrases.h"
#include "rules/rule.h"

namespace warplint::rules {
namespace {

constexpr std::string_view proxyPattern = "proxy-fence";
constexpr std::string_view releasePattern = "cluster-release";

constexpr std::string_view badExample = R"md(```cuda
tile[threadIdx.x] = value;
asm volatile("fence.proxy.async;" ::: "memory");
__syncthreads();
if (threadIdx.x == 0) bulk_store(out, tile);
```)md";

constexpr std::string_view goodExample = R"md(```cuda
tile[threadIdx.x] = value;
asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
__syncthreads();
if (threadIdx.x == 0) bulk_store(out, tile);
```)md";

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  std::vector<Draft> drafts;
  for (const exec::WideFence& fence : kernel.wideFences) {
    const bool isProxy = fence.narrow.starts_with("fence");
    drafts.push_back({.record = &fence,
                      .pattern = isProxy ? proxyPattern : releasePattern,
                      .severity = Severity::Note,
                      .message = std::string(isProxy ? "this proxy fence" : "this release") +
                                 " waits for all of the GPU's memory, and the kernel needs less",
                      .advice = "use `" + fence.narrow + "`",
                      .site = &fence.site});
  }
  return drafts;
}

} // namespace

Rule wideFence() {
  RuleInfo info{
      .name = "wide-fence",
      .severity = Severity::Note,
      .summary = "A fence or release has a narrower form that orders all that the kernel needs.",
      .whyItHurts = "A bare `fence.proxy.async`, and a release at cluster scope, compile to a "
                    "GPU-wide `MEMBAR`, which stalls the warp. The narrow forms do not.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "Writes the narrow form (unsafe: a later edit of the kernel may need the wide one). "
             "In CUDA source, the instruction must be spelt out in an `asm` statement of your own, "
             "or be a call of `cuda::ptx::fence_proxy_async()`.",
      .limits = "Only in PTX and CUDA source, for a `checked` kernel with no error or warning, "
                "whose cluster is not a guess. The narrow form is analysed as under `--strict`, "
                "and must bring no new finding. A fence that may follow a global store, an atomic "
                "or the read of a flag stays wide, as does a cluster barrier after an access to a "
                "peer. The first three fences of a kernel are tried.",
      .references = "PTX ISA: `membar` and `fence`, `mbarrier.arrive`, `barrier.cluster`.",
      .patterns = {{proxyPattern, Severity::Note, false,
                    "`fence.proxy.async`, bare or `.shared::cluster`, where `.shared::cta` does."},
                   {releasePattern, Severity::Note, false,
                    "An mbarrier or cluster arrival that need not release to other CTAs."}},
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
