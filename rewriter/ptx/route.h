// The points that control passes on every way from one instruction to another. Whatever must come
// between the two has to go at one of them.
#pragma once

#include "rewriter/conflict.h"
#include "rewriter/ptx/body.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace warplint::rewriter::ptx {

/// The points `first` to `last`, both included, of one block.
struct Stretch {
  const Body* body = nullptr;
  BlockId block = 0;
  InstructionId first = 0;
  InstructionId last = 0;
  /// Control has gone round a loop to get here.
  bool isInNextTrip = false;

  bool holds(const InsertionPoint& point) const {
    return point.body == body && point.block == block && first <= point.index &&
           point.index <= last;
  }
};

/// In the order in which control passes them.
using Route = std::vector<Stretch>;

/// From the instruction after `from` to the one after `to`, through calls and returns if need be.
/// Empty if no way leads there.
Route routeBetween(const Code& code, const InsertionPoint& from, const InsertionPoint& to);

/// A warp that runs far ahead can meet another at an earlier instruction. This puts the sites of
/// such a conflict into the order of the code.
Conflict inCodeOrder(const Code& code, Conflict conflict);

Route routeFromEntry(const InsertionPoint& to);

/// Drops all up to the last instruction on `route` that `matches`, if there is one.
void startAfterLast(Route& route, llvm::function_ref<bool(const Instruction&)> matches);

enum class Direction { Forward, Backward };

/// The instructions of the same function that `matches` and that can run after, or before, the one
/// at `start`; nearest first.
std::vector<InstructionId> nearest(const InsertionPoint& start, Direction direction,
                                   llvm::function_ref<bool(InstructionId)> matches);

} // namespace warplint::rewriter::ptx
