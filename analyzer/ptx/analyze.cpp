#include "analyzer/ptx/analyze.h"

#include "analyzer/exec/kernel_selection.h"
#include "analyzer/ptx/check/verdict.h"
#include "analyzer/ptx/parser.h"

#include <atomic>
#include <future>

namespace warplint::ptx {

std::vector<exec::KernelAnalysis> analyze(const SourceText& source, const Options& options) {
  const Module module = parse(source.text());
  std::vector<const Function*> kernels;
  for (const Function& function : module.functions)
    if (function.isKernel && function.isDefined() && exec::isSelected(function.name, options))
      kernels.push_back(&function);

  std::vector<exec::KernelAnalysis> analyses(kernels.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < kernels.size(); index = next++)
      analyses[index] = checkKernel(module, *kernels[index], source, options);
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t job = 1; job < std::min<std::size_t>(options.jobs, kernels.size()); ++job)
    helpers.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& helper : helpers)
    helper.get();
  return analyses;
}

} // namespace warplint::ptx
