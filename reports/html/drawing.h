// The pictures of a witness, as inline SVG, and the shapes that they share.
#pragma once

#include "reports/html/markup.h"
#include "warplint/report.h"

#include <span>
#include <string>
#include <vector>

namespace warplint::reports::html {

/// One column for each lane, with time running down. `steps` is not empty.
Markup timeline(std::span<const WitnessStep> steps);

/// Nodes from left to right; an edge that closes a cycle returns below them. `edges` is not empty.
Markup graph(std::span<const WitnessEdge> edges);

struct Coordinates {
  int x = 0;
  int y = 0;
};

/// The pictures set their text in a monospaced font, so its size is known without a browser.
constexpr int characterWidth = 7;
constexpr int lineHeight = 15;

/// Breaks `text` into at most `maxLines` lines of `width` characters.
std::vector<std::string> wrap(std::string_view text, std::size_t width, std::size_t maxLines);

/// Lines of text, centred on `centre`.
Markup textBlock(const std::string& selector, Coordinates centre,
                 std::span<const std::string> lines);

Markup box(Coordinates centre, int width, int height);

Markup line(const std::string& selector, Coordinates from, Coordinates to);

/// Through two or more points, with its head at the last.
Markup polylineArrow(const std::vector<Coordinates>& points);

/// A cubic curve with its head at `to`.
Markup curvedArrow(Coordinates from, Coordinates fromControl, Coordinates toControl,
                   Coordinates to);

Markup canvas(const std::string& selector, const std::string& title, Coordinates size,
              const Markup& content);

} // namespace warplint::reports::html
