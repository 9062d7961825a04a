// The values that a kernel gets from outside, and that the analysis must choose.
#pragma once

#include "warplint/report.h"

#include <llvm/ADT/DenseMap.h>

#include <deque>
#include <map>

namespace warplint::exec {

using InputId = unsigned;

/// The inputs that a value depends on. Past 64 inputs, several share a bit.
using Taint = std::uint64_t;

/// Memory that threads index by their own id is data, and counts as two inputs: its least value,
/// and how far above that its elements spread.
constexpr InputId dataBase = 0;
constexpr InputId dataSpread = 1;
constexpr Taint dataTaint = 0b11;

constexpr Taint taintOf(InputId input) {
  constexpr unsigned firstShared = 2;
  constexpr unsigned sharedBits = 64 - firstShared;
  return Taint{1} << (input < firstShared ? input
                                          : firstShared + (input - firstShared) % sharedBits);
}

struct Input {
  enum class Kind : std::uint8_t {
    Size,    ///< Starts at 1. A host may never pass 0.
    Index,   ///< Starts at 0.
    Block,   ///< The index of the block, or of its cluster. Starts at 0.
    Pointer, ///< Starts at an address of its own.
    Real,    ///< A float, which starts at 1.0.
    Pinned,  ///< Fixed by the user.
  };

  std::string name;
  Kind kind = Kind::Size;
  std::int64_t initial = 1;
  unsigned bits = 32;
  /// What the compiler was promised that it is a multiple of.
  std::int64_t multiple = 1;
  bool mayBeNegative = true;
  /// It comes from memory, so no assumption can name it.
  bool isLoaded = false;
};

/// The inputs that differ from their initial values.
using Assignment = std::map<InputId, std::int64_t>;

/// Inputs are discovered as runs read them.
class Inputs {
public:
  Inputs();

  /// The input that the front end calls `key`; `describe` makes it if it is new.
  template <typename Describe> InputId find(std::uint64_t key, Describe describe) {
    const auto [entry, isNew] = ids_.try_emplace(key, inputs_.size());
    if (isNew)
      inputs_.push_back(describe());
    return entry->second;
  }

  std::size_t size() const { return inputs_.size(); }
  const Input& operator[](InputId input) const { return inputs_[input]; }
  std::int64_t valueOf(InputId input, const Assignment& assignment) const;
  /// Those in `taint` that may be changed.
  std::vector<InputId> freeIn(Taint taint) const;
  /// The values of those in `taint`, for a report.
  std::vector<Argument> describe(Taint taint, const Assignment& assignment) const;

private:
  /// A reference to an input must outlast the runs that discover more.
  std::deque<Input> inputs_;
  llvm::DenseMap<std::uint64_t, InputId> ids_;
};

} // namespace warplint::exec
