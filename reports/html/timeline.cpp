#include "reports/escape.h"
#include "reports/html/drawing.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

#include <algorithm>

namespace warplint::reports::html {
namespace {

constexpr std::size_t minCharacters = 16;
constexpr std::size_t maxCharacters = 30;
constexpr int laneGap = 36;
constexpr int headerHeight = 40;
constexpr int rowGap = 12;

std::string placeOf(const WitnessStep& step) {
  const std::string& file = step.source ? step.source->file : step.location.file;
  const unsigned line = step.source ? step.source->line : step.location.line;
  const std::string suffix = ":" + std::to_string(line);
  return shorten(llvm::sys::path::filename(file), maxCharacters - suffix.size()) + suffix;
}

/// "st.shared (thread 3)" is set with its operation on a line of its own.
std::vector<std::string> labelLines(std::string_view label, std::size_t width) {
  const std::size_t open = label.find(" (");
  if (open == std::string_view::npos || !label.ends_with(')'))
    return wrap(label, width, 3);
  std::vector<std::string> lines = wrap(label.substr(0, open), width, 2);
  llvm::append_range(lines, wrap(label.substr(open + 2, label.size() - open - 3), width, 2));
  return lines;
}

/// Two lanes that pass one barrier together are drawn side by side.
bool meet(const WitnessStep& earlier, const WitnessStep& later) {
  return !earlier.conflicting && !later.conflicting && earlier.location == later.location;
}

class Timeline {
public:
  explicit Timeline(std::span<const WitnessStep> steps) {
    for (const WitnessStep& step : steps) {
      if (std::ranges::count(lanes_, step.lane) == 0)
        lanes_.push_back(step.lane);
      std::size_t longest = std::max(step.lane.size(), placeOf(step).size());
      for (const std::string& line : labelLines(step.label, maxCharacters))
        longest = std::max(longest, line.size());
      characters_ = std::clamp(longest, characters_, maxCharacters);
    }
    for (const WitnessStep& step : steps)
      place(step);
  }

  Markup draw() const {
    const int height = bottom_ + rowGap;
    Markup content;
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane)
      content += drawLane(lane, height);
    content += drawLinks();
    for (const Placed& step : placed_)
      content += drawStep(step);
    const int width = static_cast<int>(lanes_.size()) * laneWidth();
    return canvas("svg.timeline", "Timeline of the witness", {width, height}, content);
  }

private:
  struct Placed {
    const WitnessStep* step = nullptr;
    std::vector<std::string> lines;
    Coordinates centre;
    int height = 0;
  };

  int boxWidth() const { return static_cast<int>(characters_) * characterWidth + 16; }
  int laneWidth() const { return boxWidth() + laneGap; }
  int laneCentre(std::size_t lane) const {
    return static_cast<int>(lane) * laneWidth() + laneWidth() / 2;
  }

  void place(const WitnessStep& step) {
    Placed next{&step, labelLines(step.label, characters_)};
    next.height = static_cast<int>(next.lines.size() + 1) * lineHeight + 10;
    next.centre = {laneCentre(std::ranges::find(lanes_, step.lane) - lanes_.begin()),
                   bottom_ + rowGap + next.height / 2};
    const auto takesThePlace = [&](const Placed& other) {
      return other.centre.y == placed_.back().centre.y && other.centre.x == next.centre.x;
    };
    if (!placed_.empty() && meet(*placed_.back().step, step) &&
        std::ranges::none_of(placed_, takesThePlace))
      next.centre.y = placed_.back().centre.y;
    bottom_ = std::max(bottom_, next.centre.y + next.height / 2);
    placed_.push_back(std::move(next));
  }

  Markup drawLane(std::size_t lane, int height) const {
    const int x = laneCentre(lane);
    return element("g.lane", element("title", lanes_[lane]) +
                                 box({x, height / 2}, laneWidth() - 6, height) +
                                 line("line", {x, headerHeight}, {x, height}) +
                                 textBlock("text.name", {x, headerHeight / 2 + 2},
                                           wrap(lanes_[lane], characters_, 2)));
  }

  Markup drawStep(const Placed& placed) const {
    const WitnessStep& step = *placed.step;
    const Coordinates centre = placed.centre;
    const int placeY = centre.y + static_cast<int>(placed.lines.size()) * lineHeight / 2;
    return element(step.conflicting ? "g.step.conflict" : "g.step",
                   element("title", step.label) + box(centre, boxWidth(), placed.height) +
                       textBlock("text", {centre.x, centre.y - lineHeight / 2}, placed.lines) +
                       element("text.place", placeOf(step), {{"x", centre.x}, {"y", placeY}}));
  }

  Markup drawLinks() const {
    Markup links;
    const Placed* previous = nullptr;
    const Placed* lastConflict = nullptr;
    for (const Placed& current : placed_) {
      if (previous && previous->centre.y == current.centre.y)
        links += line("line.meeting", previous->centre, current.centre);
      if (lastConflict && current.step->conflicting)
        links += drawConflict(lastConflict->centre, current.centre);
      previous = &current;
      lastConflict = current.step->conflicting ? &current : lastConflict;
    }
    return links;
  }

  /// Along the first step's own row, then down the gap beside the second, so it crosses no step.
  Markup drawConflict(Coordinates first, Coordinates second) const {
    const int side = first.x > second.x ? 1 : -1;
    const int gapX = second.x + side * (laneWidth() / 2 - 2);
    const Coordinates end{second.x + side * (boxWidth() / 2 + 1), second.y};
    return element("g.conflict", polylineArrow({first, {gapX, first.y}, {gapX, second.y}, end}));
  }

  std::vector<std::string> lanes_;
  std::vector<Placed> placed_;
  /// The longest line of text in a box.
  std::size_t characters_ = minCharacters;
  int bottom_ = headerHeight - rowGap;
};

} // namespace

Markup timeline(std::span<const WitnessStep> steps) {
  return Timeline(steps).draw();
}

} // namespace warplint::reports::html
