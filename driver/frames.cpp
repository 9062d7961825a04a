#include "driver/frames.h"

#include "core/paths.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <span>

namespace warplint::driver {
namespace {

/// Both accesses' steps must fit in the dozen notes that a reader, or a review tool, will take.
constexpr std::size_t mostCallers = 3;

/// Libraries of primitives: all of their functions only wrap an instruction or dispatch to one.
constexpr std::string_view primitiveFolders[] = {
    "/include/cute/", "/cutlass/arch/",      "/cooperative_groups", "/include/cuda/",
    "/cccl/cuda/",    "/include/cuda_",      "/include/crt/",       "/cub/detail/",
    "_intrinsics.h",  "_atomic_functions.h", "/include/c++/",       "/include/vector_types.h",
    "/lib/clang/"};

constexpr std::string_view libraryFolders[] = {
    "/include/cutlass/", "/include/cub/",    "/cccl/cub/",     "/include/thrust/",
    "/cccl/thrust/",     "/cuda/include/",   "/usr/include/",  "-linux/include/",
    "/triton/language/", "/gluon/language/", "/tl_templates/", "/nvidia_cutlass_dsl/",
    "/nvidia/cu13/",     "/usr/local/cuda",  "/nvidia/cuda_"};

bool isUnder(std::string_view file, std::span<const std::string_view> folders) {
  std::string path = "/" + std::string(file);
  std::ranges::replace(path, '\\', '/');
  return std::ranges::any_of(
      folders, [&](std::string_view folder) { return path.find(folder) != std::string::npos; });
}

} // namespace

bool isLibraryFile(std::string_view file) {
  return isUnder(file, primitiveFolders) || isUnder(file, libraryFolders);
}

std::size_t userFrame(const exec::Site& site) {
  const std::size_t count = site.frames.size();
  const std::size_t unwrapped = std::min<std::size_t>(site.wrapperFrames, count - 1);
  for (const std::size_t first : {unwrapped, std::size_t{0}})
    for (std::size_t index = first; index < count; ++index)
      if (!isLibraryFile(site.frames[index].file))
        return index;
  for (std::size_t index = unwrapped; index < count; ++index)
    if (!isUnder(site.frames[index].file, primitiveFolders))
      return index;
  return unwrapped;
}

std::optional<SourcePosition> userSource(const exec::Site& site) {
  if (site.frames.empty())
    return std::nullopt;
  return site.frames[userFrame(site)];
}

void addSourceTerms(exec::KernelAnalysis& kernel, const SourceText& source,
                    const Options& options) {
  const auto isNamedLibrary = [&](const SourcePosition& frame) {
    return llvm::any_of(options.libraries, [&](const std::string& folder) {
      return pathBelow(folder, absolutePath(frame.file)).has_value();
    });
  };
  for (auto& [id, site] : kernel.sites) {
    // A kernel that lies in such a library whole has no caller's line to stand on.
    if (const auto last = llvm::find_if(llvm::reverse(site.frames), isNamedLibrary);
        last != site.frames.rend() && last != site.frames.rbegin())
      site.wrapperFrames = std::max<unsigned>(site.wrapperFrames, site.frames.rend() - last);
    site.shown =
        userSource(site).value_or(SourcePosition{source.name(), source.lineOf(site.range.begin)});
  }
  const auto layout =
      std::ranges::find(options.sharedLayouts, kernel.symbol, &SharedLayout::symbol);
  if (layout == options.sharedLayouts.end())
    return;
  for (exec::Buffer& buffer : kernel.buffers) {
    // Two functions may each have an array of one name, and nothing here tells which is which.
    if (std::ranges::count(kernel.buffers, buffer.name, &exec::Buffer::name) > 1)
      continue;
    for (const SharedElements& elements : layout->elements)
      if (elements.path.substr(0, elements.path.find_first_of("[.")) == buffer.name)
        buffer.elements.push_back(elements);
  }
}

std::vector<Related> inliningSteps(const exec::Site& site, const Location& location,
                                   std::string_view subject) {
  std::vector<Related> steps;
  if (site.frames.empty())
    return steps;
  const std::size_t user = userFrame(site);
  if (user > 0)
    steps.push_back({std::string(subject) + " is inlined from here", location, site.frames[0]});
  const std::size_t end = std::min(site.frames.size(), user + 1 + mostCallers);
  for (std::size_t index = user + 1; index < end; ++index)
    steps.push_back(
        {std::string(subject) + " is reached through this call", location, site.frames[index]});
  return steps;
}

} // namespace warplint::driver
