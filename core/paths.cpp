#include "core/paths.h"

#include <llvm/Support/Path.h>

#include <filesystem>

namespace warplint {
namespace {

namespace fs = std::filesystem;

const std::string& workingFolder() {
  static const std::string folder = fs::current_path();
  return folder;
}

std::string withoutLastSlash(std::string path) {
  if (path.size() > 1 && path.ends_with('/'))
    path.pop_back();
  return path;
}

} // namespace

std::string absolutePath(const std::string& path, const std::string& folder) {
  return withoutLastSlash((fs::path(workingFolder()) / folder / path).lexically_normal());
}

std::string realPath(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::path(workingFolder()) / path, error);
  return error ? absolutePath(path) : withoutLastSlash(real);
}

std::string parentOf(const std::string& path) {
  return fs::path(path).parent_path();
}

std::optional<std::string> pathBelow(const std::string& folder, const std::string& path) {
  if (path == folder)
    return ".";
  const std::string prefix = folder.ends_with('/') ? folder : folder + "/";
  return path.starts_with(prefix) ? std::optional(path.substr(prefix.size())) : std::nullopt;
}

std::string shortPath(const std::string& path) {
  return pathBelow(workingFolder(), path).value_or(path);
}

std::string extensionOf(const std::string& path) {
  return llvm::sys::path::extension(path).lower();
}

std::optional<std::string> repositoryOf(const std::string& path) {
  for (fs::path folder = realPath(path);; folder = folder.parent_path()) {
    if (std::error_code unreadable; fs::exists(folder / ".git", unreadable))
      return folder;
    if (!folder.has_relative_path())
      return std::nullopt;
  }
}

} // namespace warplint
