#include "analyzer/mlir/triton/crew.h"

namespace warplint::ir {

unsigned Crew::nextWriter(sync::Range bytes) {
  const auto overlaps = [&](const Write& write) {
    return write.bytes.address < bytes.address + bytes.size &&
           bytes.address < write.bytes.address + write.bytes.size;
  };
  const auto last = std::find_if(writes_.rbegin(), writes_.rend(), overlaps);
  const unsigned member = last != writes_.rend() && last->member == 1 ? 2 : 1;
  llvm::erase_if(writes_, [&](const Write& write) { return write.bytes.address == bytes.address; });
  writes_.push_back({bytes, member});
  return member;
}

llvm::SmallVector<sync::Actor, Crew::explicitSize> Crew::actors(const Context& context, Who who,
                                                                sync::Range bytes) {
  const sync::Actor first = context.actor();
  const auto member = [&](unsigned index) {
    return sync::Actor{first.warp + index, first.lanes, first.site, first.trips};
  };
  if (size_ == 1)
    return {first};
  switch (who) {
  case Who::Elected: return {first};
  case Who::Readers: return {member(1), member(2)};
  case Who::Writer: return {member(nextWriter(bytes))};
  case Who::Owner: return {member(1)};
  case Who::Everyone: return {first, member(1), member(2)};
  }
  return {};
}

void Crew::barrier(Context& context) {
  context.run.meet(context.actor(), size_);
  writes_.clear();
}

} // namespace warplint::ir
