#include "rewriter/cuda/seams.h"

#include "rewriter/cuda/tokens.h"
#include "rewriter/lines.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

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
  // All of a function that fits on one line may be put down to its name.
  if (const std::size_t brace = line.find('{', column); spot.path.empty() && brace != line.npos)
    spot.path = pathInFunction(file.statements, text.lineStart(position.line) + brace);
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

/// Whether the stretch of code that `seam` lies in holds `spot`.
bool encloses(const Seam& seam, const Spot& spot) {
  return llvm::is_contained(spot.path,
                            seam.needsBraces() ? &seam.spot.statement() : &seam.spot.parent());
}

bool follows(const Seam& seam, const Spot& spot) {
  return encloses(seam, spot) && seam.offset() >= spot.statement().range.end;
}

bool precedes(const Seam& seam, const Spot& spot) {
  return encloses(seam, spot) && seam.offset() <= spot.statement().range.begin;
}

const Statement* innermostCommon(const Spot& one, const Spot& other,
                                 llvm::function_ref<bool(const Statement&)> wanted) {
  for (const Statement* statement : llvm::reverse(one.path))
    if (wanted(*statement) && llvm::is_contained(other.path, statement))
      return statement;
  return nullptr;
}

/// The seams on one side of `spot` and of each statement round it, and at the end of its loops.
void addSeamsAround(const Spot& inner, Side side, std::vector<Seam>& seams) {
  for (Spot spot = inner; spot.path.size() >= 2; spot.path.pop_back()) {
    const Statement& statement = spot.statement();
    const bool isBracedBody = statement.kind == Kind::Block && statement.headEnd != 0;
    if (!isBracedBody && !(side == Side::After && statement.jumps))
      seams.push_back({spot, side});
    if (isBracedBody && side == Side::After && spot.parent().kind == Kind::Loop &&
        !statement.children.empty()) {
      Seam end{spot, statement.children.back().jumps ? Side::Before : Side::After};
      end.spot.path.push_back(&statement.children.back());
      seams.push_back(end);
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

Edit closingBrace(const Seam& seam) {
  const SourceText& text = seam.spot.file->text;
  const Statement& body = seam.spot.statement();
  if (text.lineOf(body.headEnd) == text.lineOf(body.range.begin))
    return {text.name(), body.range.end, 0, " }"};
  return insertAfter(text, {seam.spot.parent().range.begin, body.range.end}, {{"}"}});
}

/// `__host__`, or a macro such as `CUTE_HOST_DEVICE`.
bool namesHost(llvm::StringRef word) {
  return word == "__host__" || llvm::any_of(llvm::split(word, '_'), [](llvm::StringRef part) {
           return part.starts_with("HOST") || part == "HD";
         });
}

/// A directive needs a line of its own, even in the middle of another, and starts it.
void layOutWithDirectives(Edit& edit, const SourceText& text, std::size_t like,
                          std::span<const std::string> lines) {
  const bool splitsLine = edit.offset != text.lineStart(text.lineOf(edit.offset));
  const std::string indentation(indentationAt(text, like));
  const std::string lineEnd(lineEndAt(text, like));
  edit.text = splitsLine ? lineEnd : "";
  for (const std::string& line : lines)
    edit.text.append(line.starts_with('#') ? "" : indentation).append(line).append(lineEnd);
  if (splitsLine)
    edit.text += indentation;
}

} // namespace

bool Spot::isUnder(const SourcePosition& position) const {
  const SourceText& text = file->text;
  const auto holds = [&](std::size_t begin, std::size_t end) {
    return text.lineOf(begin) <= position.line && position.line <= text.lineOf(end);
  };
  return position.file == text.name() && llvm::any_of(path, [&](const Statement* outer) {
           if ((outer->kind != Kind::Branch && outer->kind != Kind::Loop) ||
               outer->children.empty())
             return false;
           const Statement& last = outer->children.back();
           return holds(outer->range.begin, outer->children.front().headEnd) ||
                  (last.range.end < outer->range.end && holds(last.range.end, outer->range.end));
         });
}

bool Spot::mayRunOnHost() const {
  const std::size_t offset = path.front()->range.begin;
  for (const Statement* outer = &file->statements; outer != path.front();) {
    const Statement& inner =
        *llvm::find_if(outer->children, [&](const Statement& one) { return one.holds(offset); });
    const llvm::StringRef head = file->text.slice({outer->range.begin, inner.range.begin});
    if (outer->kind == Kind::Other && llvm::any_of(tokenize(head), [&](ByteRange word) {
          return namesHost(head.slice(word.begin, word.end));
        }))
      return true;
    outer = &inner;
  }
  return false;
}

bool Seam::isInDoubt() const {
  const Conditionals& conditionals = spot.file->conditionals;
  const Statement& statement = spot.statement();
  if (needsBraces())
    return !conditionals.areInOneArm(spot.parent().range.begin, statement.headEnd) ||
           !conditionals.areInOneArm(statement.headEnd, statement.range.begin) ||
           !conditionals.areInOneArm(statement.headEnd, statement.range.end);
  return conditionals.followsDirective(offset()) && !conditionals.followsStatement(offset());
}

unsigned Spot::depthIn(Kind kind) const {
  return llvm::count_if(llvm::drop_end(path),
                        [&](const Statement* outer) { return outer->kind == kind; });
}

std::size_t Seam::offset() const {
  return side == Side::Before ? spot.statement().range.begin : spot.statement().range.end;
}

std::vector<Spot> spotsOf(const std::vector<SourcePosition>& frames, const FileLookup& files) {
  std::vector<Spot> spots;
  for (const SourcePosition& frame : llvm::reverse(frames))
    if (const SourceFile* file = files(frame.file))
      if (std::optional<Spot> spot = spotAt(*file, frame))
        spots.push_back(std::move(*spot));
  return spots;
}

Span::Span(const Conflict& conflict, const FileLookup& files)
    : second_(spotsOf(conflict.second->frames, files)) {
  if (conflict.first)
    first_ = spotsOf(conflict.first->frames, files);
  while (fork_ + 1 < std::min(first_.size(), second_.size()) && first_[fork_] == second_[fork_])
    ++fork_;
}

std::vector<Seam> Span::seams() const {
  std::vector<Seam> seams;
  for (const Spot& spot : first_)
    addSeamsAround(spot, Side::After, seams);
  for (const Spot& spot : second_)
    addSeamsAround(spot, Side::Before, seams);
  std::erase_if(seams, [&](const Seam& seam) { return !isPartedBy(seam) || seam.isInDoubt(); });
  return seams;
}

std::optional<unsigned> Span::distanceOf(const Seam& seam) const {
  for (std::size_t level = 0; level < std::max(first_.size(), second_.size()); ++level)
    if (isPartedAt(level, seam))
      return std::max(level, fork_) - std::min(level, fork_);
  return std::nullopt;
}

bool Span::isPartedAt(std::size_t level, const Seam& seam) const {
  const Spot* from = level < first_.size() ? &first_[level] : nullptr;
  const Spot* to = level < second_.size() ? &second_[level] : nullptr;
  if (!(from && follows(seam, *from)) && !(to && precedes(seam, *to)))
    return false;
  if (level > fork_ || !from || !to || from->path.front() != to->path.front() || joinsRoles())
    return true;
  const std::size_t begin = from->statement().range.end;
  const std::size_t end = to->statement().range.begin;
  if (begin <= end)
    return begin <= seam.offset() && seam.offset() <= end;
  const Statement* loop =
      innermostCommon(*from, *to, [](const Statement& outer) { return outer.kind == Kind::Loop; });
  // With no loop round both, the second party is in a later call of the function.
  return loop ? llvm::is_contained(llvm::drop_end(seam.spot.path), loop) : level == fork_;
}

bool Span::joinsRoles() const {
  if (first_.empty() || second_.empty())
    return false;
  const Statement* common =
      innermostCommon(first_[fork_], second_[fork_], [](const Statement&) { return true; });
  return common && common->kind == Kind::Branch;
}

std::vector<Edit> insertAt(const Seam& seam, std::span<const std::string> lines) {
  if (seam.isInDoubt())
    return {};
  const SourceText& text = seam.spot.file->text;
  const Statement& statement = seam.spot.statement();
  Edit added = seam.side == Side::Before ? insertAbove(text, statement.range.begin, lines)
                                         : insertAfter(text, statement.range, lines);
  const std::optional<Edit> closing =
      seam.needsBraces() ? std::optional(closingBrace(seam)) : std::nullopt;
  if (closing && added.offset > closing->offset)
    added = {text.name(), closing->offset, 0, " " + onOneLine(lines)};
  if (lines.front().starts_with('#'))
    layOutWithDirectives(added, text, statement.range.begin, lines);
  if (!closing)
    return {added};
  return {{text.name(), statement.headEnd, 0, " {"}, added, *closing};
}

} // namespace warplint::rewriter::cuda
