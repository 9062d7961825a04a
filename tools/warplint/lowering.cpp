// Takes the place of analyzer/mlir/lowering/compile.cpp in this command, which then starts without
// LLVM's back end, and survives whatever happens in it.
#include "analyzer/mlir/lowering/compile.h"
#include "core/process.h"
#include "tools/common/lowering_request.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace warplint::ir {
namespace {

std::string findRewriteCommand() {
  const std::string self = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  const std::string name = "warplint-rewrite";
  for (const std::string& choice : {llvm::sys::path::parent_path(self).str() + "/" + name, name})
    if (std::optional<std::string> path = findProgram(choice))
      return *path;
  throw ProcessError("checking this dialect needs " + name +
                     ", which is neither beside warplint nor on PATH; install both");
}

} // namespace

Compiled compileToPtx(std::string_view text) {
  const ScratchFolder folder;
  const std::string command = findRewriteCommand();
  ProgramResult result =
      runProgram(command, {std::string(tools::loweringFlag), folder.write("kernel.mlir", text)});
  if (result.status == 0)
    return {std::move(result.output)};
  if (result.status < 0)
    return {.error = "MLIR or LLVM crashed on it"};
  const auto [line, cause] = llvm::StringRef(result.output).split(' ');
  Compiled refusal{.error = cause.str()};
  if (line.getAsInteger(10, refusal.line))
    throw ProcessError(command + " did not lower this kernel; it must be of the same release");
  return refusal;
}

} // namespace warplint::ir
