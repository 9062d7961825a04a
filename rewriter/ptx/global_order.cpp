#include "rewriter/ptx/global_order.h"

#include "rewriter/ptx/barriers.h"
#include "rewriter/ptx/insertion.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::rewriter::ptx {
namespace {

using sync::Pattern;
using Place = GlobalRepair::Place;

std::vector<const exec::Site*> sitesOfTimeline(const Conflict& conflict) {
  std::vector<const exec::Site*> sites;
  for (const sync::Party& party : conflict.hazard->timeline)
    if (const exec::Site* site = siteOf(*conflict.kernel, party))
      sites.push_back(site);
  return sites;
}

/// The last point that every way to both passes. They are in one function.
InsertionPoint commonPointOf(const InsertionPoint& first, const InsertionPoint& second) {
  const Body& body = *first.body;
  BlockId block = first.block;
  while (block != 0 && block != noIndex && !body.flow.dominates(block, second.block))
    block = body.block(block).dominator;
  if (block == first.block && (block != second.block || first.index <= second.index))
    return first;
  if (block == second.block || block == noIndex)
    return second;
  return InsertionPoint::before(body, body.block(block).end - 1);
}

/// One point in each function.
std::vector<InsertionPoint> pointsBeforeAll(const std::vector<InsertionPoint>& points) {
  std::vector<InsertionPoint> common;
  for (const InsertionPoint& point : points) {
    const auto own = std::ranges::find(common, point.body, &InsertionPoint::body);
    if (own == common.end())
      common.push_back(point);
    else
      *own = commonPointOf(*own, point);
  }
  return common;
}

/// The first wait that follows a bulk store in the text.
std::vector<const exec::Site*> waitAfter(const exec::KernelAnalysis& kernel,
                                         const exec::Site& store) {
  for (const exec::Site& site : llvm::make_second_range(kernel.sites))
    if (site.range.begin > store.range.begin &&
        site.operation.starts_with("cp.async.bulk.wait_group"))
      return {&site};
  return {};
}

std::vector<InsertionPoint> pointsOf(const Code& code, const GlobalRepair& repair) {
  std::vector<InsertionPoint> points;
  for (const exec::Site* site : repair.sites) {
    const InsertionPoint point = code.pointOf(*site);
    points.push_back(
        repair.place == Place::AfterEach ? InsertionPoint::after(*point.body, point.index) : point);
  }
  return repair.place == Place::BeforeAll ? pointsBeforeAll(points) : points;
}

} // namespace

std::optional<GlobalRepair> globalRepairOf(const Conflict& conflict) {
  if (conflict.hazard->fault == sync::Fault::GridDependency)
    return GlobalRepair{{"Wait for the kernel ahead", {"griddepcontrol.wait;"}},
                        Place::BeforeAll,
                        sitesOfTimeline(conflict)};
  switch (conflict.hazard->pattern) {
  case Pattern::FlagNotReleased:
  case Pattern::LoadNotReleased:
    return GlobalRepair{{"Insert a fence before the write of the flag", {"fence.acq_rel.gpu;"}},
                        Place::BeforeEach,
                        sitesOfTimeline(conflict)};
  case Pattern::FlagNotAcquired:
    return GlobalRepair{{"Insert a fence after the read of the flag", {"fence.acq_rel.gpu;"}},
                        Place::AfterEach,
                        sitesOfTimeline(conflict)};
  case Pattern::GlobalNotFenced:
    return GlobalRepair{{"Insert a proxy fence for global memory", {"fence.proxy.async.global;"}},
                        Place::BeforeEach,
                        {conflict.second}};
  case Pattern::BulkStoreInFlight:
    return GlobalRepair{{"Wait for the bulk store to finish", {"cp.async.bulk.wait_group 0;"}},
                        Place::AfterEach,
                        waitAfter(*conflict.kernel, *conflict.first)};
  default: return std::nullopt;
  }
}

std::optional<Conflict> conflictWithFlag(const Conflict& conflict) {
  if (conflict.hazard->pattern != Pattern::BlocksUnordered)
    return std::nullopt;
  const std::vector<const exec::Site*> flags = sitesOfTimeline(conflict);
  if (flags.empty())
    return std::nullopt;
  return Conflict{conflict.kernel, conflict.hazard, conflict.first, flags.front()};
}

std::vector<Fix> proposeGlobalOrder(const Placer& placer, std::span<const Conflict> conflicts) {
  std::vector<Conflict> early;
  for (const Conflict& conflict : conflicts)
    if (const auto withFlag = conflictWithFlag(conflict))
      early.push_back(*withFlag);
  if (!early.empty())
    return proposeBarriers(placer, early, Remedy::BlockBarrier);

  const std::optional<GlobalRepair> first = globalRepairOf(conflicts.front());
  if (!first || first->sites.empty())
    return {};
  std::vector<InsertionPoint> points;
  for (const Conflict& conflict : conflicts) {
    const std::optional<GlobalRepair> repair = globalRepairOf(conflict);
    if (!repair || repair->addition.title != first->addition.title)
      continue;
    for (const InsertionPoint& point : pointsOf(placer.code(), *repair))
      if (!llvm::is_contained(points, point))
        points.push_back(point);
  }
  return {addAt(points, first->addition)};
}

} // namespace warplint::rewriter::ptx
