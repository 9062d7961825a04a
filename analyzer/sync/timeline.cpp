#include "analyzer/sync/timeline.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::sync {
namespace {

constexpr std::ptrdiff_t stepsBefore = 1;
/// Of a long stretch between the parties, this many steps at each end are shown.
constexpr std::ptrdiff_t stepsAtEachEnd = 3;

Action actionOf(SyncEvent::Kind kind) {
  switch (kind) {
  case SyncEvent::Kind::Arrive: return Action::Arrive;
  case SyncEvent::Kind::Fence: return Action::Fence;
  default: return Action::Wait;
  }
}

void addSteps(std::span<const SyncEvent> steps, const HazardLog& log, std::uint32_t since,
              std::vector<TimedParty>& events) {
  const auto start =
      llvm::partition_point(steps, [&](const SyncEvent& step) { return step.sequence < since; });
  for (auto step = start - std::min(stepsBefore, start - steps.begin()); step != steps.end();
       ++step) {
    if (step - start == stepsAtEachEnd && steps.end() - step > stepsAtEachEnd)
      step = steps.end() - stepsAtEachEnd;
    events.push_back(
        {log.party(step->actor, actionOf(step->kind)), step->actor.warp, step->sequence});
  }
}

} // namespace

std::vector<Party> buildTimeline(const Threads& threads, const HazardLog& log,
                                 const TimedParty& first, const TimedParty& second) {
  std::vector<TimedParty> events{first, second};
  addSteps(threads.steps(first.warp), log, first.sequence, events);
  if (second.warp != first.warp)
    addSteps(threads.steps(second.warp), log, first.sequence, events);
  llvm::sort(events, [](const auto& a, const auto& b) { return a.sequence < b.sequence; });
  std::vector<Party> timeline;
  timeline.reserve(events.size());
  for (const TimedParty& event : events)
    timeline.push_back(event.party);
  return timeline;
}

} // namespace warplint::sync
