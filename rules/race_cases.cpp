#include "rules/race_cases.h"

namespace warplint::rules {
namespace {

using sync::Pattern;

constexpr HazardCase weakOrderCases[] = {
    {Pattern::LaneSpeaksForWarp, "lane-speaks-for-warp",
     "One lane arrives or issues for its warp, with no warp barrier before it.",
     "{at} {at-verb} {bytes}, which {other} {other-verb}, and the only order between them goes "
     "through another lane that did not wait for its warp",
     "put __syncwarp() (bar.warp.sync) before the one lane arrives or issues"},
    {Pattern::ConvergedLaneSpeaksForWarp, "converged-lane-speaks-for-warp",
     "The same, after a shuffle, vote or elect: the lanes meet there, but memory is not ordered.",
     "{at} {at-verb} {bytes}, which {other} {other-verb}, and the lanes between them meet only at "
     "an instruction that orders no memory",
     "put __syncwarp() (bar.warp.sync) before the one lane arrives or issues"},
    {Pattern::WarpSpeaksForWarpgroup, "warp-speaks-for-warpgroup",
     "One warp releases a buffer for its warpgroup after its own `wgmma.wait_group`.",
     "{at} {at-verb} {bytes}, which {other} {other-verb}, and only another warp of that warpgroup "
     "waited before the buffer was released",
     "synchronise the warpgroup before the release, or let every warp arrive"},
    {Pattern::CtaScopeAcrossCtas, "cta-scope-across-ctas",
     "Two CTAs are ordered only by a release or an acquire of CTA scope, or by the end of a copy.",
     "{at} {at-verb} {bytes}, which {other} {other-verb}, and the two CTAs are ordered only at CTA "
     "scope",
     "give the release and the acquire .cluster scope"},
    {Pattern::OrderThroughCompletion, "order-through-completion",
     "The only order passes through the end of a copy, which publishes nothing but its own bytes.",
     "{at} {at-verb} {bytes}, which {other} {other-verb}, and only the end of a copy lies between "
     "them",
     "let the thread that issues the copy arrive on the mbarrier after the earlier access"},
};

constexpr HazardCase sharedRaceCases[] = {
    {Pattern::RemoteStoreAtCtaScope, "remote-store-at-cta-scope",
     "A plain store to another CTA is published by nothing of cluster scope.",
     "{at} {at-verb} {bytes}, which {other} {other-verb}, and order of CTA scope does not publish "
     "a store to another CTA",
     "give the release and the acquire .cluster scope, or use st.async"},
    {Pattern::CtaScopeAtomics, "cta-scope-atomics",
     "Strong accesses come from two CTAs, and one has CTA scope.",
     "{at} {at-verb} {bytes}, which {other} {other-verb}, and CTA scope is not atomic towards "
     "another CTA",
     "give both accesses .cluster scope"},
    {Pattern::MixedSizeAtomics, "mixed-size-atomics",
     "Strong accesses of different sizes overlap, with no barrier between.",
     "{at} {at-verb} {bytes}, which {other} {other-verb} with another size, so the two are not "
     "atomic towards each other",
     "use one size for all atomic and volatile accesses to these bytes"},
    {Pattern::OverwriteAfterMeeting, "overwrite-after-meeting",
     "A lane overwrites what another of its warp read, with only a shuffle or vote between.",
     "{at} {at-verb} {bytes}, which {other} {other-verb}, and the two lanes meet only at an "
     "instruction that orders no memory",
     "put __syncwarp() (bar.warp.sync) before the write"},
    {Pattern::VolatileExchange, "volatile-exchange",
     "Lanes of one warp pass data through `volatile` accesses, with no warp barrier.",
     "{at} {at-verb} {bytes}, which {other} {other-verb}, and volatile does not keep the lanes of "
     "a warp in step",
     "put __syncwarp() (bar.warp.sync) between the accesses, or use a shuffle"},
    {Pattern::DataDependentIndices, "data-dependent-indices",
     "Both addresses come from data, so the accesses may never meet.",
     "{at} {at-verb} {bytes}, which {other} {other-verb} if the data makes their indices equal, "
     "with no barrier between",
     "put a barrier between the accesses, or make them atomic, unless the indices always differ"},
};

} // namespace

std::vector<HazardCase> withWeakOrderCases(std::vector<HazardCase> own) {
  own.insert(own.end(), std::begin(weakOrderCases), std::end(weakOrderCases));
  return own;
}

std::vector<HazardCase> withSharedRaceCases(std::vector<HazardCase> own) {
  own.insert(own.end(), std::begin(sharedRaceCases), std::end(sharedRaceCases));
  return withWeakOrderCases(std::move(own));
}

} // namespace warplint::rules
