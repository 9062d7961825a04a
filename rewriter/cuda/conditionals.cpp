#include "rewriter/cuda/conditionals.h"

#include "rewriter/cuda/tokens.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <iterator>

namespace warplint::rewriter::cuda {

Conditionals::Conditionals(std::string_view text) : states_(1) {
  struct Group {
    State before;
    bool allArmsEndStatement = true;
    bool hasElse = false;
  };
  std::vector<Group> open;
  unsigned arms = 0;
  for (const ByteRange range : tokenize(text, Directives::Kept)) {
    llvm::StringRef token = llvm::StringRef(text).slice(range.begin, range.end);
    State state = states_.back();
    state.begin = range.end;
    if (!token.consume_front("#")) {
      state.followsStatement = token.size() == 1 && llvm::StringRef(";{}:").contains(token[0]);
      state.followsDirective = false;
      states_.push_back(state);
      continue;
    }
    const llvm::StringRef name = token.ltrim().take_while(llvm::isAlpha);
    if (name.starts_with("if")) {
      open.push_back({state});
      state.arm = ++arms;
    } else if (name.starts_with("el") && !open.empty()) {
      open.back().allArmsEndStatement &= state.followsStatement;
      open.back().hasElse |= name == "else";
      state.followsStatement = open.back().before.followsStatement;
      state.arm = ++arms;
    } else if (name == "endif" && !open.empty()) {
      const Group group = open.back();
      open.pop_back();
      state.followsStatement &=
          group.allArmsEndStatement && (group.hasElse || group.before.followsStatement);
      state.arm = group.before.arm;
    } else {
      continue;
    }
    state.followsDirective = true;
    states_.push_back(state);
  }
}

const Conditionals::State& Conditionals::at(std::size_t offset) const {
  return *std::prev(std::ranges::upper_bound(states_, offset, {}, &State::begin));
}

} // namespace warplint::rewriter::cuda
