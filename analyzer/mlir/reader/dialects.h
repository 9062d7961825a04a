// The upstream dialects that warplint reads. Their headers are slow to compile, so only
// dialects.cpp includes them.
#pragma once

namespace mlir {
class DialectRegistry;
}

namespace warplint::ir {

/// A context loads each of them only when the text first names it.
void registerUpstreamDialects(mlir::DialectRegistry& registry);

} // namespace warplint::ir
