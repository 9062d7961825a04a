// Follows values that were read where nothing had written, lane by lane, to where they matter: a
// store to global memory, an address, or a branch. Kernels read padding on purpose, so the read
// alone is no fault.
//
// Whatever cannot be followed exactly counts as initialised: part of a register, local memory, and
// a choice that data makes.
#pragma once

#include "analyzer/ptx/module.h"
#include "analyzer/sync/access.h"
#include "analyzer/sync/config.h"
#include "analyzer/sync/types.h"

#include <llvm/ADT/DenseMap.h>

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace warplint::ptx {

class Step;
struct World;

/// Whether a run that has ended read unwritten bytes, and would have on any data.
bool readsUninitialized(const World& world);

class UninitializedValues {
public:
  /// Call it just before the instruction itself runs.
  void follow(const Step& step);

private:
  /// The lanes in which a value is not initialised, and one of the reads that it comes from.
  struct Garbage {
    sync::LaneMask lanes = 0;
    std::uint32_t read = 0;

    Garbage within(sync::LaneMask subset) const { return {lanes & subset, read}; }
    Garbage operator|(const Garbage& other) const {
      return {lanes | other.lanes, lanes ? read : other.read};
    }
  };
  struct Read {
    sync::Actor actor;
    sync::Space space = sync::Space::Shared;
    std::array<sync::Address, sync::warpSize> addresses{};
    std::uint32_t size = 0;
  };
  /// A word of shared memory that holds garbage for as long as `write` is its last.
  struct Copy {
    sync::AccessId write = 0;
    std::uint32_t read = 0;
  };

  Garbage garbageIn(const Step& step, const Operand& operand) const;
  void assign(const Step& step, const Operand& result, Garbage garbage);
  void judgeUse(const Step& step, Garbage garbage, const char* role) const;

  Garbage compute(const Step& step) const;
  Garbage shuffle(const Step& step) const;
  void multiplyMatrices(const Step& step);
  /// Each lane of the read takes `size` bytes at its address.
  Garbage load(const Step& step, const Read& read);
  void accessMemory(const Step& step);
  void loadMatrices(const Step& step);
  void loadTensorMemory(const Step& step);

  /// By warp and register. Only those that have held garbage are here.
  llvm::DenseMap<std::pair<sync::WarpId, RegisterId>, Garbage> registers_;
  std::vector<Read> reads_;
  /// By the word's address. A word that an atomic has replaced has no `read`.
  llvm::DenseMap<std::uint64_t, Copy> copies_;
};

} // namespace warplint::ptx
