#include "rewriter/ptx/merges.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace warplint::rewriter::ptx {

bool onlyExits(const Body& body, BlockId id) {
  const Block& block = body.block(id);
  const bool isBareReturn = block.end == block.begin + 1 && block.successors.size() == 1 &&
                            block.successors.front() == body.flow.exit() &&
                            isControl(body[block.begin].op);
  return body.function.isKernel && (id == body.flow.exit() || isBareReturn);
}

Merges::Merges(const Body& body) : body_(body), uses_(body.function.registers.size()) {
  for (InstructionId id = 0; id < body.size(); ++id) {
    body.function.forSourcesOf(body[id], [&](RegisterId source) { uses_[source].push_back(id); });
    if (body[id].guard != noIndex)
      uses_[body[id].guard].push_back(id);
  }
}

std::vector<BlockId> Merges::regionOf(BlockId branch) const {
  std::set<BlockId> seen{body_.block(branch).postDominator};
  std::vector<BlockId> region;
  const auto follow = [&](BlockId from) {
    for (const BlockId next : body_.block(from).successors)
      if (seen.insert(next).second)
        region.push_back(next);
  };
  follow(branch);
  for (std::size_t done = 0; done < region.size(); ++done)
    follow(region[done]);
  std::ranges::sort(region, {}, [&](BlockId id) { return body_.block(id).position; });
  return region;
}

std::set<BlockId> Merges::joinsOf(BlockId branch, const std::vector<BlockId>& region) const {
  // Each block is marked with the last block at which a way to it began or joined another.
  std::map<BlockId, BlockId> marks;
  std::set<BlockId> joins;
  const auto reach = [&](BlockId target, BlockId mark) {
    if (const auto [entry, isNew] = marks.try_emplace(target, mark); entry->second != mark) {
      entry->second = target;
      joins.insert(target);
    }
  };
  const std::uint32_t start = body_.block(branch).position;
  for (const BlockId next : body_.block(branch).successors)
    reach(next, next);
  for (const BlockId id : region) {
    const Block& block = body_.block(id);
    if (block.position <= start || !marks.contains(id))
      continue;
    for (const BlockId next : block.successors)
      if (const auto to = body_.block(next).position; to > block.position || to <= start)
        reach(next, marks.at(id));
  }
  return joins;
}

LoopId Merges::loopLeftAt(BlockId branch) const {
  const BlockId end = body_.block(branch).postDominator;
  LoopId left = noIndex;
  for (LoopId loop = body_.block(branch).loop;
       loop != noIndex && (end == noIndex || !body_.flow.isInLoop(end, loop));
       loop = body_.flow.loops()[loop].parent)
    left = loop;
  return left;
}

const llvm::BitVector& Merges::blocksNeeding(RegisterId id) {
  const auto [entry, isNew] = live_.try_emplace(id, body_.flow.blocks().size());
  llvm::BitVector& live = entry->second;
  if (!isNew)
    return live;
  std::vector<BlockId> pending;
  const auto needAt = [&](BlockId block, InstructionId before) {
    const auto overwrites = [&](InstructionId writer) {
      return body_.block(block).begin <= writer && writer < before &&
             body_[writer].guard == noIndex;
    };
    if (!live[block] && llvm::none_of(body_.definitions[id], overwrites)) {
      live.set(block);
      pending.push_back(block);
    }
  };
  for (const InstructionId use : uses_[id])
    needAt(body_.flow.blockOf(use), use);
  while (!pending.empty()) {
    const BlockId block = pending.back();
    pending.pop_back();
    for (const BlockId earlier : body_.block(block).predecessors)
      needAt(earlier, body_.block(earlier).end);
  }
  return live;
}

std::vector<RegisterId> Merges::after(BlockId branch) {
  const auto goesOn = [&](BlockId next) { return !onlyExits(body_, next); };
  if (llvm::count_if(body_.block(branch).successors, goesOn) < 2)
    return {};
  const std::vector<BlockId> region = regionOf(branch);
  std::set<BlockId> joins = joinsOf(branch, region);
  const LoopId left = loopLeftAt(branch);
  const auto isOutside = [&](BlockId id) { return !body_.flow.isInLoop(id, left); };
  if (left != noIndex) {
    // Threads may leave by different exits, one of them earlier in the body than the branch.
    for (const BlockId id : region)
      if (const Block& block = body_.block(id);
          isOutside(id) && block.predecessors.size() > 1 &&
          (block.loop == noIndex || body_.flow.loops()[block.loop].header != id))
        joins.insert(id);
    if (body_.block(branch).postDominator != noIndex)
      joins.insert(body_.block(branch).postDominator);
  }

  std::set<RegisterId> merged;
  for (const BlockId block : region) {
    const auto isMergedAt = [&](RegisterId id, BlockId join) {
      const std::uint32_t position = body_.block(join).position;
      const bool isAhead =
          position > body_.block(block).position || position <= body_.block(branch).position;
      return isAhead && blocksNeeding(id)[join];
    };
    const auto isMerged = [&](RegisterId id) {
      const auto isUsedOutside = [&](InstructionId use) {
        return isOutside(body_.flow.blockOf(use));
      };
      if (left != noIndex && !isOutside(block) && llvm::any_of(uses_[id], isUsedOutside))
        return true;
      return body_.definitions[id].size() > 1 &&
             llvm::any_of(joins, [&](BlockId join) { return isMergedAt(id, join); });
    };
    for (InstructionId id = body_.block(block).begin; id < body_.block(block).end; ++id)
      body_.function.forResultsOf(body_[id], [&](RegisterId result) {
        if (!merged.contains(result) && isMerged(result))
          merged.insert(result);
      });
  }
  return {merged.begin(), merged.end()};
}

} // namespace warplint::rewriter::ptx
