#include "analyzer/ptx/analyze.h"

#include "analyzer/exec/kernel_selection.h"
#include "analyzer/ptx/parser.h"
#include "analyzer/ptx/target/check.h"
#include "core/parallel.h"

namespace warplint::ptx {

std::vector<exec::KernelAnalysis> analyze(const SourceText& source, const Options& options) {
  const Module module = parse(source.text());
  std::vector<const Function*> kernels;
  for (const Function& function : module.functions)
    if (function.isKernel && function.isDefined() && exec::isSelected(function.name, options))
      kernels.push_back(&function);

  std::vector<exec::KernelAnalysis> analyses(kernels.size());
  forEachInParallel(kernels.size(), options.jobs, [&](std::size_t index) {
    analyses[index] = checkKernel(module, *kernels[index], source, options);
  });

  return analyses;
}

} // namespace warplint::ptx
