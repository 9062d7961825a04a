#include "reports/html/drawing.h"

#include "reports/escape.h"

#include <cmath>

namespace warplint::reports::html {
namespace {

std::string coordinates(Point point) {
  return std::to_string(point.x) + "," + std::to_string(point.y);
}

} // namespace

std::vector<std::string> wrap(std::string_view text, std::size_t width, std::size_t maxLines) {
  std::vector<std::string> lines;
  while (text.size() > width && lines.size() + 1 < maxLines) {
    // Instruction names are long and have no spaces, but read well when broken before a dot.
    std::size_t end = text.find_last_of(" .", width);
    if (end == std::string_view::npos || end == 0)
      end = characterStart(text, width);
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(text[end] == ' ' ? end + 1 : end);
  }
  lines.push_back(shorten(text, width));
  return lines;
}

Markup textBlock(const std::string& selector, Point centre, std::span<const std::string> lines) {
  Markup block;
  int y = centre.y - (static_cast<int>(lines.size()) - 1) * lineHeight / 2;
  for (const std::string& line : lines) {
    block += element(selector, line, {{"x", centre.x}, {"y", y}});
    y += lineHeight;
  }
  return block;
}

Markup box(Point centre, int width, int height) {
  return element("rect", {},
                 {{"x", centre.x - width / 2},
                  {"y", centre.y - height / 2},
                  {"width", width},
                  {"height", height},
                  {"rx", 6}});
}

Markup arrow(Point from, Point fromControl, Point toControl, Point to) {
  constexpr double degreesPerRadian = 57.29578;
  const long angle =
      std::lround(std::atan2(to.y - toControl.y, to.x - toControl.x) * degreesPerRadian);
  const std::string curve = "M" + coordinates(from) + " C" + coordinates(fromControl) + " " +
                            coordinates(toControl) + " " + coordinates(to);
  const std::string placement =
      "translate(" + coordinates(to) + ") rotate(" + std::to_string(angle) + ")";
  return element("path.shaft", {}, {{"d", curve}}) +
         element("path.head", {}, {{"d", "M1,0 L-8,-4.5 L-8,4.5 Z"}, {"transform", placement}});
}

Markup canvas(const std::string& selector, const std::string& title, Point size,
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
