#include "analyzer/exec/kernel_selection.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/GlobPattern.h>

#include <cstdlib>

namespace warplint::exec {
namespace {

constexpr std::size_t longestName = 80;

/// nvcc mangles `tile` in a kernel to `_ZZ6kernelE4tile`; the user knows it as `tile`.
std::string variableName(const std::string& symbol) {
  if (!symbol.starts_with("_Z"))
    return symbol;
  // nvcc tells apart variables of one name by a suffix that the demangler does not know.
  const std::string name = llvm::demangle(symbol.substr(0, symbol.find('$')));
  const std::size_t scope = name.rfind("::");
  return scope == std::string::npos ? name : name.substr(scope + 2);
}

std::string demangledName(const std::string& symbol) {
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str()) || !demangler.isFunction())
    return variableName(symbol);
  char* buffer = demangler.getFunctionName(nullptr, nullptr);
  std::string name = buffer ? buffer : symbol;
  std::free(buffer);
  return name;
}

/// Replaces template arguments nested deeper than `depth` by "...".
std::string elideTemplates(std::string_view name, unsigned depth) {
  std::string result;
  unsigned level = 0;
  for (const char letter : name) {
    if (letter == '>' && level > 0)
      --level;
    if (level <= depth)
      result += letter;
    if (letter == '<' && level++ == depth)
      result += "...";
  }
  return result;
}

bool matches(std::string_view glob, std::string_view symbol) {
  auto pattern = llvm::GlobPattern::create(glob);
  if (!pattern) {
    llvm::consumeError(pattern.takeError());
    return glob == symbol;
  }
  const std::string name = readableName(symbol);
  return pattern->match(symbol) || pattern->match(name) ||
         pattern->match(name.substr(0, name.find('<')));
}

/// Fills what `launch` leaves open from `fallback`.
void complete(Launch& launch, const Launch& fallback) {
  if (!launch.threads)
    launch.threads = fallback.threads;
  if (!launch.cluster)
    launch.cluster = fallback.cluster;
  if (!launch.sharedBytes)
    launch.sharedBytes = fallback.sharedBytes;
  if (launch.tensorMapBytes.empty())
    launch.tensorMapBytes = fallback.tensorMapBytes;
  // The first pin of a parameter counts.
  launch.params.insert(launch.params.end(), fallback.params.begin(), fallback.params.end());
}

} // namespace

std::string readableName(std::string_view symbol) {
  std::string name = demangledName(std::string(symbol));
  for (unsigned depth = 3; depth-- > 0 && name.size() > longestName;)
    name = elideTemplates(name, depth);
  return name;
}

bool isSelected(std::string_view symbol, const Options& options) {
  return options.kernelGlobs.empty() ||
         llvm::any_of(options.kernelGlobs, [&](const auto& glob) { return matches(glob, symbol); });
}

Launch launchFor(std::string_view symbol, const Options& options) {
  Launch launch = options.launch;
  for (const KernelLaunch& candidate : options.kernelLaunches)
    if (matches(candidate.glob, symbol))
      complete(launch, candidate.launch);
  return launch;
}

} // namespace warplint::exec
