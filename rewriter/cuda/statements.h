// The statements of a C++ file, found without a compiler's front end.
//
// Macros are not expanded and names are not looked up. A wrong reading costs a candidate that does
// not compile, does not help or changes the program, and the search discards those (`same_work.h`).
#pragma once

#include "warplint/source.h"

namespace warplint::rewriter::cuda {

struct Statement {
  enum class Kind {
    Block,  ///< In braces; also the whole file.
    Branch, ///< `if` or `switch`; its children are its arms.
    Loop,   ///< Its child is its body. A macro call with a block after it counts as one.
    Other,  ///< Its children are the blocks inside it: bodies of functions, lambdas and classes.
  };

  Kind kind = Kind::Other;
  ByteRange range;
  /// For an arm or a loop's body: the offset just after the `)`, `else` or `do` that precedes it.
  std::size_t headEnd = 0;
  /// `return`, `break`, `continue` or `goto`: nothing directly after it runs.
  bool jumps = false;
  std::vector<Statement> children;

  bool holds(std::size_t offset) const { return range.begin <= offset && offset < range.end; }
};

Statement parseStatements(std::string_view text);

/// The statements that hold `offset`, outermost first, from the body of the innermost function or
/// lambda on. Empty if `offset` is in no body.
std::vector<const Statement*> pathInFunction(const Statement& file, std::size_t offset);

} // namespace warplint::rewriter::cuda
