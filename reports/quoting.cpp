#include "reports/quoting.h"

#include "core/paths.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace warplint::reports {
namespace {

using llvm::StringRef;

constexpr StringRef headerExtensions[] = {".cuh", ".h",   ".hh",  ".hpp", ".hxx", ".h++",
                                          ".inl", ".inc", ".ipp", ".tcc", ".tpp", ".cuinl"};
constexpr StringRef otherExtensions[] = {
    ".cu", ".c",  ".cc",   ".cpp", ".cxx", ".c++",  ".cl",    ".hip",  ".py", ".pyx",
    ".jl", ".rs", ".mojo", ".cuf", ".f90", ".mlir", ".ttgir", ".ttir", ".ll", ".ptx"};

bool isIncludedHeader(StringRef path, const std::string& extension) {
  return path.contains("/include/") &&
         (extension.empty() || llvm::is_contained(headerExtensions, extension));
}

} // namespace

bool isHeader(const std::string& path) {
  return llvm::is_contained(headerExtensions, extensionOf(path));
}

bool isSourceFile(const std::string& path) {
  const std::string extension = extensionOf(path);
  return isHeader(path) || llvm::is_contained(otherExtensions, extension) ||
         isIncludedHeader(path, extension);
}

bool isInstalledSource(const std::string& path) {
  const StringRef name = path;
  return isIncludedHeader(name, extensionOf(path)) ||
         (isSourceFile(path) &&
          (name.contains("/site-packages/") || name.contains("/dist-packages/")));
}

} // namespace warplint::reports
