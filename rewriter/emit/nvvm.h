// Upstream MLIR to PTX, in this process: MLIR's lowering to NVVM, then LLVM's NVPTX back end.
#pragma once

#include "rewriter/emit/target.h"

namespace warplint::ir {
struct Module;
}

namespace warplint::emit {

/// The target that the module's `#nvvm.target` names, if it has one.
std::optional<Target> targetOfUpstream(const ir::Module& module);

/// One PTX module with all the device code; host code is left out. `libdevice` is the path of
/// CUDA's maths library, or empty. Throws `EmitError`.
std::string compileUpstream(ir::Module module, Target target, PtxVersion version,
                            const std::string& libdevice);

} // namespace warplint::emit
