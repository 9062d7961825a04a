// The `#if` groups of a file. A compile sees one arm of each, and an edit must be right for all.
#pragma once

#include "warplint/source.h"

#include <vector>

namespace warplint::rewriter::cuda {

class Conditionals {
public:
  explicit Conditionals(std::string_view text);

  /// Whether every compile sees both offsets or neither.
  bool areInOneArm(std::size_t one, std::size_t other) const {
    return at(one).arm == at(other).arm;
  }

  /// Whether `;`, a brace or a label comes last before `offset`, whichever arms are taken.
  bool followsStatement(std::size_t offset) const { return at(offset).followsStatement; }

  /// Whether `#if`, `#else` or the like comes between `offset` and the token before it.
  bool followsDirective(std::size_t offset) const { return at(offset).followsDirective; }

private:
  /// Holds from `begin` to the next.
  struct State {
    std::size_t begin = 0;
    unsigned arm = 0;
    bool followsStatement = true;
    bool followsDirective = false;
  };

  const State& at(std::size_t offset) const;

  std::vector<State> states_;
};

} // namespace warplint::rewriter::cuda
