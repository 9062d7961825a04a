#include "analyzer/mlir/reader/spellings.h"

#include "analyzer/exec/analysis.h"
#include "analyzer/mlir/model/types.h"

#include <mlir/IR/BuiltinAttributes.h>

namespace warplint::ir {
namespace {

constexpr std::size_t longestAlias = std::size_t{1} << 20;

unsigned nestingOf(std::string_view text) {
  int depth = 0;
  int deepest = 0;
  for (const char c : text) {
    depth += static_cast<int>(c == '(' || c == '[' || c == '{' || c == '<');
    depth -= static_cast<int>(depth > 0 && (c == ')' || c == ']' || c == '}' || c == '>'));
    deepest = std::max(deepest, depth);
  }
  return deepest;
}

unsigned numberAt(const Tokens& tokens, std::uint32_t index) {
  unsigned number = 0;
  return llvm::StringRef(tokens[index].text).getAsInteger(10, number) ? 0 : number;
}

} // namespace

std::string currentName(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> renames[] = {
      {"triton_gpu.", "ttg."}, {"triton_nvidia_gpu.", "ttng."}, {"tt.memdesc", "ttg.memdesc"}};
  for (const auto& [before, now] : renames)
    if (name.starts_with(before))
      return std::string(now).append(name.substr(before.size()));
  return std::string(name);
}

Spellings::Spellings(const Tokens& tokens, mlir::MLIRContext* context)
    : tokens_(tokens), context_(context) {
  for (std::uint32_t index = 0; tokens[index].kind != TokenKind::End; index = tokens[index].after)
    if (tokens[index].kind == TokenKind::Attribute && tokens[index + 1].is('=') &&
        tokens[index + 2].is("loc") && tokens[index + 3].is('('))
      locationAliases_[tokens[index].text] = tokens.inside(index + 3);
}

void Spellings::defineAlias(std::string_view name, TokenSpan value) {
  std::string text = expand(value);
  if (text.size() > longestAlias || nestingOf(text) > maxNesting)
    throw exec::ReadError(tokens_[value.begin].offset, "this alias expands past warplint's limit");
  if (!aliases_.insert_or_assign(name, std::move(text)).second) {
    types_.clear();
    attributes_.clear();
  }
}

std::string Spellings::expand(TokenSpan span) const {
  std::string text;
  for (std::uint32_t index = span.begin; index < span.end; ++index) {
    const Token& token = tokens_[index];
    if (index > span.begin && tokens_[index - 1].range().end != token.offset)
      text += ' ';
    if (token.kind != TokenKind::Attribute && token.kind != TokenKind::Type) {
      text += token.text;
    } else if (token.text.find('.') != std::string_view::npos || tokens_[index + 1].is('<')) {
      text += token.text.front() + currentName(token.text.substr(1));
    } else if (const auto alias = aliases_.find(token.text); alias != aliases_.end()) {
      if (alias->second.size() > expansionBudget_)
        throw exec::ReadError(token.offset, "aliases expand past warplint's limit");
      expansionBudget_ -= alias->second.size();
      text += alias->second;
    } else if (locationAliases_.contains(token.text)) {
      text += "loc(unknown)";
    } else {
      throw exec::ReadError(token.offset, "alias '" + std::string(token.text) + "' is not defined");
    }
  }
  return text;
}

mlir::Type Spellings::type(TokenSpan span, std::string_view prefix) {
  mlir::Type type;
  if (tokens_[span.begin].is('<')) {
    type = parseTypeText(std::string(prefix) + expand(span), context_);
  } else {
    mlir::Type& known = types_[tokens_.textOf(span)];
    if (!known)
      known = parseTypeText(expand(span), context_);
    type = known;
  }
  if (!type)
    tokens_.expected(span.begin, "a valid type");
  return type;
}

mlir::Attribute Spellings::attribute(TokenSpan span) {
  mlir::Attribute& known = attributes_[tokens_.textOf(span)];
  if (!known)
    known = parseAttributeText(expand(span), context_);
  if (!known)
    tokens_.expected(span.begin, "a valid attribute");
  return known;
}

mlir::Location Spellings::aliasedLocation(std::string_view name, unsigned depth) {
  // The entry is made first, so that an alias that names itself ends.
  const auto [entry, isNew] = locations_.try_emplace(name, mlir::UnknownLoc::get(context_));
  const auto alias = locationAliases_.find(name);
  if (!isNew || alias == locationAliases_.end())
    return entry->second;
  const mlir::Location result = location(alias->second, depth + 1);
  locations_[name] = result;
  return result;
}

/// `"file":line:column`, or `"name"` round another location.
mlir::Location Spellings::namedLocation(TokenSpan span, unsigned depth) {
  const Token& next = tokens_[span.begin + 1];
  if (next.is('('))
    return location(tokens_.inside(span.begin + 1), depth + 1);
  if (!next.is(':'))
    return mlir::UnknownLoc::get(context_);
  const unsigned column = tokens_[span.begin + 3].is(':') ? numberAt(tokens_, span.begin + 4) : 0;
  return mlir::FileLineColLoc::get(context_, unquote(tokens_[span.begin].text),
                                   numberAt(tokens_, span.begin + 2), column);
}

mlir::Location Spellings::location(TokenSpan span, unsigned depth) {
  const Token& first = tokens_[span.begin];
  if (span.empty() || depth > maxNesting)
    return mlir::UnknownLoc::get(context_);
  if (first.kind == TokenKind::Attribute)
    return aliasedLocation(first.text, depth);
  if (first.kind == TokenKind::String)
    return namedLocation(span, depth);
  if (first.is("callsite") && tokens_[span.begin + 1].is('(')) {
    const TokenSpan both = tokens_.inside(span.begin + 1);
    for (std::uint32_t index = both.begin; index < both.end; index = tokens_[index].after)
      if (tokens_[index].is("at"))
        return mlir::CallSiteLoc::get(location({both.begin, index}, depth + 1),
                                      location({index + 1, both.end}, depth + 1));
  }
  if (first.is("fused")) {
    const Token& next = tokens_[span.begin + 1];
    const std::uint32_t list = next.is('<') ? next.after : span.begin + 1;
    if (tokens_[list].is('['))
      for (const TokenSpan part : tokens_.split(tokens_.inside(list)))
        if (const mlir::Location known = location(part, depth + 1);
            !mlir::isa<mlir::UnknownLoc>(known))
          return known;
  }
  return mlir::UnknownLoc::get(context_);
}

} // namespace warplint::ir
