#include "analyzer/exec/kernel_selection.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/GlobPattern.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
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

/// CuTe DSL's symbol is "kernel_cutlass_", the function's name, each argument as Python prints it,
/// and a number. A method's first argument prints as its module and class, then "_object_at".
std::string withoutCuteArguments(std::string_view name) {
  llvm::StringRef rest = name;
  if (!rest.consume_front("kernel_cutlass_"))
    return std::string(name);
  static const llvm::Regex firstArgument(
      "_(_|[0-9]|(tensor|ptr|Tiled|CopyAtom|None|True|False)[^_]*(_|$))");
  static const llvm::Regex method("^([a-z0-9_]*[a-z0-9])?([A-Z][A-Za-z0-9_]*)$");
  llvm::SmallVector<llvm::StringRef, 4> parts;
  if (rest.contains("_object_at") && method.match(rest.split("_object_at").first, &parts))
    return parts[2].str() + (rest.starts_with("kernel_") ? ".kernel" : "");
  if (firstArgument.match(rest.substr(1), &parts))
    rest = rest.take_front(parts[0].data() - rest.data());
  return rest.str();
}

/// The names by which a glob may select a kernel.
class KernelNames {
public:
  explicit KernelNames(std::string_view symbol) : symbol_(symbol), name_(readableName(symbol)) {}

  bool match(llvm::StringRef glob) const {
    const llvm::StringRef family = llvm::StringRef(name_).split('<').first;
    // A file of many kernels has one plain glob for each, and compiling them all would be slow.
    if (glob.find_first_of("*?[\\") == llvm::StringRef::npos)
      return glob == symbol_ || glob == name_ || glob == family;
    const auto pattern = llvm::expectedToOptional(llvm::GlobPattern::create(glob));
    if (!pattern)
      return glob == symbol_;
    return pattern->match(symbol_) || pattern->match(name_) || pattern->match(family);
  }

private:
  llvm::StringRef symbol_;
  std::string name_;
};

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
  if (!launch.grid)
    launch.grid = fallback.grid;
  launch.dependent |= fallback.dependent;
  llvm::append_range(launch.assumptions, fallback.assumptions);
  // The first pin or name of a parameter counts.
  llvm::append_range(launch.params, fallback.params);
  llvm::append_range(launch.observedParams, fallback.observedParams);
  llvm::append_range(launch.paramNames, fallback.paramNames);
}

void replaceSourceNames(std::vector<PinnedParam>& pins, const std::vector<ParamName>& names) {
  for (PinnedParam& pin : pins)
    if (const auto named = std::ranges::find(names, pin.name, &ParamName::name);
        named != names.end())
      pin = {std::to_string(named->position), named->offset + pin.offset, pin.value};
}

} // namespace

std::string fullName(std::string_view symbol) {
  return demangledName(std::string(symbol));
}

std::string readableName(std::string_view symbol) {
  std::string name = withoutCuteArguments(fullName(symbol));
  for (unsigned depth = 3; depth-- > 0 && name.size() > longestName;)
    name = elideTemplates(name, depth);
  return name;
}

bool matchesKernel(std::string_view glob, std::string_view symbol) {
  return KernelNames(symbol).match(glob);
}

std::string globFor(std::string_view symbol) {
  std::string glob;
  for (const char letter : symbol)
    glob +=
        llvm::StringRef("*?[\\").contains(letter) ? std::string{'\\', letter} : std::string{letter};
  return glob;
}

bool isSelected(std::string_view symbol, const Options& options) {
  if (options.kernelGlobs.empty())
    return true;
  const KernelNames names(symbol);
  return llvm::any_of(options.kernelGlobs, [&](const auto& glob) { return names.match(glob); });
}

Launch launchFor(std::string_view symbol, const Options& options) {
  const KernelNames names(symbol);
  Launch launch = options.launch;
  for (const KernelLaunch& candidate : options.kernelLaunches)
    if (names.match(candidate.glob))
      complete(launch, candidate.launch);
  replaceSourceNames(launch.params, launch.paramNames);
  replaceSourceNames(launch.observedParams, launch.paramNames);
  return launch;
}

} // namespace warplint::exec
