#include "reports/html/listing.h"

#include "reports/escape.h"
#include "reports/excerpt.h"
#include "reports/hunks.h"

#include "llvm/ADT/MapVector.h"

#include <algorithm>
#include <map>
#include <set>

namespace warplint::reports::html {
namespace {

constexpr unsigned contextLines = 2;
/// A stretch this short between two marks is shown, since the missing barrier belongs there.
constexpr unsigned maxBridgedLines = 5;

struct Mark {
  Location location;
  /// Empty for the finding's own place.
  std::string note;
};

Markup row(const std::string& classes, const std::string& number, const Markup& code) {
  return element("div.row" + classes, element("span.number", number) + element("code", code));
}

Markup plainRow(const SourceText& source, unsigned line) {
  return row("", std::to_string(line), shorten(source.line(line), maxExcerptBytes));
}

Markup gapRow() {
  return row(".gap", "⋮", {});
}

Markup markedRows(const SourceText& source, const std::vector<const Mark*>& marks) {
  const Mark& first = *marks.front();
  const Excerpt excerpt = excerptOf(source, first.location);
  Markup rows =
      row(first.note.empty() ? ".primary" : ".related", std::to_string(first.location.line),
          excerpt.before + element("mark", excerpt.marked) + excerpt.after);
  for (const Mark* mark : marks)
    if (!mark->note.empty())
      rows += element("div.remark", mark->note);
  return rows;
}

unsigned lastLine(const SourceText& source) {
  return source.lineOf(std::max<std::size_t>(source.text().size(), 1) - 1);
}

Markup frame(const std::string& kind, const std::string& path, const Markup& rows) {
  return element(
      "figure.listing",
      element("figcaption", element("b", kind) + element("span", path, {{"title", path}})) +
          element("div.rows", rows));
}

Markup listing(const std::string& kind, const SourceText& source, const std::vector<Mark>& marks,
               Files& files) {
  std::map<unsigned, std::vector<const Mark*>> marksByLine;
  std::set<unsigned> shown;
  for (const Mark& mark : marks) {
    const unsigned line = mark.location.line;
    marksByLine[line].push_back(&mark);
    const unsigned last = std::min(line + contextLines, lastLine(source));
    for (unsigned near = std::max(line, contextLines + 1) - contextLines; near <= last; ++near)
      shown.insert(near);
  }

  Markup rows;
  unsigned next = shown.empty() ? 0 : *shown.begin();
  for (const unsigned line : shown) {
    if (line - next > maxBridgedLines)
      rows += gapRow();
    else
      for (; next < line; ++next)
        rows += plainRow(source, next);
    const auto marked = marksByLine.find(line);
    rows +=
        marked == marksByLine.end() ? plainRow(source, line) : markedRows(source, marked->second);
    next = line + 1;
  }
  return frame(kind, files.displayPath(source.name()), rows);
}

using MarksByFile =
    llvm::MapVector<std::string, std::vector<Mark>, std::map<std::string, unsigned>>;

Markup pane(const std::string& kind, const MarksByFile& marksByFile, Files& files) {
  Markup content;
  for (const auto& [file, marks] : marksByFile)
    if (const SourceText* source = files.text(file))
      content += listing(kind, *source, marks, files);
  return content.empty() ? content : element("div.pane", content);
}

Markup hunkRows(const Hunk& hunk, const SourceText& source) {
  Markup rows;
  unsigned line = std::max(hunk.line, contextLines + 1) - contextLines;
  for (; line < hunk.line; ++line)
    rows += plainRow(source, line);
  for (const std::string& text : hunk.removed)
    rows += row(".removed", "− " + std::to_string(line++), shorten(text, maxPatchLineBytes));
  for (const std::string& text : hunk.added)
    rows += row(".added", "+", shorten(text, maxPatchLineBytes));
  if (line <= lastLine(source))
    rows += plainRow(source, line);
  return rows;
}

} // namespace

Markup listings(const Finding& finding, Files& files) {
  MarksByFile inSource;
  MarksByFile inInput;
  inInput[finding.location.file].push_back({finding.location, ""});
  if (const auto source = files.findSource(finding.source, finding.location))
    inSource[source->file].push_back({*source, ""});

  for (const Related& related : finding.related) {
    const auto source = files.findSource(related.source, related.location);
    if (source && !files.isLibraryStep(finding, related))
      inSource[source->file].push_back({*source, related.message});
    // An inlining step shares its line of the input with an access.
    std::vector<Mark>& marks = inInput[related.location.file];
    const bool isOtherAccess = &related == &finding.related.front() && !source;
    if (isOtherAccess || std::ranges::count(marks, related.location, &Mark::location) == 0)
      marks.push_back({related.location, related.message});
  }
  return element("div.panes", pane("source", inSource, files) + pane("IR", inInput, files));
}

Markup patch(const Fix& fix, Files& files) {
  llvm::MapVector<std::string, Markup, std::map<std::string, unsigned>> rowsByFile;
  for (const Hunk& hunk : hunksOf(fix, files)) {
    Markup& rows = rowsByFile[hunk.file];
    rows += (rows.empty() ? Markup() : gapRow()) + hunkRows(hunk, *files.text(hunk.file));
  }
  Markup content;
  for (const auto& [file, rows] : rowsByFile)
    content += frame("patch", files.displayPath(file), rows);
  return content;
}

} // namespace warplint::reports::html
