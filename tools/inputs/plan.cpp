#include "tools/inputs/plan.h"

#include "core/paths.h"
#include "tools/common/files.h"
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
      database_ = readCompileCommands(request.buildFolder);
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
      addCudaFiles(path, contents);
    else
      addFromDatabase(realPath(path));

    const bool hasFiles = !contents.texts.empty() || !contents.cudaFiles.empty();
    const bool wasPlannedBefore = hasFiles && database_.empty() && begin == plan_.inputs.size();
    if (!hasFiles && contents.hasExcluded)
      plan_.notes.push_back("all that " + path + " holds is excluded");
    if (!wasPlannedBefore)
      plan_.folders.push_back({path, begin, plan_.inputs.size()});
  }

  /// Beside compiled kernels, CUDA files are most likely their sources, and need unknown flags.
  void addCudaFiles(const std::string& folder, const FolderContents& contents) {
    std::size_t leftOut = 0;
    for (const std::string& file : contents.cudaFiles) {
      if (contents.texts.empty() || request_.nvccFlags || configurationOf(file).nvccFlags)
        addCuda(file);
      else
        ++leftOut;
    }
    if (leftOut > 0)
      plan_.notes.push_back(std::to_string(leftOut) + " .cu file" + (leftOut == 1 ? "" : "s") +
                            " in " + folder +
                            " not compiled; add '--' and any nvcc flags, or use -p, to check them");
  }

  void addCuda(const std::string& path) {
    const Configuration& configuration = configurationOf(path);
    if (request_.nvccFlags || !configuration.nvccFlags)
      addCompiled(path, {.folder = "."});
    else
      addCompiled(path, {.folder = absolutePath(parentOf(configuration.file)),
                         .words = *configuration.nvccFlags});
  }

  void addCompiled(const std::string& path, CompileCommand command) {
    if (request_.nvccFlags)
      llvm::append_range(command.words, *request_.nvccFlags);
    PlannedInput input{path};
    try {
      input.compile = parseNvccCommand(path, command.folder, command.words);
      input.compile->program = command.nvcc;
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
        continue;
      if (command.nvcc.empty())
        add({.path = path,
             .failure = Failure("the file is not built by nvcc; pass its PTX or its object")});
      else
        addCompiled(path, command);
    }
    return found;
  }

  const InputRequest& request_;
  Project& project_;
  std::vector<CompileCommand> database_;
  /// By real path.
  std::map<std::string, std::set<std::optional<NvccCommand>>> seen_;
  Plan plan_;
};

} // namespace

Plan makePlan(const InputRequest& request, Project& project) {
  return Planner(request, project).run();
}

} // namespace warplint::tools
