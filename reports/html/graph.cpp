#include "reports/html/drawing.h"

#include <algorithm>
#include <map>

namespace warplint::reports::html {
namespace {

constexpr int nodeCharacters = 24;
constexpr int labelCharacters = 22;
constexpr int nodeWidth = nodeCharacters * characterWidth + 16;
constexpr int nodeHeight = 3 * lineHeight + 10;
constexpr int columnGap = labelCharacters * characterWidth + 24;
constexpr int rowHeight = nodeHeight + 40;
/// How far each returning edge dips below the one before.
constexpr int returnDepth = 3 * lineHeight + 18;
constexpr int margin = 2;

struct Cell {
  int column = 0;
  int row = 0;
};

/// Puts each node one column right of the first node that points to it.
class Layout {
public:
  explicit Layout(std::span<const WitnessEdge> edges) {
    for (const WitnessEdge& edge : edges) {
      place(edge.from, 0);
      place(edge.to, cells_.at(edge.from).column + 1);
    }
  }

  const std::map<std::string, Cell>& cells() const { return cells_; }
  int width() const { return static_cast<int>(rows_.size()) * (nodeWidth + columnGap) - columnGap; }
  int height() const { return std::ranges::max(rows_) * rowHeight; }

  Coordinates centreOf(const std::string& node) const {
    const Cell cell = cells_.at(node);
    const int top = (height() - rows_[cell.column] * rowHeight) / 2;
    return {margin + cell.column * (nodeWidth + columnGap) + nodeWidth / 2,
            top + cell.row * rowHeight + rowHeight / 2};
  }

private:
  void place(const std::string& node, int column) {
    if (cells_.contains(node))
      return;
    rows_.resize(std::max<std::size_t>(rows_.size(), column + 1));
    cells_[node] = {column, rows_[column]++};
  }

  std::map<std::string, Cell> cells_;
  /// How many nodes each column holds.
  std::vector<int> rows_;
};

Markup drawEdge(const WitnessEdge& edge, const Markup& line, Coordinates labelCentre,
                int characters) {
  return element("g.edge", element("title", edge.label) + line +
                               textBlock("text", labelCentre, wrap(edge.label, characters, 3)));
}

Markup drawForward(const WitnessEdge& edge, Coordinates from, Coordinates to) {
  from.x += nodeWidth / 2;
  to.x -= nodeWidth / 2 + 1;
  const int lines = static_cast<int>(wrap(edge.label, labelCharacters, 3).size());
  const Coordinates labelCentre{from.x + columnGap / 2 - 4, from.y - lines * lineHeight / 2 - 2};
  const int bend = columnGap / 6;
  return drawEdge(edge, curvedArrow(from, {to.x - bend, from.y}, {to.x - bend, to.y}, to),
                  labelCentre, labelCharacters);
}

/// Runs down to `floor`, along it, and up again.
Markup drawReturn(const WitnessEdge& edge, Coordinates from, Coordinates to, int floor) {
  constexpr int spread = nodeWidth / 5;
  from = {from.x + spread, from.y + nodeHeight / 2};
  to = {to.x - spread, to.y + nodeHeight / 2 + 1};
  const int lines = static_cast<int>(wrap(edge.label, 2 * labelCharacters, 3).size());
  return drawEdge(edge, polylineArrow({from, {from.x, floor}, {to.x, floor}, to}),
                  {(from.x + to.x) / 2, floor + lines * lineHeight / 2 + 4}, 2 * labelCharacters);
}

} // namespace

Markup graph(std::span<const WitnessEdge> edges) {
  const Layout layout(edges);
  Markup content;
  int bottom = layout.height();
  for (const WitnessEdge& edge : edges) {
    const Coordinates from = layout.centreOf(edge.from);
    const Coordinates to = layout.centreOf(edge.to);
    if (layout.cells().at(edge.to).column == layout.cells().at(edge.from).column + 1) {
      content += drawForward(edge, from, to);
    } else {
      content += drawReturn(edge, from, to, bottom + margin);
      bottom += returnDepth;
    }
  }
  for (const auto& [name, cell] : layout.cells()) {
    const Coordinates centre = layout.centreOf(name);
    content += element("g.node", element("title", name) + box(centre, nodeWidth, nodeHeight) +
                                     textBlock("text", centre, wrap(name, nodeCharacters, 3)));
  }
  return canvas("svg.graph", "Graph of the witness", {layout.width() + 2 * margin, bottom},
                content);
}

} // namespace warplint::reports::html
