// Where the interpreter puts variables, and how it tells the state spaces apart in a generic
// address.
#pragma once

#include "analyzer/ptx/module.h"
#include "analyzer/sync/types.h"

namespace warplint::ptx {

/// Each space but the global one has a window of generic addresses.
constexpr unsigned windowShift = 56;
constexpr std::uint64_t firstWindow = 0x70;
constexpr std::uint64_t windowOf(Space space) {
  if (space == Space::Generic || space == Space::Global)
    return 0;
  const Space owner = isShared(space) ? Space::Shared : space;
  return (firstWindow + static_cast<std::uint64_t>(owner)) << windowShift;
}
constexpr Space spaceOfGeneric(std::uint64_t address) {
  for (const Space space : {Space::Shared, Space::Local, Space::Param, Space::Const})
    if (address >> windowShift == windowOf(space) >> windowShift)
      return space;
  return Space::Global;
}

struct Placement {
  std::uint32_t variable = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

class Layout {
public:
  /// `dynamicBytes` bounds the `.extern` shared arrays; unset, only the hardware does.
  Layout(const Module& module, const Function& kernel, std::optional<std::uint64_t> dynamicBytes);

  /// Within the variable's own space.
  std::uint64_t addressOf(std::uint32_t variable) const;
  /// The variable of `space` that holds this address; null if there is none.
  const Placement* find(Space space, std::uint64_t address) const;
  const std::vector<Placement>& placements(Space space) const {
    return placements_[static_cast<unsigned>(space)];
  }
  std::uint64_t dynamicBytes() const { return dynamicBytes_; }
  /// A shared variable that no GPU could hold.
  std::optional<std::uint32_t> oversized() const { return oversized_; }

private:
  void placeShared(const Module& module, const std::vector<std::uint32_t>& variables);
  void place(Space space, std::uint32_t variable, std::uint64_t begin, std::uint64_t size);

  std::map<std::uint32_t, std::uint64_t> addresses_;
  std::array<std::vector<Placement>, static_cast<unsigned>(Space::Const) + 1> placements_;
  std::uint64_t capacity_ = 0;
  std::uint64_t dynamicBytes_ = 0;
  std::optional<std::uint32_t> oversized_;
};

} // namespace warplint::ptx
