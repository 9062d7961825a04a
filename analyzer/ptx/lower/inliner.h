// Makes one function of a kernel and all that it calls.
#pragma once

#include "analyzer/ptx/module.h"

namespace warplint::ptx {

/// Calls in a cycle: `calls[i]` is an instruction of `functions[i]`.
struct Recursion {
  std::vector<const Function*> functions;
  std::vector<const Instruction*> calls;
};

struct InlinedKernel {
  /// Arguments and results pass through registers. A call that is left is `Unknown` if its callee
  /// could touch shared memory or synchronise; otherwise only its result remains, as data.
  Function function;
  std::vector<Recursion> recursions;
  /// Calls out of the module that get no address in shared memory, and are taken not to
  /// synchronise.
  std::vector<InstructionId> trustedCalls;
};

InlinedKernel inlineCalls(const Module& module, const Function& kernel);

} // namespace warplint::ptx
