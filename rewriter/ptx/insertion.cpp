#include "rewriter/ptx/insertion.h"

#include "rewriter/lines.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/VersionTuple.h>

namespace warplint::rewriter::ptx {
namespace {

bool passesParameter(const Instruction& instruction, Op op) {
  return instruction.op == op && instruction.opcode->space == Space::Param;
}

/// Where the inline assembly or call sequence opens that starts with the instruction at `offset`,
/// so that a new line stays out of it; `offset` if none does.
std::size_t startOfWrapping(const SourceText& source, std::size_t offset) {
  if (!startsLine(source, offset))
    return offset;
  std::size_t start = offset;
  for (unsigned line = source.lineOf(offset) - 1; line > 0; --line) {
    const llvm::StringRef text = llvm::StringRef(source.line(line)).trim();
    const bool opensScope = text == "{" || text.starts_with("{ //");
    if (opensScope || text == "// begin inline asm")
      start = source.lineStart(line) + indentationAt(source, source.lineStart(line)).size();
    else if (!text.empty() && !((text.starts_with(".reg") || text.starts_with(".param")) &&
                                text.count(';') == 1 && text.ends_with(";")))
      break;
  }
  return start;
}

/// The end of the comment that closes inline assembly just after `offset`; else `offset`.
std::size_t endOfWrapping(const SourceText& source, std::size_t offset) {
  constexpr llvm::StringLiteral closing = "// end inline asm";
  const llvm::StringRef rest = llvm::StringRef(source.text().substr(offset)).ltrim();
  return rest.starts_with(closing) ? source.text().size() - rest.size() + closing.size() : offset;
}

std::optional<Edit> raiseVersion(const Body& body, const Addition& addition) {
  const llvm::VersionTuple needed(8, 3);
  const std::string_view stated = body.module.version;
  llvm::VersionTuple version;
  if (!llvm::StringRef(addition.instructions.front()).contains("fence.proxy.tensormap") ||
      version.tryParse(stated) || version >= needed)
    return std::nullopt;
  const std::size_t offset = stated.data() - body.source.text().data();
  return replace(body.source, {offset, offset + stated.size()}, needed.getAsString());
}

} // namespace

bool acceptsInstruction(const InsertionPoint& point) {
  const Body& body = *point.body;
  const Block& block = body.block(point.block);
  if (point.index == block.begin || point.index == block.end)
    return true;
  const Instruction& previous = body[point.index - 1];
  const bool followsCall = previous.op == Op::Call || passesParameter(previous, Op::Ld);
  return !passesParameter(previous, Op::St) &&
         !(followsCall && passesParameter(point.instruction(), Op::Ld));
}

Edit insertAt(const InsertionPoint& point, std::span<const std::string> lines) {
  const Body& body = *point.body;
  const SourceText& source = body.source;
  if (point.index == body.block(point.block).end) {
    const ByteRange last = body[point.index - 1].range;
    return insertAfter(source, {last.begin, endOfWrapping(source, last.end)}, lines);
  }
  const std::size_t offset = point.instruction().range.begin;
  // The brace that opens the function is no wrapping.
  const std::size_t start = startOfWrapping(source, offset);
  return insertBefore(source, start > body.function.body.begin ? start : offset, lines);
}

Fix addAt(std::span<const InsertionPoint> points, const Addition& addition) {
  Fix fix{addition.title};
  for (const InsertionPoint& point : points)
    fix.edits.push_back(insertAt(point, addition.instructions));
  if (!points.empty())
    if (const std::optional<Edit> version = raiseVersion(*points.front().body, addition))
      fix.edits.push_back(*version);
  return fix;
}

} // namespace warplint::rewriter::ptx
