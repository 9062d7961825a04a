// One line of a file, split round the stretch that a finding points at.
#pragma once

#include "warplint/source.h"

#include <string>

namespace warplint::reports {

/// Not escaped. A long line is cut down to the part round the start of `marked`.
struct Excerpt {
  std::string before;
  std::string marked;
  std::string after;
};

/// The first line of `location`, which lies in `source`.
Excerpt excerptOf(const SourceText& source, const Location& location);

/// The most bytes of a line that a report shows.
constexpr std::size_t maxExcerptBytes = 200;

} // namespace warplint::reports
