// Parses constants, and the declarations of variables, parameters and registers.
#pragma once

#include "analyzer/ptx/lexer.h"
#include "analyzer/ptx/module.h"

namespace warplint::ptx {

/// How deep braces and parentheses may nest.
constexpr unsigned maxNesting = 1000;

/// An integer expression, or one float literal of the width `floatBits`.
std::int64_t parseConstant(Lexer& lexer, unsigned floatBits = 32);

/// Skips `(...)`, if that comes next.
void skipParenthesised(Lexer& lexer);

/// What the directives in front of a list of names say.
struct DeclarationHead {
  bool isRegister = false;
  /// Without its name and size.
  Variable variable;
  std::uint64_t elementSize = 0;
};

/// Whether a declaration starts with this directive.
bool startsDeclaration(std::string_view directive);
DeclarationHead parseDeclarationHead(Lexer& lexer);
/// A name with its dimensions and initialiser.
Variable parseVariable(Lexer& lexer, const DeclarationHead& head);

} // namespace warplint::ptx
