#include "rewriter/narrowing.h"

#include "rewriter/lines.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint::rewriter {
namespace {

using Fences = std::vector<const exec::WideFence*>;

Fences fencesOf(const driver::Diagnosis& diagnosis, std::size_t finding) {
  Fences fences;
  for (const driver::FindingRecord& record : diagnosis.records[finding])
    if (const auto* fence = record.as<exec::WideFence>())
      fences.push_back(fence);
  return fences;
}

Fix fixFor(const exec::WideFence& fence) {
  return {"Use " + fence.narrow, Safety::Unsafe};
}

/// Where `word` first stands in `range`, unless it is the start of a longer opcode or name there.
std::optional<ByteRange> findWord(const SourceText& source, ByteRange range,
                                  std::string_view word) {
  const std::string_view text = source.slice(range);
  const std::size_t at = text.find(word);
  if (at == std::string_view::npos)
    return std::nullopt;
  const std::string_view next = text.substr(at + word.size(), 1);
  if (!next.empty() && (llvm::isAlnum(next[0]) || next == "." || next == ":"))
    return std::nullopt;
  return ByteRange{range.begin + at, range.begin + at + word.size()};
}

bool isWide(const driver::Diagnosis& diagnosis, const ptx::Instruction& instruction) {
  return llvm::any_of(diagnosis.kernels, [&](const exec::KernelAnalysis& kernel) {
    return llvm::any_of(kernel.wideFences, [&](const exec::WideFence& fence) {
      return fence.site.range == instruction.range;
    });
  });
}

/// Whether every fence that the statement makes, in any kernel of the module, can be narrowed.
bool makesOnlyWideFences(const ptx::Code& code, const driver::Diagnosis& diagnosis,
                         const cuda::Spot& spot, const exec::WideFence& fence,
                         const cuda::FileLookup& files) {
  for (const ptx::Function& function : code.module().functions)
    for (const ptx::Instruction& instruction : function.instructions)
      if (instruction.opcode->spelling == fence.site.operation &&
          llvm::is_contained(cuda::spotsOf(code.module().framesOf(instruction), files), spot) &&
          !(function.isKernel && isWide(diagnosis, instruction)))
        return false;
  return true;
}

} // namespace

std::vector<Fix> narrowInPtx(const ptx::Code& code, const driver::Diagnosis& diagnosis,
                             std::size_t finding) {
  const Fences fences = fencesOf(diagnosis, finding);
  if (fences.empty())
    return {};
  Fix fix = fixFor(*fences.front());
  for (const exec::WideFence* fence : fences) {
    const auto opcode = findWord(code.source(), fence->site.range, fence->site.operation);
    // A function's other callers may need the wide form.
    if (!opcode || !code.pointOf(fence->site).body->function.isKernel)
      return {};
    if (Edit edit = replace(code.source(), *opcode, fence->narrow);
        !llvm::is_contained(fix.edits, edit))
      fix.edits.push_back(std::move(edit));
  }
  return {fix};
}

std::vector<Fix> narrowInSource(const ptx::Code& code, const driver::Diagnosis& diagnosis,
                                std::size_t finding, const cuda::FileLookup& files) {
  const Fences fences = fencesOf(diagnosis, finding);
  if (fences.empty())
    return {};
  const exec::WideFence& fence = *fences.front();
  const std::vector<cuda::Spot> spots = cuda::spotsOf(fence.site.frames, files);
  if (spots.empty() || !makesOnlyWideFences(code, diagnosis, spots.back(), fence, files))
    return {};
  const SourceText& source = spots.back().file->text;
  const ByteRange statement = spots.back().statement().range;
  Fix fix = fixFor(fence);
  if (const auto opcode = findWord(source, statement, fence.site.operation))
    fix.edits.push_back(replace(source, *opcode, fence.narrow));
  else if (const auto call = findWord(source, statement, "ptx::fence_proxy_async()"))
    fix.edits.push_back(replace(source, {call->end - 1, call->end - 1}, "cuda::ptx::space_shared"));
  else
    return {};
  return {fix};
}

} // namespace warplint::rewriter
