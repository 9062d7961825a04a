#include "reports/html/drawing.h"

#include "reports/escape.h"

#include <cmath>
#include <numbers>

namespace warplint::reports::html {
namespace {

std::string coordinates(Coordinates point) {
  return std::to_string(point.x) + "," + std::to_string(point.y);
}

/// `path` ends at `tip`, which it reaches from the direction of `behind`.
Markup arrow(const std::string& path, Coordinates behind, Coordinates tip) {
  const double radians = std::atan2(tip.y - behind.y, tip.x - behind.x);
  const std::string placement = "translate(" + coordinates(tip) + ") rotate(" +
                                std::to_string(std::lround(radians * 180 / std::numbers::pi)) + ")";
  return element("path.shaft", {}, {{"d", path}}) +
         element("path.head", {}, {{"d", "M1,0 L-8,-4.5 L-8,4.5 Z"}, {"transform", placement}});
}

} // namespace

std::vector<std::string> wrap(std::string_view text, std::size_t width, std::size_t maxLines) {
  std::vector<std::string> lines;
  while (text.size() > width && lines.size() + 1 < maxLines) {
    std::size_t end = text.rfind(' ', width);
    // An instruction's name has no space, but reads well when broken before a dot.
    if (end == std::string_view::npos)
      end = text.rfind('.', width);
    if (end == std::string_view::npos || end == 0)
      end = characterStart(text, width);
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(text[end] == ' ' ? end + 1 : end);
  }
  lines.push_back(shorten(text, width));
  return lines;
}

Markup textBlock(const std::string& selector, Coordinates centre,
                 std::span<const std::string> lines) {
  Markup block;
  int y = centre.y - (static_cast<int>(lines.size()) - 1) * lineHeight / 2;
  for (const std::string& line : lines) {
    block += element(selector, line, {{"x", centre.x}, {"y", y}});
    y += lineHeight;
  }
  return block;
}

Markup box(Coordinates centre, int width, int height) {
  return element("rect", {},
                 {{"x", centre.x - width / 2},
                  {"y", centre.y - height / 2},
                  {"width", width},
                  {"height", height},
                  {"rx", 6}});
}

Markup line(const std::string& selector, Coordinates from, Coordinates to) {
  return element(selector, {}, {{"x1", from.x}, {"y1", from.y}, {"x2", to.x}, {"y2", to.y}});
}

Markup polylineArrow(const std::vector<Coordinates>& points) {
  std::string path;
  for (const Coordinates point : points)
    path += (path.empty() ? "M" : " L") + coordinates(point);
  return arrow(path, points[points.size() - 2], points.back());
}

Markup curvedArrow(Coordinates from, Coordinates fromControl, Coordinates toControl,
                   Coordinates to) {
  return arrow("M" + coordinates(from) + " C" + coordinates(fromControl) + " " +
                   coordinates(toControl) + " " + coordinates(to),
               toControl, to);
}

Markup canvas(const std::string& selector, const std::string& title, Coordinates size,
              const Markup& content) {
  const std::string viewBox = "0 0 " + std::to_string(size.x) + " " + std::to_string(size.y);
  return element("div.picture", element(selector, content,
                                        {{"viewBox", viewBox},
                                         {"width", size.x},
                                         {"height", size.y},
                                         {"role", "img"},
                                         {"aria-label", title}}));
}

} // namespace warplint::reports::html
