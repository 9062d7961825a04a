#include "rewriter/emit/requirements.h"

#include "rewriter/emit/emit_error.h"
#include "rewriter/emit/words.h"

#include <algorithm>

namespace warplint::emit {
namespace {

/// The targets that have an instruction.
struct Hardware {
  unsigned first;
  unsigned last;
  /// Only targets with a suffix have it.
  bool needsSuffix;
  std::string_view description;

  bool includes(Target target) const {
    return first <= target.capability && target.capability <= last &&
           (!needsSuffix || target.features != Target::Features::Portable);
  }
};

constexpr unsigned anyLater = ~0U;
constexpr Hardware fromSm80{80, anyLater, false, "sm_80 or later"};
constexpr Hardware fromSm90{90, anyLater, false, "sm_90 or later"};
constexpr Hardware fromSm90a{90, anyLater, true, "sm_90a, sm_100a or a later target with a suffix"};
constexpr Hardware onlySm90a{90, 90, true, "sm_90a"};
constexpr Hardware fromSm100{100, anyLater, false, "sm_100 or later"};
constexpr Hardware tensorMemory{100, 110, true, "a GPU with tensor memory, such as sm_100a"};

/// Applies to each word that starts with `prefix` and holds `qualifier`.
struct Requirement {
  std::string_view prefix;
  std::string_view qualifier;
  const Hardware& hardware;
  PtxVersion since;

  bool appliesTo(Word word) const {
    return word.starts_with(prefix) && word.find(qualifier) != Word::npos;
  }
};

// The instructions that synchronise or move data. ptxas is asked about all the others.
constexpr Requirement requirements[] = {
    {"wgmma.", "", onlySm90a, {8, 0}},
    {"tcgen05.", "", tensorMemory, {8, 6}},
    {"cp.async.bulk.", ".cta_group::", tensorMemory, {8, 6}},
    {"setmaxnreg.", "", fromSm90a, {8, 0}},
    {"tensormap.replace.", "", fromSm90a, {8, 3}},
    {"tensormap.cp_fenceproxy.", "", fromSm90, {8, 3}},
    {"clusterlaunchcontrol.", "", fromSm100, {8, 6}},
    {"st.bulk", "", fromSm100, {8, 6}},
    {"cp.async.bulk.", "", fromSm90, {8, 0}},
    {"cp.reduce.async.bulk.", "", fromSm90, {8, 0}},
    {"st.async.", "", fromSm90, {8, 1}},
    {"red.async.", "", fromSm90, {8, 1}},
    {"fence.proxy.async", "", fromSm90, {8, 0}},
    {"fence.proxy.tensormap", "", fromSm90, {8, 3}},
    {"fence.mbarrier_init.", "", fromSm90, {8, 0}},
    {"fence.", ".sync_restrict::", fromSm90, {8, 6}},
    {"mbarrier.", "expect_tx", fromSm90, {8, 0}},
    {"mbarrier.try_wait.", "", fromSm90, {7, 8}},
    {"barrier.cluster.", "", fromSm90, {7, 8}},
    {"mapa.", "", fromSm90, {7, 8}},
    {"stmatrix.", "", fromSm90, {7, 8}},
    {"elect.sync", "", fromSm90, {8, 0}},
    {"mbarrier.", "", fromSm80, {7, 0}},
    {"cp.async.", "", fromSm80, {7, 0}},

    {"nvgpu.warpgroup.mma", "", onlySm90a, {8, 0}},
    {"nvvm.wgmma.", "", onlySm90a, {8, 0}},
    {"nvvm.tcgen05.", "", tensorMemory, {8, 6}},
    {"nvvm.setmaxregister", "", fromSm90a, {8, 0}},
    {"nvgpu.tma.", "", fromSm90, {8, 0}},
    {"nvvm.cp.async.bulk.", "", fromSm90, {8, 0}},
    {"nvgpu.mbarrier.", "", fromSm80, {7, 0}},
    {"nvgpu.device_async_", "", fromSm80, {7, 0}},

    {"ttng.warp_group_dot", "", onlySm90a, {8, 0}},
    {"triton_nvidia_gpu.warp_group_dot", "", onlySm90a, {8, 0}},
    {"triton_nvidia_gpu.dot_", "", onlySm90a, {8, 0}},
    {"ttng.tc_gen5_", "", tensorMemory, {8, 6}},
    {"ttng.tmem_", "", tensorMemory, {8, 6}},
    {"ttng.async_tma_", "", fromSm90, {8, 0}},
    {"triton_nvidia_gpu.async_tma_", "", fromSm90, {8, 0}},
};

} // namespace

PtxVersion checkRequirements(const SourceText& source, Target target) {
  PtxVersion version = target.firstPtxVersion();
  for (const Word word : wordsOf(source.text())) {
    for (const Requirement& requirement : requirements) {
      if (!requirement.appliesTo(word))
        continue;
      if (!requirement.hardware.includes(target))
        throw EmitError(source.locate(rangeOf(word, source)),
                        target.name() + " has no '" + std::string(word) + "'; it needs " +
                            std::string(requirement.hardware.description));
      version = std::max(version, requirement.since);
    }
  }
  return version;
}

} // namespace warplint::emit
