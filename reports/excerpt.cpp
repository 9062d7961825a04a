#include "reports/excerpt.h"

#include "reports/escape.h"

#include <algorithm>

namespace warplint::reports {

Excerpt excerptOf(const SourceText& source, const Location& location) {
  constexpr std::size_t maxBytesBefore = maxExcerptBytes / 2;
  const std::string_view line = source.line(location.line);
  const auto offsetOf = [&](unsigned column) {
    return characterStart(line, std::max(column, 1U) - 1);
  };
  const std::size_t begin = offsetOf(location.column);
  const std::size_t end = location.endLine > location.line
                              ? line.size()
                              : std::max(begin, offsetOf(location.endColumn));

  const bool cutsStart = line.size() > maxExcerptBytes && begin > maxBytesBefore;
  const std::size_t first = cutsStart ? characterStart(line, begin - maxBytesBefore) : 0;
  const std::size_t last = characterStart(line, first + maxExcerptBytes);
  const std::size_t markEnd = std::min(end, last);
  return {(cutsStart ? "..." : "") + std::string(line.substr(first, begin - first)),
          std::string(line.substr(begin, markEnd - begin)),
          std::string(line.substr(markEnd, last - markEnd)) + (last < line.size() ? "..." : "")};
}

} // namespace warplint::reports
