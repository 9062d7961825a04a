// The values that a kernel takes from outside, and the choice of them for one run.
#pragma once

#include "analyzer/mlir/interpreter/value.h"
#include "warplint/report.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>

namespace warplint::ir {

struct Unknown {
  enum class Kind : std::uint8_t {
    /// An argument of the kernel.
    Argument,
    /// The block's place in the grid.
    Position,
    /// A scalar in global memory.
    Memory,
    /// A scalar that the kernel computes from data, such as a reduction's result.
    Opaque,
  };

  std::string name;
  Kind kind = Kind::Argument;
  std::int64_t initial = 1;
  std::int64_t least = 0;
  std::int64_t most = std::int64_t{1} << 24;
  /// Every value is a multiple of this.
  std::int64_t multiple = 1;

  /// The nearest value that it can have.
  std::int64_t nearest(std::int64_t value) const;
};

/// A value for each unknown, by its index. One past the end has its initial value.
using Choice = std::vector<std::int64_t>;

class Inputs {
public:
  /// The value of the unknown that `key` names. The first read calls `describe`.
  Scalar read(Unknown::Kind kind, std::uint64_t key, llvm::function_ref<Unknown()> describe);

  const std::vector<Unknown>& unknowns() const { return unknowns_; }
  void choose(Choice choice) { choice_ = std::move(choice); }
  std::int64_t valueOf(const Choice& choice, unsigned index) const {
    return index < choice.size() ? choice[index] : unknowns_[index].initial;
  }
  /// Whether `value` depends on something that the kernel loads or computes from data.
  bool comesFromData(const Scalar& value) const { return value.origins & dataOrigins_; }
  /// For a witness.
  std::vector<Argument> argumentsOf(const Choice& choice, Origins origins) const;

private:
  std::vector<Unknown> unknowns_;
  std::map<std::pair<Unknown::Kind, std::uint64_t>, unsigned> indices_;
  Choice choice_;
  Origins dataOrigins_ = fromData;
};

} // namespace warplint::ir
