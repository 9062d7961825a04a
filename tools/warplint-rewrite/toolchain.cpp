#include "tools/warplint-rewrite/toolchain.h"

#include "core/process.h"
#include "tools/common/failure.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <cstdlib>

namespace warplint::tools {
namespace {

std::string namedProgram(const std::string& flag, const std::string& name) {
  if (auto path = findProgram(name))
    return *path;
  throw Failure(flag + ": there is no program '" + name + "'");
}

/// The active virtual environment's, else that of the one which holds this command, else `PATH`'s.
std::string findPython() {
  std::vector<std::string> choices;
  if (const char* environment = std::getenv("VIRTUAL_ENV"))
    choices.push_back(std::string(environment) + "/bin/python3");
  const std::string self = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  for (llvm::StringRef folder = llvm::sys::path::parent_path(self); folder.size() > 1;
       folder = llvm::sys::path::parent_path(folder)) {
    if (llvm::sys::fs::exists(folder + "/pyvenv.cfg"))
      choices.push_back(folder.str() + "/bin/python3");
  }
  choices.insert(choices.end(), {"python3", "python"});
  for (const std::string& choice : choices)
    if (auto path = findProgram(choice))
      return *path;
  return {};
}

} // namespace

emit::Toolchain findToolchain(const RewriteRequest& request) {
  const bool ptxasIsChosen = !request.ptxas.empty();
  return {
      .ptxas = ptxasIsChosen ? namedProgram("--ptxas", request.ptxas)
                             : findCudaProgram("ptxas").value_or(""),
      .ptxasIsChosen = ptxasIsChosen,
      .python = request.python.empty() ? findPython() : namedProgram("--python", request.python),
  };
}

} // namespace warplint::tools
