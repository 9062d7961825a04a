#include "reports/html/drawing.h"

#include "llvm/Support/Path.h"

#include <algorithm>

namespace warplint::reports::html {
namespace {

constexpr int labelCharacters = 32;
constexpr int boxWidth = labelCharacters * characterWidth + 20;
constexpr int laneGap = 22;
constexpr int laneWidth = boxWidth + laneGap;
constexpr int headerHeight = 44;
constexpr int rowGap = 10;
/// Room on the left for the arrow between the conflicting steps of one lane.
constexpr int margin = 26;

struct PlacedStep {
  const WitnessStep* step = nullptr;
  std::vector<std::string> lines;
  Point centre;
  int height = 0;
};

int laneCentre(std::size_t lane) {
  return margin + static_cast<int>(lane) * laneWidth + laneWidth / 2;
}

std::string placeOf(const WitnessStep& step) {
  const std::string& file = step.source ? step.source->file : step.location.file;
  const unsigned line = step.source ? step.source->line : step.location.line;
  return llvm::sys::path::filename(file).str() + ":" + std::to_string(line);
}

/// Two lanes that pass one barrier together are drawn side by side.
bool meet(const WitnessStep& earlier, const WitnessStep& later) {
  return !earlier.conflicting && !later.conflicting && earlier.label == later.label &&
         earlier.location == later.location;
}

std::vector<PlacedStep> placeSteps(std::span<const WitnessStep> steps,
                                   const std::vector<std::string>& lanes) {
  std::vector<PlacedStep> placed;
  int bottom = headerHeight;
  for (const WitnessStep& step : steps) {
    PlacedStep next{&step, wrap(step.label, labelCharacters, 2)};
    next.height = static_cast<int>(next.lines.size() + 1) * lineHeight + 10;
    next.centre = {laneCentre(std::ranges::find(lanes, step.lane) - lanes.begin()),
                   bottom + rowGap + next.height / 2};
    const auto isBeside = [&](const PlacedStep& other) {
      return other.centre.y == placed.back().centre.y && other.centre.x == next.centre.x;
    };
    if (!placed.empty() && meet(*placed.back().step, step) &&
        std::ranges::none_of(placed, isBeside))
      next.centre.y = placed.back().centre.y;
    bottom = next.centre.y + next.height / 2;
    placed.push_back(std::move(next));
  }
  return placed;
}

Markup drawLane(const std::string& name, int x, int height) {
  return element(
      "g.lane",
      element("title", name) + box({x, height / 2}, laneWidth - 8, height) +
          element("line", {}, {{"x1", x}, {"x2", x}, {"y1", headerHeight - 4}, {"y2", height}}) +
          textBlock("text.name", {x, headerHeight / 2}, wrap(name, labelCharacters, 2)));
}

Markup drawStep(const PlacedStep& placed) {
  const WitnessStep& step = *placed.step;
  const Point centre = placed.centre;
  const int placeY = centre.y + static_cast<int>(placed.lines.size()) * lineHeight / 2;
  return element(
      step.conflicting ? "g.step.conflict" : "g.step",
      element("title", step.label + ", at " + placeOf(step)) +
          box(centre, boxWidth, placed.height) +
          textBlock("text", {centre.x, centre.y - lineHeight / 2}, placed.lines) +
          textBlock("text.place", {centre.x, placeY}, wrap(placeOf(step), labelCharacters, 1)));
}

/// Runs in the gaps between lanes, where it crosses no step.
Markup drawConflict(Point first, Point second) {
  const int towardsSecond = second.x > first.x ? 1 : -1;
  const int towardsFirst = first.x > second.x ? 1 : -1;
  const Point from{first.x + towardsSecond * boxWidth / 2, first.y};
  const Point to{second.x + towardsFirst * (boxWidth / 2 + 1), second.y};
  const int reach = first.x == second.x ? margin + 8 : laneGap;
  return element("g.conflict", arrow(from, {from.x + towardsSecond * reach, from.y},
                                     {to.x + towardsFirst * reach, to.y}, to));
}

} // namespace

Markup timeline(std::span<const WitnessStep> steps) {
  std::vector<std::string> lanes;
  for (const WitnessStep& step : steps)
    if (std::ranges::count(lanes, step.lane) == 0)
      lanes.push_back(step.lane);
  const std::vector<PlacedStep> placed = placeSteps(steps, lanes);
  const int height = placed.back().centre.y + placed.back().height / 2 + 2 * rowGap;

  Markup content;
  for (std::size_t lane = 0; lane < lanes.size(); ++lane)
    content += drawLane(lanes[lane], laneCentre(lane), height);
  const PlacedStep* lastConflict = nullptr;
  for (std::size_t i = 0; i < placed.size(); ++i) {
    const Point centre = placed[i].centre;
    if (i > 0 && placed[i - 1].centre.y == centre.y)
      content += element(
          "line.meeting", {},
          {{"x1", placed[i - 1].centre.x}, {"x2", centre.x}, {"y1", centre.y}, {"y2", centre.y}});
    if (!placed[i].step->conflicting)
      continue;
    if (lastConflict)
      content += drawConflict(lastConflict->centre, centre);
    lastConflict = &placed[i];
  }
  for (const PlacedStep& step : placed)
    content += drawStep(step);
  const int width = margin + static_cast<int>(lanes.size()) * laneWidth;
  return canvas("svg.timeline", "Timeline of the witness", {width, height}, content);
}

} // namespace warplint::reports::html
