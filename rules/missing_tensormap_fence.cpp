// A tensor map that is used without its release and acquire.
#include "rules/hazard_rule.h"

namespace warplint::rules {
namespace {

using sync::Pattern;

constexpr HazardCase cases[] = {
    {Pattern::MapNotAcquired, "map-not-acquired",
     "The map is edited and released, but not acquired since.",
     "{at} uses a tensor map that {other} changed, and its CTA has not acquired the map since",
     "put fence.proxy.tensormap::generic.acquire on the map after the release, before the copy"},
    {Pattern::MapNotReleased, "map-not-released", "The map is edited, and not released.",
     "{at} uses a tensor map that {other} changed, with no release to the tensormap proxy between",
     "put fence.proxy.tensormap::generic.release after the edit, and an acquire before the copy"},
    {Pattern::MapNeverAcquired, "map-never-acquired",
     "The map is behind a global pointer, and the kernel neither writes nor acquires it.",
     "{at} uses a tensor map in global memory that its CTA never acquires, and may see a stale "
     "copy of it",
     "pass the map as a __grid_constant__ parameter, or acquire it with "
     "fence.proxy.tensormap::generic.acquire"},
};

constexpr std::string_view badExample = R"md(```ptx
tensormap.replace.tile.global_address.global.b1024.b64 [map], base;
cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [map, {x}], [tile];
```)md";

constexpr std::string_view goodExample = R"md(```ptx
tensormap.replace.tile.global_address.global.b1024.b64 [map], base;
fence.proxy.tensormap::generic.release.gpu;
fence.proxy.tensormap::generic.acquire.gpu [map], 128;
cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [map, {x}], [tile];
```)md";

std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  return draftHazards(kernel, sync::Fault::TensorMapFence, cases);
}

} // namespace

Rule missingTensormapFence() {
  RuleInfo info{
      .name = "missing-tensormap-fence",
      .summary = "A copy uses a tensor map in global memory without the release and acquire that "
                 "publish the map.",
      .whyItHurts =
          "The TMA unit reads tensor maps through a proxy of its own, and caches them. After a map "
          "is edited, the writer must release it, and each CTA that uses it must acquire it. "
          "Otherwise a copy can run with the old address or shape, and corrupt memory or hang.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "Adds the release after the edit, or the acquire before the copy. The fix is safe.",
      .limits = "A map in parameter or constant space needs no fence. A map that is only reached "
                "through a global pointer may have been written by the host or by an earlier "
                "kernel, which warplint cannot see, so `map-never-acquired` is a warning.",
      .references = "PTX ISA: `fence.proxy.tensormap` and `tensormap.cp_fenceproxy`.",
      .patterns = patternsOf(cases),
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
