// The arguments with which global memory is checked.
//
// An integer that the kernel compares is a bound, and gets a few trips' worth of elements. Any
// other is a stride or an offset, and gets a large value that is unrelated to the rest. A value
// that breaks one of the launch's assumptions moves to the nearest that does not.
#pragma once

#include "analyzer/explore/facts.h"
#include "analyzer/ptx/run/input_table.h"

namespace warplint::ptx {

/// How the bounds relate. The host keeps relations that the kernel does not state, such as that a
/// row is no longer than its pitch, so a race counts only if it shows with each.
enum class Bounds : std::uint8_t { Equal, Rising, Falling, Small };

class GridArguments {
public:
  GridArguments(const Kernel& kernel, const Launch& launch, InputTable& inputs);

  /// Numbers in memory get a value too, once a run has loaded them. Nothing if no values were
  /// found that meet the assumptions.
  std::optional<exec::Assignment> choose(Bounds bounds, const explore::Shapes& shapes) const;
  /// Of the arguments that it gives a value.
  exec::Taint taint() const;

private:
  bool meetAssumptions(exec::Assignment& assignment, const explore::Shapes& shapes) const;

  const Launch& launch_;
  InputTable& table_;
  const exec::Inputs& inputs_;
  /// Whether each is a bound.
  std::map<exec::InputId, bool> integers_;
};

} // namespace warplint::ptx
