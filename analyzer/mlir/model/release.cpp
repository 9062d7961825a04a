#include "analyzer/mlir/model/release.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint::ir {

bool hasBareDescriptor(const Module& module) {
  const llvm::StringRef descriptor =
      llvm::StringRef(module.source->slice(module.chunk.range)).split("!tt.tensordesc<").second;
  return !descriptor.empty() && llvm::isDigit(descriptor.front());
}

llvm::VersionTuple releaseOf(const Module& module, const Options& options) {
  const llvm::StringRef stated = llvm::StringRef(options.tritonVersion).take_while([](char c) {
    return c == '.' || llvm::isDigit(c);
  });
  if (llvm::VersionTuple release; !release.tryParse(stated.rtrim('.')))
    return release;
  return !options.strict && hasBareDescriptor(module) ? llvm::VersionTuple(3, 8)
                                                      : llvm::VersionTuple();
}

} // namespace warplint::ir
