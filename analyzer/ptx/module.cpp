#include "analyzer/ptx/module.h"

namespace warplint::ptx {

std::vector<SourcePosition> Module::framesOf(const Instruction& instruction) const {
  std::vector<SourcePosition> frames;
  for (std::uint32_t index = instruction.line; index != noIndex; index = lines[index].inlinedAt) {
    const SourceLine& at = lines[index];
    // Line 0 marks code that the compiler made up.
    if (const auto file = files.find(at.file); file != files.end() && at.line != 0)
      frames.push_back({file->second, at.line, std::max(at.column, 1U)});
  }
  return frames;
}

} // namespace warplint::ptx
