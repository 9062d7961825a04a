// Runs a few blocks of a kernel together. They share the values of flags in global memory, which
// start at zero, so that tickets, locks and grid barriers work.
#pragma once

#include "analyzer/ptx/global/shadow.h"
#include "analyzer/ptx/run/run.h"

namespace warplint::ptx {

/// What all the runs of one kernel's grid share.
struct GridSetup {
  const Kernel& kernel;
  const Graph& graph;
  const Code& code;
  const Launch& launch;
  InputTable& inputs;
  /// By site; null for any but an observed access.
  std::vector<const GlobalAccess*> accesses;
  /// For each register: the axes of the block's index that it depends on. Empty if there is only
  /// one block.
  std::vector<Axes> axesOfRegister;
  /// The grid has two blocks along each of these, and one along the others.
  Axes axes = 0;
};

struct GridResult {
  GlobalConflicts conflicts;
  /// For each access that was checked: the warps of a CTA that ran it.
  std::map<InstructionId, std::uint32_t> warps;
  /// The index of each block, as the axes along which it is 1.
  std::vector<Axes> places;
  /// Of every branch that was taken.
  exec::Taint controlTaint = 0;
  /// The arguments or the block failed an assertion of the kernel, or an instruction is not known.
  bool isVoid = false;
  bool isCutShort = false;
  /// A spin on a flag that no block set.
  std::optional<InstructionId> outsideWait;
};

GridResult runGrid(const GridSetup& setup, const Shapes& shapes, const exec::Assignment& arguments);

} // namespace warplint::ptx
