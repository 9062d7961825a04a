#include "rewriter/cuda/gaps.h"

#include "rewriter/lines.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace warplint::rewriter::cuda {
namespace {

using Kind = Statement::Kind;

std::optional<Spot> spotAt(const SourceFile& file, const SourcePosition& position) {
  const SourceText& text = file.text;
  const std::string_view line = text.line(position.line);
  const std::size_t firstLetter = line.find_first_not_of(" \t");
  if (firstLetter == std::string_view::npos)
    return std::nullopt;
  const std::size_t column = position.column > line.size() ? 0 : position.column;
  const std::size_t offset = text.lineStart(position.line) + std::max(column, firstLetter + 1) - 1;
  Spot spot{&file, pathInFunction(file.statements, offset)};
  if (spot.path.empty())
    return std::nullopt;
  // A kernel's exit is at its closing brace.
  if (spot.path.size() == 1 && !spot.statement().children.empty() &&
      offset >= spot.statement().children.back().range.end)
    return Spot{&file, {spot.path.front(), &spot.statement().children.back()}};
  // nvcc often gives the column of the `if` or `for` that starts the line.
  while (spot.statement().kind != Kind::Other && !spot.statement().children.empty() &&
         text.lineOf(spot.statement().children.front().range.begin) == position.line)
    spot.path.push_back(&spot.statement().children.front());
  return spot.path.size() >= 2 ? std::optional(spot) : std::nullopt;
}

/// Whether the stretch of code that `gap` lies in holds `spot`.
bool encloses(const Gap& gap, const Spot& spot) {
  return llvm::is_contained(spot.path,
                            gap.needsBraces() ? &gap.spot.statement() : &gap.spot.parent());
}

bool follows(const Gap& gap, const Spot& spot) {
  return encloses(gap, spot) && gap.offset() >= spot.statement().range.end;
}

bool precedes(const Gap& gap, const Spot& spot) {
  return encloses(gap, spot) && gap.offset() <= spot.statement().range.begin;
}

const Statement* innermostCommon(const Spot& one, const Spot& other,
                                 llvm::function_ref<bool(const Statement&)> wanted) {
  for (const Statement* statement : llvm::reverse(one.path))
    if (wanted(*statement) && llvm::is_contained(other.path, statement))
      return statement;
  return nullptr;
}

/// The gaps on one side of `spot` and of each statement round it, and at the end of its loops.
void addGapsAround(const Spot& inner, Side side, std::vector<Gap>& gaps) {
  for (Spot spot = inner; spot.path.size() >= 2; spot.path.pop_back()) {
    const Statement& statement = spot.statement();
    const bool isBracedBody = statement.kind == Kind::Block && statement.headEnd != 0;
    if (!isBracedBody && !(side == Side::After && statement.jumps))
      gaps.push_back({spot, side});
    if (isBracedBody && side == Side::After && spot.parent().kind == Kind::Loop &&
        !statement.children.empty()) {
      Gap end{spot, statement.children.back().jumps ? Side::Before : Side::After};
      end.spot.path.push_back(&statement.children.back());
      gaps.push_back(end);
    }
  }
}

/// A pragma or comment directly above a statement belongs to it.
Edit insertAbove(const SourceText& text, std::size_t offset, std::span<const std::string> lines) {
  Edit edit = insertBefore(text, offset, lines);
  if (!startsLine(text, offset))
    return edit;
  for (unsigned line = text.lineOf(offset) - 1; line > 0; --line) {
    const llvm::StringRef above = llvm::StringRef(text.line(line)).ltrim();
    if (!above.starts_with("#pragma") && !above.starts_with("//"))
      break;
    edit.offset = text.lineStart(line);
  }
  return edit;
}

Edit closingBrace(const Gap& gap) {
  const SourceText& text = gap.spot.file->text;
  const Statement& body = gap.spot.statement();
  if (text.lineOf(body.headEnd) == text.lineOf(body.range.begin))
    return {text.name(), body.range.end, 0, " }"};
  return insertAfter(text, {gap.spot.parent().range.begin, body.range.end}, {{"}"}});
}

} // namespace

unsigned Spot::depthIn(Kind kind) const {
  return llvm::count_if(llvm::drop_end(path),
                        [&](const Statement* outer) { return outer->kind == kind; });
}

std::size_t Gap::offset() const {
  return side == Side::Before ? spot.statement().range.begin : spot.statement().range.end;
}

std::vector<Spot> spotsOf(const exec::Site& site, const FileLookup& files) {
  std::vector<Spot> spots;
  for (const SourcePosition& frame : llvm::reverse(site.frames))
    if (const SourceFile* file = files(frame.file))
      if (std::optional<Spot> spot = spotAt(*file, frame))
        spots.push_back(std::move(*spot));
  return spots;
}

Span::Span(const Conflict& conflict, const FileLookup& files)
    : second_(spotsOf(*conflict.second, files)) {
  if (conflict.first)
    first_ = spotsOf(*conflict.first, files);
  while (fork_ + 1 < std::min(first_.size(), second_.size()) && first_[fork_] == second_[fork_])
    ++fork_;
}

std::vector<Gap> Span::gaps() const {
  std::vector<Gap> gaps;
  for (const Spot& spot : first_)
    addGapsAround(spot, Side::After, gaps);
  for (const Spot& spot : second_)
    addGapsAround(spot, Side::Before, gaps);
  std::erase_if(gaps, [&](const Gap& gap) { return !isPartedBy(gap); });
  return gaps;
}

std::optional<unsigned> Span::distanceOf(const Gap& gap) const {
  for (std::size_t level = 0; level < std::max(first_.size(), second_.size()); ++level)
    if (isPartedAt(level, gap))
      return std::max(level, fork_) - std::min(level, fork_);
  return std::nullopt;
}

bool Span::isPartedAt(std::size_t level, const Gap& gap) const {
  const Spot* from = level < first_.size() ? &first_[level] : nullptr;
  const Spot* to = level < second_.size() ? &second_[level] : nullptr;
  if (!(from && follows(gap, *from)) && !(to && precedes(gap, *to)))
    return false;
  if (level > fork_ || !from || !to || from->path.front() != to->path.front() || joinsRoles())
    return true;
  const std::size_t begin = from->statement().range.end;
  const std::size_t end = to->statement().range.begin;
  if (begin <= end)
    return begin <= gap.offset() && gap.offset() <= end;
  const Statement* loop =
      innermostCommon(*from, *to, [](const Statement& outer) { return outer.kind == Kind::Loop; });
  // With no loop round both, the second party is in a later call of the function.
  return loop ? llvm::is_contained(llvm::drop_end(gap.spot.path), loop) : level == fork_;
}

bool Span::joinsRoles() const {
  if (first_.empty() || second_.empty())
    return false;
  const Statement* common =
      innermostCommon(first_[fork_], second_[fork_], [](const Statement&) { return true; });
  return common && common->kind == Kind::Branch;
}

std::vector<Edit> insertAt(const Gap& gap, std::span<const std::string> lines) {
  const SourceText& text = gap.spot.file->text;
  const Statement& statement = gap.spot.statement();
  Edit added = gap.side == Side::Before ? insertAbove(text, statement.range.begin, lines)
                                        : insertAfter(text, statement.range, lines);
  if (!gap.needsBraces())
    return {added};
  const Edit closing = closingBrace(gap);
  if (added.offset > closing.offset)
    added = {text.name(), closing.offset, 0, " " + onOneLine(lines)};
  return {{text.name(), statement.headEnd, 0, " {"}, added, closing};
}

} // namespace warplint::rewriter::cuda
