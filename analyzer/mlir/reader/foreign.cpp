#include "analyzer/mlir/reader/foreign.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <mlir/IR/DialectRegistry.h>

namespace warplint::ir {
namespace {

using llvm::StringRef;

struct AsElement : mlir::MemRefElementTypeInterface::ExternalModel<AsElement, mlir::OpaqueType> {};

std::string wayToPtx(StringRef text) {
  if (text.contains("cute."))
    return "check the PTX that CuTe DSL keeps under CUTE_DSL_KEEP=ptx";
  if (text.contains("mosaic_gpu."))
    return "check the PTX that JAX dumps under MOSAIC_GPU_DUMP_PTX=1";
  return "check the PTX that its compiler makes of it";
}

} // namespace

void allowForeignElements(mlir::MLIRContext* context) {
  mlir::OpaqueType::attachInterface<AsElement>(*context);
}

std::string foreignDialectIn(StringRef complaint, StringRef line,
                             const mlir::DialectRegistry& known) {
  if (complaint.consume_front("Dialect `"))
    return complaint.split('\'').first.str();
  const llvm::Regex typeOrAttribute("[!#]([a-z_0-9]+)\\.[a-z]");
  llvm::SmallVector<StringRef, 2> match;
  for (StringRef rest : {complaint, line.split("//").first})
    for (; typeOrAttribute.match(rest, &match); rest = rest.substr(match[0].end() - rest.begin()))
      if (match[1] != "builtin" && !known.getDialectAllocator(match[1]))
        return match[1].str();
  return {};
}

std::vector<exec::KernelAnalysis> skippedKernels(const SourceText& source, const Chunk& chunk,
                                                 const ForeignSyntax& syntax) {
  const ByteRange place{syntax.offset(), syntax.offset()};
  exec::KernelAnalysis skipped{.symbol = "module", .range = place, .status = KernelStatus::Skipped};
  skipped.gap = {exec::GapCode::ForeignDialect,
                 "this IR is in the '" + syntax.dialect() + "' dialect, which cannot be read; " +
                     wayToPtx(source.slice(chunk.range)),
                 place};
  std::vector<exec::KernelAnalysis> kernels;
  const llvm::Regex header("\\.func [a-z ]*@([-A-Za-z0-9_$.]+)\\(.*[ .]kernel[ ,}]");
  llvm::SmallVector<StringRef, 2> match;
  for (const StringRef line : llvm::split(source.slice(chunk.range), '\n'))
    if (line.contains(".func ") && header.match(line, &match)) {
      exec::KernelAnalysis& kernel = kernels.emplace_back(skipped);
      const std::size_t name = match[1].data() - source.text().data();
      kernel.symbol = match[1].str();
      kernel.range = {name - 1, name + match[1].size()};
    }
  if (kernels.empty())
    kernels.push_back(std::move(skipped));
  return kernels;
}

} // namespace warplint::ir
