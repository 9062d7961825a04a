// The warps of the sync machine that stand for one partition.
//
// A Triton operation does not say which thread touches which element. So where barriers must be in
// the text, a crew has three warps: the thread that is elected to issue asynchronous work, and two
// that stand for all the others. Both read, and they take turns to write the same bytes. Any two
// conflicting accesses then involve two warps, and race unless a barrier lies between.
#pragma once

#include "analyzer/mlir/interpreter/context.h"

namespace warplint::ir {

class Crew {
public:
  enum class Who : std::uint8_t {
    Elected,
    /// All threads, each reading what others may have written.
    Readers,
    /// All threads, each writing its own part.
    Writer,
    /// All threads, each in its own lanes of tensor memory.
    Owner,
    Everyone,
  };
  static constexpr unsigned explicitSize = 3;

  explicit Crew(unsigned size) : size_(size) {}

  /// For `Writer`, `bytes` is the hull of what is written.
  llvm::SmallVector<sync::Actor, explicitSize> actors(const Context& context, Who who,
                                                      sync::Range bytes = {});
  void barrier(Context& context);

private:
  struct Write {
    sync::Range bytes;
    unsigned member = 0;
  };

  unsigned nextWriter(sync::Range bytes);

  unsigned size_;
  /// Since the last barrier.
  std::vector<Write> writes_;
};

} // namespace warplint::ir
