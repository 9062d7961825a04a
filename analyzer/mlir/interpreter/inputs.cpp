#include "analyzer/mlir/interpreter/inputs.h"

#include <algorithm>

namespace warplint::ir {

std::int64_t Unknown::nearest(std::int64_t value) const {
  value = std::clamp(value, least, most);
  return least == most ? value : (value + multiple - 1) / multiple * multiple;
}

Scalar Inputs::read(Unknown::Kind kind, std::uint64_t key, llvm::function_ref<Unknown()> describe) {
  auto found = indices_.find({kind, key});
  if (found == indices_.end()) {
    Unknown unknown = describe();
    unknown.kind = kind;
    unknown.initial = unknown.nearest(unknown.initial);
    // With no bit left it stays at its initial value, and what it steers counts as still open.
    if (unknowns_.size() == mostInputs)
      return {unknown.initial, fromControl};
    if (kind == Unknown::Kind::Memory || kind == Unknown::Kind::Opaque)
      dataOrigins_ |= Origins{1} << unknowns_.size();
    found = indices_.emplace(std::pair(kind, key), unknowns_.size()).first;
    unknowns_.push_back(std::move(unknown));
  }
  const Unknown& unknown = unknowns_[found->second];
  const bool isPinned = unknown.least == unknown.most;
  return {valueOf(choice_, found->second), isPinned ? 0 : Origins{1} << found->second};
}

std::vector<Argument> Inputs::argumentsOf(const Choice& choice, Origins origins) const {
  std::vector<Argument> arguments;
  for (unsigned index = 0; index < unknowns_.size(); ++index)
    if (origins >> index & 1)
      arguments.push_back({unknowns_[index].name, valueOf(choice, index)});
  return arguments;
}

} // namespace warplint::ir
