#include "analyzer/mlir/reader/triton_parser.h"

namespace warplint::ir {
namespace {

constexpr unsigned mostResults = 1U << 16;

/// `%name#1` as its name and result number.
std::pair<llvm::StringRef, unsigned> splitUse(const Token& use) {
  const auto [name, suffix] = llvm::StringRef(use.text).split('#');
  unsigned result = 0;
  if (!suffix.empty() && suffix.getAsInteger(10, result))
    throw exec::ReadError(use.offset, "expected a result number after '#'");
  return {name, result};
}

mlir::Value select(llvm::ArrayRef<mlir::Value> values, const Token& use) {
  const unsigned result = splitUse(use).second;
  if (result >= values.size())
    throw exec::ReadError(use.offset, "'" + std::string(use.text) + "' names no result");
  return values[result];
}

/// Throws for the first of `uses` in the text, if there is one.
void refuseUndefined(llvm::ArrayRef<const Token*> uses) {
  if (uses.empty())
    return;
  const Token* first = *llvm::min_element(uses);
  throw exec::ReadError(first->offset, "'" + std::string(first->text) + "' is not defined");
}

} // namespace

unsigned TritonParser::Draft::namedResults() const {
  unsigned count = 0;
  for (const ResultName& name : names)
    count += name.count;
  return count;
}

TritonParser::TritonParser(const Tokens& tokens, Module& module)
    : tokens_(tokens), module_(module), builder_(module.context.get()),
      spellings_(tokens, module.context.get()) {}

TritonParser::~TritonParser() {
  placeholders_.dropAllDefinedValueUses();
}

void TritonParser::parse() {
  module_.root = mlir::ModuleOp::create(builder_.getUnknownLoc());
  scopes_.emplace_back(nullptr, &peek());
  while (peek().kind != TokenKind::End) {
    if (peek().kind == TokenKind::Attribute || peek().kind == TokenKind::Type)
      parseAlias();
    else if (peek().is('{') && peek(1).is('-'))
      position_ = peek().after; // `{-# ... #-}` holds resources and reproducer options.
    else
      parseOperation(*module_.root->getBody());
  }
  llvm::SmallVector<const Token*> undefined;
  for (const auto& [name, uses] : forwardUses_)
    undefined.push_back(uses.front().use);
  refuseUndefined(undefined);
}

bool TritonParser::accept(char punctuation) {
  const bool found = peek().is(punctuation);
  position_ += found ? 1 : 0;
  return found;
}

bool TritonParser::accept(std::string_view word) {
  const bool found = peek().is(word);
  position_ += found ? 1 : 0;
  return found;
}

void TritonParser::expect(char punctuation) {
  if (!accept(punctuation))
    tokens_.expected(position_, std::string("'") + punctuation + "'");
}

const Token& TritonParser::take(TokenKind kind, std::string_view what) {
  if (peek().kind != kind)
    tokens_.expected(position_, what);
  return tokens_[position_++];
}

mlir::Value TritonParser::lookUp(const Token& use) {
  const llvm::StringRef name = splitUse(use).first;
  for (const Scope& scope : llvm::reverse(scopes_))
    if (const auto found = scope.values.find(name); found != scope.values.end())
      return select(found->second, use);
  mlir::OperationState state(builder_.getUnknownLoc(), "warplint.placeholder");
  state.addTypes(builder_.getNoneType());
  placeholders_.push_back(mlir::Operation::create(state));
  forwardUses_[name].push_back({&use, &placeholders_.back()});
  return placeholders_.back().getResult(0);
}

void TritonParser::define(const Token& name, mlir::ValueRange values) {
  const auto [entry, isNew] = scopes_.back().values.try_emplace(name.text, values);
  if (!isNew)
    throw exec::ReadError(name.offset, "'" + std::string(name.text) + "' is defined twice");
  const auto waiting = forwardUses_.find(name.text);
  if (waiting == forwardUses_.end())
    return;
  // Only an earlier block of the same region can use a value ahead of its definition.
  const Scope& scope = scopes_.back();
  for (const ForwardUse& forward : waiting->second) {
    if (forward.use < scope.regionStart || forward.use > scope.blockStart)
      refuseUndefined(forward.use);
    forward.placeholder->getResult(0).replaceAllUsesWith(select(entry->second, *forward.use));
  }
  forwardUses_.erase(waiting);
}

void TritonParser::addArguments(mlir::Block& block, const Parameters& parameters) {
  for (const Parameter& parameter : parameters) {
    const mlir::Value argument = block.addArgument(parameter.type, builder_.getUnknownLoc());
    if (!parameter.name)
      continue;
    module_.argumentNames[argument] = parameter.name->range();
    define(*parameter.name, argument);
  }
}

mlir::Block* TritonParser::blockNamed(const Token& name, bool isLabel) {
  mlir::Region* region = scopes_.back().region;
  if (!region)
    throw exec::ReadError(name.offset, "a block is named outside any region");
  const auto [entry, isNew] = scopes_.back().blocks.try_emplace(name.text);
  auto& [block, pendingUse] = entry->second;
  if (isNew) {
    block = &region->emplaceBlock();
    pendingUse = &name;
  }
  if (isLabel) {
    if (!std::exchange(pendingUse, nullptr))
      throw exec::ReadError(name.offset, "'" + std::string(name.text) + "' is defined twice");
    region->getBlocks().splice(region->end(), region->getBlocks(), block);
  }
  return block;
}

void TritonParser::parseAlias() {
  const std::uint32_t name = position_++;
  expect('=');
  const std::uint32_t begin = position_;
  if (peek().kind == TokenKind::End)
    tokens_.expected(position_, "the alias's value");
  do
    position_ = peek().after;
  while (peek().kind != TokenKind::End && !peek().startsLine);
  if (tokens_[begin].is("loc"))
    return;
  spellings_.defineAlias(tokens_[name].text, {begin, position_});
  module_.aliases.push_back({tokens_[name].text, tokens_.rangeOf({name, position_}),
                             tokens_.rangeOf({begin, position_})});
}

void TritonParser::parseRegion(Draft& draft, const Parameters& parameters) {
  const std::uint32_t open = position_;
  expect('{');
  mlir::Region* region = draft.state.addRegion();
  scopes_.emplace_back(region, &peek());
  mlir::Block* block = nullptr;
  if (!parameters.empty() || peek().kind != TokenKind::Block) {
    block = &region->emplaceBlock();
    addArguments(*block, parameters);
  }
  while (!accept('}')) {
    if (peek().kind != TokenKind::Block) {
      parseOperation(*block);
      continue;
    }
    scopes_.back().blockStart = &peek();
    block = blockNamed(tokens_[position_++], /*isLabel=*/true);
    if (peek().is('('))
      addArguments(*block, parseParameters());
    expect(':');
  }
  llvm::SmallVector<const Token*> undefined;
  for (const auto& [name, entry] : scopes_.back().blocks)
    if (entry.pendingUse)
      undefined.push_back(entry.pendingUse);
  refuseUndefined(undefined);
  scopes_.pop_back();
  draft.text.regions.push_back(tokens_.rangeOf({open, position_}));
}

void TritonParser::parseResultNames(Draft& draft) {
  do {
    ResultName result{&take(TokenKind::Value, "a result's name")};
    if (accept(':')) {
      const llvm::StringRef count = peek().text;
      if (count.getAsInteger(10, result.count) || result.count == 0 ||
          result.count > mostResults - draft.namedResults())
        tokens_.expected(position_, "the number of results");
      ++position_;
    }
    draft.names.push_back(result);
    draft.text.results.push_back(result.name->range());
  } while (accept(','));
  expect('=');
}

void TritonParser::parseOperation(mlir::Block& block) {
  const std::uint32_t begin = position_;
  Draft draft{mlir::OperationState(builder_.getUnknownLoc(), mlir::ModuleOp::getOperationName())};
  if (peek().kind == TokenKind::Value)
    parseResultNames(draft);

  const Token& name = peek();
  const bool isGeneric = name.kind == TokenKind::String && peek(1).is('(');
  const bool isDotted = name.kind == TokenKind::Word && llvm::StringRef(name.text).contains('.');
  std::string fullName = currentName(unquote(name.text));
  if (name.is("module"))
    fullName = "builtin.module";
  else if (name.is("return") || name.is("call"))
    fullName = "func." + fullName;
  else if ((!isGeneric && !isDotted) || fullName.empty())
    tokens_.expected(position_, "an operation");
  ++position_;
  draft.state.name = mlir::OperationName(fullName, builder_.getContext());
  draft.kind = kindOf(fullName);
  draft.text.name = name.range();

  if (isGeneric)
    parseGenericBody(draft);
  else
    parseBody(draft);
  if (peek().is("loc") && peek(1).is('(')) {
    draft.state.location = spellings_.location(tokens_.inside(position_ + 1));
    draft.text.location = tokens_.rangeOf({position_, peek(1).after});
    position_ = peek(1).after;
  }
  draft.text.range = tokens_.rangeOf({begin, position_});
  finish(draft, block);
}

void TritonParser::finish(Draft& draft, mlir::Block& block) {
  if (draft.namedResults() > draft.state.types.size())
    throw exec::ReadError(draft.text.range.begin, "more results are named than the operation has");
  mlir::Operation* op = mlir::Operation::create(draft.state);
  block.push_back(op);
  unsigned first = 0;
  for (const ResultName& result : draft.names) {
    define(*result.name, op->getResults().slice(first, result.count));
    first += result.count;
  }
  module_.texts[op] = std::move(draft.text);
}

} // namespace warplint::ir
