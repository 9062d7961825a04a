#include "tools/launch/gimple.h"

#include "core/dominators.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <algorithm>
#include <utility>

namespace warplint::tools::gimple {
namespace {

using llvm::StringRef;
using Kind = Statement::Kind;

constexpr StringRef functionStart = "\n;; Function ";
/// GCC keeps 0 and 1 for the entry and the exit.
constexpr BlockId firstBlock = 2;
constexpr BlockId mostBlocks = 1 << 20;

std::optional<BlockId> blockNumber(StringRef text) {
  BlockId number = 0;
  const bool isBad = (text = text.ltrim()).consumeInteger(10, number) || number >= mostBlocks;
  return isBad ? std::nullopt : std::optional(number);
}

/// From "FILE:LINE:COLUMN", which " discrim N" may follow.
std::optional<SourcePosition> positionOf(StringRef text) {
  const auto [rest, column] = text.split(" discrim ").first.rsplit(':');
  const auto [file, line] = rest.rsplit(':');
  SourcePosition position{file.str()};
  if (line.getAsInteger(10, position.line) || column.getAsInteger(10, position.column))
    return std::nullopt;
  return position;
}

/// Moves each "[FILE:LINE:COLUMN] " of `line` into `statement`.
std::string withoutPositions(StringRef line, Statement& statement) {
  std::string rest;
  while (line.contains("] ")) {
    const auto [before, after] = line.split("] ");
    // A path may have brackets of its own.
    const std::size_t open = before.contains("[/") ? before.rfind("[/") : before.rfind('[');
    const StringRef text = before.take_front(open);
    const StringRef bracketed = before.substr(open).substr(1);
    const std::optional<SourcePosition> position = positionOf(bracketed);
    rest += position ? text.str() : before.str() + "] ";
    if (position)
      (rest.find("gimple_") == std::string::npos ? statement.position : statement.addressPosition) =
          position;
    line = after;
  }
  return rest += line;
}

std::optional<Statement> readStatement(StringRef line) {
  Statement statement;
  const std::string text = withoutPositions(line, statement);
  const auto [name, rest] = StringRef(text).split("gimple_").second.split(" <");
  const auto kind = llvm::StringSwitch<std::optional<Kind>>(name)
                        .Case("assign", Kind::Assign)
                        .Case("call", Kind::Call)
                        .Case("phi", Kind::Phi)
                        .Case("cond", Kind::Branch)
                        .Case("switch", Kind::Switch)
                        .Case("label", Kind::Label)
                        .Default(std::nullopt);
  if (!kind)
    return std::nullopt;
  statement.kind = *kind;
  llvm::SmallVector<StringRef> fields;
  rest.rsplit('>').first.split(fields, ", ");
  llvm::ArrayRef<StringRef> operands = fields;
  if (*kind == Kind::Assign || *kind == Kind::Call || *kind == Kind::Branch)
    statement.code = operands.consume_front();
  if ((*kind == Kind::Assign || *kind == Kind::Call || *kind == Kind::Phi) && !operands.empty())
    if (const StringRef result = operands.consume_front(); result != "NULL")
      statement.result = result;
  for (StringRef operand : operands) {
    if (*kind == Kind::Phi) {
      statement.edges.push_back(blockNumber(operand.rsplit('(').second).value_or(0));
      operand = operand.rsplit('(').first;
    }
    if (operand != "NULL")
      statement.operands.push_back(operand.str());
  }
  return statement;
}

} // namespace

Function::Function(StringRef text) {
  // ";; Function NAME (SYMBOL, funcdef_no=..."
  symbol_ = text.split(", funcdef_no").first.rsplit('(').second;
  const auto blockAt = [&](BlockId id) -> Block& {
    blocks_.resize(std::max<std::size_t>(blocks_.size(), id + 1));
    return blocks_[id];
  };
  std::optional<BlockId> current;
  bool listsSuccessors = false;
  for (StringRef line : llvm::split(text, '\n')) {
    if (line.consume_front(";;   basic block ")) {
      current = blockNumber(line);
      listsSuccessors = false;
    } else if (!current) {
      if (const auto [type, name] = line.trim().rsplit(' '); name.ends_with(";"))
        types_[name.drop_back()] = type;
    } else if (line.consume_front(";;")) {
      listsSuccessors |= (line = line.ltrim()).consume_front("succ:");
      if (const auto next = blockNumber(line); next && listsSuccessors) {
        blockAt(*next).predecessors.push_back(*current);
        blockAt(*current).successors.push_back(*next);
      }
    } else if (line.contains("gimple_")) {
      if (std::optional<Statement> statement = readStatement(line)) {
        statement->block = *current;
        blockAt(*current).statements.push_back(std::move(*statement));
      }
    } else if (const auto target = blockNumber(line.split("goto <bb ").second)) {
      std::vector<Statement>& statements = blockAt(*current).statements;
      if (!statements.empty() && statements.back().kind == Kind::Branch)
        statements.back().edges.push_back(*target);
    }
  }
  blockAt(firstBlock);
  for (const Block& block : blocks_)
    for (const Statement& statement : block.statements)
      if (!statement.result.empty())
        definitions_[statement.result] = &statement;
  findDominators();
}

void Function::findDominators() {
  std::vector<Successors> edges;
  edges.reserve(blocks_.size());
  for (const Block& block : blocks_)
    edges.emplace_back(block.successors.begin(), block.successors.end());
  for (auto [block, dominator] : llvm::zip_equal(blocks_, immediateDominators(edges, firstBlock)))
    block.dominator = dominator;
}

bool Function::dominates(BlockId above, BlockId below) const {
  for (std::optional<BlockId> id = below; id && *id < blocks_.size(); id = blocks_[*id].dominator)
    if (*id == above)
      return true;
  return false;
}

bool Function::isWideInteger(StringRef value) const {
  constexpr StringRef words[] = {"const",     "unsigned", "long",    "int",     "size_t",
                                 "ssize_t",   "sizetype", "int32_t", "int64_t", "uint32_t",
                                 "ptrdiff_t", "uint64_t", "uint"};
  // A version of a variable has no declaration of its own: `n_5` is an `n`.
  auto type = types_.find(value);
  if (type == types_.end())
    type = types_.find(value.rsplit('_').first);
  return type != types_.end() && llvm::all_of(llvm::split(type->second, ' '), [&](StringRef word) {
           return llvm::is_contained(words, word);
         });
}

std::vector<StringRef> functionsWith(StringRef dump, StringRef word) {
  std::vector<StringRef> functions;
  for (std::size_t begin = dump.find(functionStart); begin != StringRef::npos;) {
    const std::size_t end = dump.find(functionStart, begin + 1);
    if (const StringRef text = dump.slice(begin, end); text.contains(word))
      functions.push_back(text);
    begin = end;
  }
  return functions;
}

} // namespace warplint::tools::gimple
