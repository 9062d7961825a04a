#include "tools/warplint/output.h"

#include "core/paths.h"
#include "tools/check/progress.h"
#include "tools/check/unified_diff.h"
#include "tools/common/files.h"
#include "tools/project/notes.h"

#include <llvm/Support/raw_ostream.h>

#include <cstdlib>
#include <unistd.h>

namespace warplint::tools {
namespace {

bool useColour(const Arguments& arguments, int descriptor) {
  const char* refused = std::getenv("NO_COLOR");
  return arguments.colour.value_or(!(refused && *refused) && isCapableTerminal(descriptor));
}

/// git refuses a path that leaves the folder in which it runs, or that passes through a link.
std::string folderOfPatch(const std::vector<FileDiff>& diffs) {
  const auto holdsAll = [&](const std::string& folder) {
    return std::ranges::all_of(diffs, [&](const FileDiff& diff) {
      return pathBelow(folder, realPath(diff.path)).has_value();
    });
  };
  std::string folder = realPath(".");
  if (holdsAll(folder))
    return folder;
  folder = repositoryOf(diffs.front().path).value_or(parentOf(realPath(diffs.front().path)));
  while (!holdsAll(folder))
    folder = parentOf(folder);
  printNote("apply the patch in " + folder);
  return folder;
}

std::string makePatch(const std::vector<FileDiff>& diffs) {
  const std::string folder = folderOfPatch(diffs);
  std::string patch;
  for (const FileDiff& diff : diffs)
    patch += diffHeader(*pathBelow(folder, realPath(diff.path))) + diff.hunks;
  return patch;
}

} // namespace

void writeOutput(const InputResult& outcome, const Arguments& arguments,
                 reports::RenderContext context) {
  context.verbose = arguments.verbose;
  context.colour = useColour(arguments, STDERR_FILENO);
  llvm::errs() << outcome.messages << reports::renderInputErrors(outcome.report, context);

  const bool toStandardOutput = arguments.output == standardStream;
  const bool isDiff = arguments.settings.action == Action::Diff;
  if (isDiff)
    writeFile(arguments.output, makePatch(outcome.diffs));
  if (outcome.repairedStream)
    writeFile(std::string(standardStream), *outcome.repairedStream);
  const bool isTaken = outcome.repairedStream || arguments.writeBaseline == standardStream;
  if (isDiff || (isTaken && toStandardOutput)) {
    llvm::errs() << reports::render(outcome.report, arguments.format, context);
    return;
  }
  context.colour =
      toStandardOutput ? useColour(arguments, STDOUT_FILENO) : arguments.colour.value_or(false);
  writeFile(arguments.output, reports::render(outcome.report, arguments.format, context));
}

} // namespace warplint::tools
