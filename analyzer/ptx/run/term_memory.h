// How the values in memory were computed from inputs.
#pragma once

#include "analyzer/explore/terms.h"

namespace warplint::ptx {

/// Warps that are not traced store too, so a term counts only while memory holds the bits that it
/// had when it was stored.
class TermMemory {
public:
  explicit TermMemory(explore::Terms& terms) : terms_(terms) {}

  /// Sizes are 1 to 8 bytes.
  void write(std::uint64_t address, unsigned size, explore::TermId term, std::uint64_t bits);
  /// `noTerm` if it is not known.
  explore::TermId read(std::uint64_t address, unsigned size, std::uint64_t bits) const;

private:
  struct Cell {
    explore::TermId term = explore::noTerm;
    unsigned size = 0;
    std::uint64_t bits = 0;
  };

  explore::Terms& terms_;
  llvm::DenseMap<std::uint64_t, Cell> cells_;
};

} // namespace warplint::ptx
