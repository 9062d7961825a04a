// How CUDA C++ spells each repair. Nothing here needs a header.
#pragma once

#include "rewriter/cuda/seams.h"
#include "rewriter/ptx/additions.h"
#include "rewriter/ptx/rings.h"

namespace warplint::rewriter::cuda {

/// A statement gets an `#if` round it where the file may also be compiled for the host, or for an
/// architecture that lacks its instruction.
class Speller {
public:
  /// Those that the user's command builds for, such as "90a".
  explicit Speller(std::vector<std::string> architectures)
      : architectures_(std::move(architectures)) {}

  /// An intrinsic where there is one, else an `asm` statement.
  Fix add(const ptx::Addition& addition, const Seam& seam) const;

  /// A wait at `seam`, and before the loops round it the variable that counts its executions.
  Fix add(const ptx::CountedWait& wait, const Seam& seam) const;

  /// One acquire for each expression in the statement after `seam` that may be the map's address.
  std::vector<Fix> acquireMap(const Seam& seam) const;

private:
  std::string conditionFor(std::string_view code, const Seam& seam) const;
  std::vector<Edit> insertGuarded(const Seam& seam, std::vector<std::string> lines) const;

  std::vector<std::string> architectures_;
};

} // namespace warplint::rewriter::cuda
