#include "tools/check/unified_diff.h"

#include <algorithm>
#include <span>
#include <vector>

namespace warplint::tools {
namespace {

/// Each with its line end, if it has one.
using Lines = std::vector<std::string_view>;

constexpr std::size_t contextLines = 3;

Lines splitLines(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

/// One line removed or added, where so many lines of each text lie before it.
struct Change {
  std::size_t before = 0;
  std::size_t after = 0;
  bool added = false;

  std::size_t beforeEnd() const { return before + (added ? 0 : 1); }
  std::size_t afterEnd() const { return after + (added ? 1 : 0); }
};

/// Myers's algorithm. Entry `added` of row `count` is the number of old lines that can be passed
/// with `count` changes, `added` of them additions.
class ShortestEdit {
public:
  ShortestEdit(const Lines& before, const Lines& after) : before_(before), after_(after) {}

  std::vector<Change> find() {
    for (std::size_t count = 0;; ++count) {
      reach_.emplace_back();
      for (std::size_t added = 0; added <= count; ++added) {
        std::size_t old = count == 0 ? 0 : lastChange(count, added).beforeEnd();
        std::size_t fresh = old + 2 * added - count;
        for (; old < before_.size() && fresh < after_.size() && before_[old] == after_[fresh];
             ++old)
          ++fresh;
        reach_.back().push_back(old);
        if (old >= before_.size() && fresh >= after_.size())
          return trace(count, added);
      }
    }
  }

private:
  Change lastChange(std::size_t count, std::size_t added) const {
    const std::vector<std::size_t>& earlier = reach_[count - 1];
    const bool adds = added == count || (added > 0 && earlier[added] < earlier[added - 1]);
    const std::size_t addedEarlier = adds ? added - 1 : added;
    const std::size_t old = earlier[addedEarlier];
    return {old, old + 2 * addedEarlier - (count - 1), adds};
  }

  std::vector<Change> trace(std::size_t count, std::size_t added) const {
    std::vector<Change> changes(count);
    for (; count > 0; --count) {
      changes[count - 1] = lastChange(count, added);
      added -= changes[count - 1].added ? 1 : 0;
    }
    return changes;
  }

  const Lines& before_;
  const Lines& after_;
  std::vector<std::vector<std::size_t>> reach_;
};

void writeLine(std::string& out, char mark, std::string_view line) {
  (out += mark) += line;
  if (!line.ends_with('\n'))
    out += "\n\\ No newline at end of file\n";
}

std::string spellRange(std::size_t begin, std::size_t end) {
  return std::to_string(begin == end ? begin : begin + 1) + "," + std::to_string(end - begin);
}

std::string writeHunk(std::span<const Change> changes, const Lines& before, const Lines& after) {
  const Change& first = changes.front();
  const Change& last = changes.back();
  const std::size_t lead = std::min(contextLines, first.before);
  const std::size_t trail = std::min(contextLines, before.size() - last.beforeEnd());
  std::string hunk = "@@ -" + spellRange(first.before - lead, last.beforeEnd() + trail) + " +" +
                     spellRange(first.after - lead, last.afterEnd() + trail) + " @@\n";
  std::size_t next = first.before - lead;
  const auto keepUntil = [&](std::size_t end) {
    for (; next < end; ++next)
      writeLine(hunk, ' ', before[next]);
  };
  for (const Change& change : changes) {
    keepUntil(change.before);
    if (change.added)
      writeLine(hunk, '+', after[change.after]);
    else
      writeLine(hunk, '-', before[next++]);
  }
  keepUntil(next + trail);
  return hunk;
}

/// As git does: in C's quotes if the name holds a quote, a backslash or a control character.
std::string spellName(const std::string& name) {
  std::string escaped;
  for (const unsigned char letter : name) {
    if (letter < ' ' || letter == '"' || letter == '\\')
      escaped += {'\\', static_cast<char>('0' + letter / 64),
                  static_cast<char>('0' + letter / 8 % 8), static_cast<char>('0' + letter % 8)};
    else
      escaped += static_cast<char>(letter);
  }
  if (escaped != name)
    return '"' + escaped + '"';
  return name.find(' ') == std::string::npos ? name : name + "\t";
}

} // namespace

// With a "diff --git" line, git would take the path from the repository's root, and silently pass
// over the file when run in a subfolder.
std::string diffHeader(const std::string& path) {
  return "--- " + spellName("a/" + path) + "\n+++ " + spellName("b/" + path) + "\n";
}

std::string diffHunks(std::string_view before, std::string_view after) {
  const Lines oldLines = splitLines(before);
  const Lines newLines = splitLines(after);
  const std::vector<Change> changes = ShortestEdit(oldLines, newLines).find();
  const auto areApart = [](const Change& first, const Change& second) {
    return second.before - first.beforeEnd() > 2 * contextLines;
  };
  std::string hunks;
  for (auto first = changes.begin(); first != changes.end();) {
    auto end = std::adjacent_find(first, changes.end(), areApart);
    if (end != changes.end())
      ++end;
    hunks += writeHunk({first, end}, oldLines, newLines);
    first = end;
  }
  return hunks;
}

} // namespace warplint::tools
