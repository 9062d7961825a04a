#include "tools/inputs/mirror.h"

#include "core/paths.h"

#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace warplint::tools {

namespace fs = std::filesystem;

Mirror::Mirror(const EditedFiles& edited, std::set<std::string> folders)
    : root_(realPath(scratch_.path())) {
  for (const auto& [file, text] : edited)
    folders.insert(parentOf(file));
  for (std::string folder : std::set(folders))
    while (folders.insert(folder = parentOf(folder)).second) {
    }

  // Folders and files come first: once there is a link, a write could pass through it.
  std::error_code ignored;
  std::erase_if(folders, [&](const auto& folder) { return !fs::is_directory(folder, ignored); });
  for (const std::string& folder : folders)
    fs::create_directories(pathOf(folder), ignored);
  for (const auto& [file, text] : edited)
    scratch_.write(file, text);
  // Making a link fails, as it should, where the mirror has its own entry.
  for (const std::string& folder : folders)
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored))
      fs::create_symlink(entry.path(), pathOf(entry.path()), ignored);
}

std::string Mirror::restorePaths(std::string_view text) const {
  return llvm::join(llvm::split(text, root_), "");
}

} // namespace warplint::tools
