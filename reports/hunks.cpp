#include "reports/hunks.h"

#include <span>

namespace warplint::reports {
namespace {

std::vector<std::string> splitLines(std::string text) {
  const SourceText lines("", std::move(text));
  std::vector<std::string> result;
  for (unsigned line = 1; lines.lineStart(line) < lines.text().size(); ++line)
    result.emplace_back(lines.line(line));
  return result;
}

void dropUnchangedLines(Hunk& hunk) {
  const auto bothHaveLines = [&] { return !hunk.removed.empty() && !hunk.added.empty(); };
  while (bothHaveLines() && hunk.removed.back() == hunk.added.back()) {
    hunk.removed.pop_back();
    hunk.added.pop_back();
  }
  while (bothHaveLines() && hunk.removed.front() == hunk.added.front()) {
    hunk.removed.erase(hunk.removed.begin());
    hunk.added.erase(hunk.added.begin());
    ++hunk.line;
  }
}

bool fits(const Edit& edit, const SourceText& source) {
  return edit.offset <= source.text().size() && edit.length <= source.text().size() - edit.offset;
}

/// Takes from the front of `edits` those that share lines with the first.
Hunk takeHunk(std::span<const Edit>& edits, const SourceText& source) {
  const unsigned firstLine = source.lineOf(edits.front().offset);
  const std::size_t begin = source.lineStart(firstLine);
  unsigned lastLine = firstLine;
  std::size_t copied = begin;
  std::string patched;
  for (; !edits.empty(); edits = edits.subspan(1)) {
    const Edit& edit = edits.front();
    if (edit.file != source.name() || !fits(edit, source) || edit.offset < copied ||
        source.lineOf(edit.offset) > lastLine)
      break;
    patched.append(source.slice({copied, edit.offset})).append(edit.text);
    copied = edit.offset + edit.length;
    lastLine = source.lineOf(copied);
  }
  const std::size_t end = source.lineStart(lastLine + 1);
  patched.append(source.slice({copied, end}));

  Hunk hunk{source.name(), firstLine, splitLines(std::string(source.slice({begin, end}))),
            splitLines(std::move(patched))};
  dropUnchangedLines(hunk);
  return hunk;
}

} // namespace

std::vector<Hunk> hunksOf(const Fix& fix, Files& files) {
  std::vector<Hunk> hunks;
  std::span<const Edit> edits = fix.edits;
  while (!edits.empty()) {
    const SourceText* source = files.text(edits.front().file);
    if (source && fits(edits.front(), *source))
      hunks.push_back(takeHunk(edits, *source));
    else
      edits = edits.subspan(1);
  }
  return hunks;
}

} // namespace warplint::reports
