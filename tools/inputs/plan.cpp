#include "tools/inputs/plan.h"

#include "core/paths.h"
#include "tools/common/files.h"
#include "tools/inputs/checkout.h"
#include "tools/inputs/compile_commands.h"
#include "tools/inputs/folder_walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

#include <set>

namespace warplint::tools {
namespace {

class Planner {
public:
  Planner(const InputRequest& request, Project& project) : request_(request), project_(project) {
    if (!request.buildFolder.empty())
      database_ = readCompileCommands(databaseAt(request.buildFolder));
    for (const std::string& path : request.paths)
      namedPaths_->insert(realPath(path));
  }

  Plan run() && {
    if (request_.paths.empty())
      addFromDatabase("/");
    for (const std::string& path : request_.paths) {
      if (path == standardStream)
        add({path});
      else if (llvm::sys::fs::is_directory(path))
        addFolder(path);
      else if (!noteIfExcluded(path))
        addFile(path);
    }
    if (plan_.inputs.empty() && excludedEntries_ > 0)
      plan_.notes.emplace_back("every CUDA file of the build is excluded");
    trustedPaths_.insert(namedPaths_->begin(), namedPaths_->end());
    plan_.trustedPaths.assign(trustedPaths_.begin(), trustedPaths_.end());
    return std::move(plan_);
  }

private:
  const Configuration& configurationOf(const std::string& path) {
    return project_.configurationAt(parentOf(absolutePath(path)));
  }

  /// A hook passes every changed file by name, so a name does not lift the exclusion.
  bool noteIfExcluded(const std::string& path) {
    const Configuration& configuration = configurationOf(path);
    if (!isExcluded(path, configuration))
      return false;
    plan_.notes.push_back(path + " is excluded by " + configuration.file);
    return true;
  }

  void add(PlannedInput input) {
    auto& commands = seen_[realPath(input.path)];
    input.variant = commands.size();
    if (!commands.insert(input.compile).second)
      return;
    input.configuration = &configurationOf(input.path);
    plan_.inputs.push_back(std::move(input));
  }

  void addFile(const std::string& path) {
    const std::optional<std::string> repository = llvm::sys::fs::is_symlink_file(path)
                                                      ? repositoryOf(parentOf(absolutePath(path)))
                                                      : std::nullopt;
    if (const auto failure = repository ? refusalToFollow(path, *repository) : std::nullopt)
      return add({.path = path, .failure = failure});
    if (!database_.empty() && addFromDatabase(realPath(path)))
      return;
    const std::string extension = extensionOf(path);
    if (extension == ".py")
      add({.path = path,
           .failure =
               Failure("a Python file cannot be checked by itself: run it, and pass Triton's "
                       "cache folder; or use pytest --warplint")});
    else if (extension != ".cu" && extension != ".cuh")
      add({path});
    else if (database_.empty())
      addCuda(path);
    else
      add({.path = path, .failure = Failure("compile_commands.json has no entry for the file")});
  }

  void addFolder(const std::string& path) {
    if (noteIfExcluded(path))
      return;
    const std::size_t begin = plan_.inputs.size();
    const FolderContents contents = walkFolder(path, project_);
    for (const Failure& failure : contents.failures)
      add({.path = failure.file(), .failure = failure});
    for (const std::string& file : contents.texts)
      add({file});
    if (database_.empty())
      addCudaFiles(contents);
    else
      addFromDatabase(realPath(path), contents);
    for (PlannedInput& input : llvm::drop_begin(plan_.inputs, begin))
      input.namedPaths = namedPaths_;

    const bool hasFiles = !contents.texts.empty() || !contents.cudaFiles.empty();
    const bool wasPlannedBefore = hasFiles && database_.empty() && begin == plan_.inputs.size();
    if (!hasFiles && contents.hasExcluded)
      plan_.notes.push_back("all that " + path + " holds is excluded");
    if (!wasPlannedBefore)
      plan_.folders.push_back({path, begin, plan_.inputs.size()});
  }

  void addCudaFiles(const FolderContents& contents) {
    const std::size_t begin = plan_.inputs.size();
    for (const std::string& file : contents.cudaFiles)
      addCuda(file);
    for (PlannedInput& input : llvm::drop_begin(plan_.inputs, begin))
      input.mayLackFlags = !contents.texts.empty() && !request_.nvccFlags &&
                           !input.configuration->nvccFlags && !isNamed(input.path);
  }

  bool isNamed(const std::string& path) const { return namedPaths_->contains(realPath(path)); }

  void addCuda(const std::string& path) {
    const Configuration& configuration = configurationOf(path);
    if (request_.nvccFlags || !configuration.nvccFlags)
      addCompiled(path, {.folder = "."}, "");
    else
      addCompiled(
          path,
          {.folder = absolutePath(parentOf(configuration.file)), .words = *configuration.nvccFlags},
          project_.isNamed() ? "" : configuration.file);
  }

  /// `foundIn` is the file that gave the command, unless the user vouches for it.
  void addCompiled(const std::string& path, const CompileCommand& command,
                   const std::string& foundIn) {
    PlannedInput input{path};
    try {
      NvccCommand compile;
      if (foundIn.empty()) {
        compile = parseNvccCommand(path, command.folder, command.words);
        compile.program = command.nvcc;
      } else {
        const Checkout checkout(foundIn);
        compile = checkout.parse(path, command.folder, command.words);
        if (command.nvcc.starts_with('/') && !checkout.holds(command.nvcc))
          compile.program = realPath(command.nvcc).ends_with("/nvcc") ? realPath(command.nvcc) : "";
      }
      addUsersFlags(compile, request_.nvccFlags.value_or(std::vector<std::string>()));
      trustedPaths_.insert(realPath(path));
      // A stranger's `-I/` must not open the whole disk.
      if (foundIn.empty())
        for (const IncludePath& include : includesOf(compile))
          trustedPaths_.insert(realPath(include.path));
      input.compile = std::move(compile);
    } catch (const Failure& failure) {
      input.failure = failure;
    }
    add(std::move(input));
  }

  /// Adds the entries at or below a real path. Returns whether there were any.
  bool addFromDatabase(const std::string& place) {
    bool found = false;
    for (const CompileCommand& command : database_) {
      if (!pathBelow(place, realPath(command.file)))
        continue;
      found = true;
      const std::string path = shortPath(command.file);
      if (isExcluded(path, configurationOf(path)))
        ++excludedEntries_;
      else if (command.nvcc.empty())
        skip(path, "other-compiler", "the file is not built by nvcc; pass its PTX or its object");
      else
        addCompiled(path, command,
                    request_.isBuildFolderFound ? databaseAt(request_.buildFolder) : "");
    }
    return found;
  }

  void addFromDatabase(const std::string& folder, const FolderContents& contents) {
    addFromDatabase(folder);
    for (const std::string& file : contents.cudaFiles)
      if (!seen_.contains(realPath(file)) && !addFromDatabase(realPath(file)))
        skip(file, "not-built", "compile_commands.json has no entry for the file");
  }

  void skip(const std::string& path, const char* code, const char* message) {
    add({.path = path, .reasonToSkip = Reason{code, message, {path}}});
  }

  const InputRequest& request_;
  Project& project_;
  std::vector<CompileCommand> database_;
  /// By real path.
  std::map<std::string, std::set<std::optional<NvccCommand>>> seen_;
  std::shared_ptr<std::set<std::string>> namedPaths_ = std::make_shared<std::set<std::string>>();
  std::set<std::string> trustedPaths_;
  std::size_t excludedEntries_ = 0;
  Plan plan_;
};

} // namespace

Plan makePlan(const InputRequest& request, Project& project) {
  return Planner(request, project).run();
}

} // namespace warplint::tools
