#include "tools/project/project.h"

#include "core/paths.h"
#include "tools/common/failure.h"
#include "tools/project/triton_metadata.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/GlobPattern.h>
#include <llvm/Support/Path.h>

namespace warplint::tools {
namespace {

/// As in a `.gitignore`: a glob with no slash matches a name at any depth, and any other starts at
/// the configuration's folder.
bool matches(llvm::StringRef glob, llvm::StringRef path) {
  glob = glob.rtrim('/');
  if (!glob.contains('/'))
    path = llvm::sys::path::filename(path);
  glob.consume_front("./");
  glob.consume_front("/");
  const auto pattern = llvm::expectedToOptional(llvm::GlobPattern::create(glob));
  if (pattern && pattern->match(path))
    return true;
  // "**/" may stand for no folder at all.
  const std::size_t stars = glob.find("**/");
  return stars != llvm::StringRef::npos &&
         matches(("/" + glob.take_front(stars) + glob.drop_front(stars + 3)).str(), path);
}

} // namespace

Project::Project(const std::string& configFile) {
  if (configFile.empty())
    return;
  std::optional<Configuration> configuration = readConfiguration(configFile);
  if (!configuration)
    throw Failure(configFile, "the file has no [tool.warplint] table");
  chosen_ = std::make_shared<Configuration>(std::move(*configuration));
}

const Configuration& Project::configurationAt(const std::string& folder) {
  if (chosen_)
    return *chosen_;
  for (const std::string& start : {folder, std::string(".")})
    if (const auto found = search(absolutePath(start)))
      return *found;
  return defaults_;
}

std::shared_ptr<const Configuration> Project::search(const std::string& folder) {
  if (const auto known = byFolder_.find(folder); known != byFolder_.end())
    return known->second;
  for (const char* name : {"warplint.toml", "pyproject.toml"}) {
    const std::string file = absolutePath(name, folder);
    if (!llvm::sys::fs::is_regular_file(file))
      continue;
    if (std::optional<Configuration> configuration = readConfiguration(shortPath(file)))
      return byFolder_[folder] = std::make_shared<Configuration>(std::move(*configuration));
  }
  const std::string parent = parentOf(folder);
  return byFolder_[folder] = parent == folder ? nullptr : search(parent);
}

bool isExcluded(const std::string& path, const Configuration& configuration) {
  if (configuration.exclude.empty())
    return false;
  const std::string absolute = absolutePath(path);
  std::optional<std::string> relative =
      pathBelow(absolutePath(parentOf(configuration.file)), absolute);
  if (!relative)
    relative = pathBelow(absolutePath("."), absolute);
  if (!relative || relative == ".")
    return false;
  for (llvm::StringRef rest = *relative; !rest.empty(); rest = llvm::sys::path::parent_path(rest))
    for (const std::string& glob : configuration.exclude)
      if (matches(glob, rest))
        return true;
  return false;
}

Options optionsFor(const std::string& input, Options flags, const Configuration& configuration) {
  flags.kernelLaunches = configuration.kernels;
  // nvcc names some files through the links that it was given, and others by their real paths.
  for (const std::string& folder : configuration.libraries)
    flags.libraries.insert(flags.libraries.end(), {folder, realPath(folder)});
  flags.strict |= configuration.strict;
  if (flags.target.empty())
    flags.target = configuration.target;
  if (flags.stage == IrStage::Auto)
    flags.stage = configuration.stage;
  addTritonMetadata(input, flags);
  return flags;
}

} // namespace warplint::tools
