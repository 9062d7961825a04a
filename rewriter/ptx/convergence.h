// Whether all the threads that a new barrier waits for come to it, for every input. Runs cannot
// tell: they show only the data that was tried.
//
// Each branch that decides whether the barrier runs must be one of these:
//  - uniform among the threads that meet;
//  - for a barrier of warp roles, decided by the thread's index alone, so that a run shows it all;
//  - in control of an older barrier of as many threads, and so already relied on to be uniform;
//  - an early return, since a barrier with no count does not wait for threads that have exited.
#pragma once

#include "driver/diagnose.h"
#include "rewriter/ptx/body.h"

#include <functional>

namespace warplint::rewriter::ptx {

struct NewInstructions {
  std::function<bool(const Instruction&)> contains;
  /// Whether a branch by which some threads exit ahead of `barrier` may count as an early return.
  /// Any does, if this is empty.
  std::function<bool(const Instruction& branch, const Instruction& barrier)> isEarlyReturn;
};

/// The shape of each kernel's block, by its symbol.
using BlockShapes = std::map<std::string, Dim3, std::less<>>;

BlockShapes blockShapesOf(const driver::Diagnosis& diagnosis);

/// Covers every function of `code`, and every instruction that threads must run together.
bool convergesAtAll(const Code& code, const BlockShapes& shapes, const NewInstructions& added);

/// The same, for the instructions from these source lines, in a language with no early return.
/// Throws `exec::ReadError`.
bool convergesAt(const SourceText& ptx, std::span<const SourcePosition> lines);

} // namespace warplint::rewriter::ptx
