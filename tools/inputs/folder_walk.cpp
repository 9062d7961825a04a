#include "tools/inputs/folder_walk.h"

#include "core/paths.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace warplint::tools {
namespace {

namespace fs = std::filesystem;

/// Git's store, a virtual environment, CMake's probes of the compiler, or a file that Triton is
/// still writing.
bool isNeverWanted(const fs::path& folder) {
  const std::string name = folder.filename();
  std::error_code unreadable;
  return name == ".git" || name == "CompilerIdCUDA" || name.starts_with("tmp.pid_") ||
         fs::exists(folder / "pyvenv.cfg", unreadable);
}

class Walk {
public:
  explicit Walk(Project& project) : project_(project) {}

  FolderContents run(const std::string& folder) && {
    root_ = repositoryOf(folder).value_or(realPath(folder));
    enter(folder);
    std::set<std::string> companions;
    for (const std::string& text : contents_.texts)
      for (const std::string& dump : cuteDumpsOf(text))
        companions.insert(dump);
    std::erase_if(contents_.texts,
                  [&](const std::string& text) { return companions.contains(text); });
    return std::move(contents_);
  }

private:
  void enter(const std::string& folder) {
    if (!entered_.insert(realPath(folder)).second)
      return;
    std::vector<fs::directory_entry> entries;
    std::error_code error;
    for (fs::directory_iterator next(folder, error), end; !error && next != end;
         next.increment(error))
      entries.push_back(*next);
    if (error)
      contents_.failures.emplace_back(folder, "cannot list the folder: " + error.message());
    std::ranges::sort(entries);
    const Configuration& configuration = project_.configurationAt(folder);
    for (const fs::directory_entry& entry : entries)
      visit(entry, configuration);
  }

  void visit(const fs::directory_entry& entry, const Configuration& configuration) {
    std::error_code broken;
    std::string path = entry.path();
    if (path.starts_with("./") && !path.starts_with(".//"))
      path.erase(0, 2);
    const bool isFolder = entry.is_directory(broken);
    std::vector<std::string>* list = listFor(path);
    if (isFolder ? isNeverWanted(entry.path()) : !list)
      return;
    if (isExcluded(path, configuration))
      contents_.hasExcluded = true;
    else if (isFolder)
      enter(path);
    else if (auto refusal = entry.is_symlink(broken) ? refusalToFollow(path, root_) : std::nullopt)
      contents_.failures.push_back(std::move(*refusal));
    // Reading a pipe could block for ever. A broken link is kept, so that it is reported.
    else if (!entry.is_other(broken))
      list->push_back(path);
  }

  std::vector<std::string>* listFor(const std::string& path) {
    const std::string extension = extensionOf(path);
    if (extension == ".ptx" || extension == ".ttgir" || extension == ".mlir")
      return &contents_.texts;
    return extension == ".cu" ? &contents_.cudaFiles : nullptr;
  }

  Project& project_;
  std::string root_;
  std::set<std::string> entered_;
  FolderContents contents_;
};

} // namespace

std::optional<Failure> refusalToFollow(const std::string& link, const std::string& root) {
  const std::string target = realPath(link);
  std::error_code broken;
  if (!fs::is_regular_file(target, broken) || pathBelow(root, target) ||
      extensionOf(target) == extensionOf(link))
    return std::nullopt;
  return Failure(link,
                 "the link leads outside, to a file of another kind; name that file to check it");
}

std::vector<std::string> cuteDumpsOf(const std::string& ptx) {
  // The PTX is FUNCTION.sm_90a.ptx.
  const fs::path name = fs::path(ptx).stem();
  if (extensionOf(ptx) != ".ptx" || !name.extension().string().starts_with(".sm"))
    return {};
  const std::string stem = fs::path(ptx).replace_filename("cute_dsl_" + name.stem().string());
  return {stem + "_clean.mlir", stem + ".mlir"};
}

FolderContents walkFolder(const std::string& folder, Project& project) {
  return Walk(project).run(folder);
}

} // namespace warplint::tools
