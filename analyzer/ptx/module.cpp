#include "analyzer/ptx/module.h"

#include <algorithm>

namespace warplint::ptx {

/// A wait needs a second line, for its loop.
constexpr std::size_t mostWrapperLines = 2;

void Module::addLine(const SourceLine& at) {
  lines.push_back(at);
  if (at.function.empty() || at.line == 0)
    return;
  std::vector<std::uint32_t>& known = inlinedLines[at.function];
  if (known.size() <= mostWrapperLines && std::ranges::find(known, at.line) == known.end())
    known.push_back(at.line);
}

unsigned Module::wrapperFramesOf(const Instruction& instruction) const {
  unsigned wrappers = 0;
  for (std::uint32_t index = instruction.line; index != noIndex; index = lines[index].inlinedAt) {
    if (lines[index].line == 0)
      continue;
    const auto known = inlinedLines.find(lines[index].function);
    if (known == inlinedLines.end() || known->second.size() > mostWrapperLines)
      break;
    ++wrappers;
  }
  return wrappers;
}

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
