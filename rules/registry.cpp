// The list of all rules, in the order in which they are documented.
#include "rules/rule.h"

#include <algorithm>

namespace warplint::rules {

// Each is defined in the file of its name.
Rule missingProxyFence();
Rule missingTensormapFence();
Rule missingWgmmaFence();
Rule missingAsyncWait();
Rule missingGridDependencyWait();
Rule smemWarRace();
Rule smemRawRace();
Rule smemWawRace();
Rule tmemRace();
Rule globalRace();
Rule mbarrierInit();
Rule barrierDeadlock();
Rule warpSyncMask();
Rule clusterExit();
Rule outOfBounds();
Rule uninitializedRead();
Rule partitionCycle();
Rule rootPartitionDependency();
Rule invalidSchedule();
Rule stageOrder();
Rule recursiveCall();
Rule wideFence();
Rule tmemSplitLoad();
Rule tmemSinkLoad();
Rule tmemReduceLayout();
Rule unusedSuppression();

std::span<const Rule> registry() {
  static const Rule rules[] = {
      missingProxyFence(),
      missingTensormapFence(),
      missingWgmmaFence(),
      missingAsyncWait(),
      missingGridDependencyWait(),
      // Races.
      smemWarRace(),
      smemRawRace(),
      smemWawRace(),
      tmemRace(),
      globalRace(),
      // Barriers and lifetimes.
      mbarrierInit(),
      barrierDeadlock(),
      warpSyncMask(),
      clusterExit(),
      outOfBounds(),
      uninitializedRead(),
      // Structure.
      partitionCycle(),
      rootPartitionDependency(),
      invalidSchedule(),
      stageOrder(),
      recursiveCall(),
      // Advice.
      wideFence(),
      tmemSplitLoad(),
      tmemSinkLoad(),
      tmemReduceLayout(),
      // Housekeeping.
      unusedSuppression(),
  };
  return rules;
}

} // namespace warplint::rules

namespace warplint {

std::span<const RuleInfo> allRules() {
  static const std::vector<RuleInfo> infos = [] {
    std::vector<RuleInfo> list;
    for (const rules::Rule& rule : rules::registry())
      list.push_back(rule.info);
    return list;
  }();
  return infos;
}

const RuleInfo* findRule(std::string_view name) {
  const auto infos = allRules();
  const auto found = std::ranges::find(infos, name, &RuleInfo::name);
  return found == infos.end() ? nullptr : &*found;
}

} // namespace warplint
