// Finds the fences and releases that would do their work in a narrower form.
#pragma once

#include "analyzer/exec/analysis.h"
#include "analyzer/ptx/lower/kernel.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace warplint::ptx {

/// Analyses a variant of the kernel by the ISA's letter.
using StrictCheck = llvm::function_ref<exec::KernelAnalysis(InlinedKernel)>;

/// Each instruction with its narrow spelling. They have been analysed in that form, all together.
/// `verdict` is that of the kernel as it stands.
std::map<InstructionId, std::string>
findWideFences(const Kernel& kernel, const exec::KernelAnalysis& verdict, StrictCheck check);

} // namespace warplint::ptx
