// The `warplint` command: flags, a plan of the inputs, the run, then output and the exit status.
#include "core/paths.h"
#include "tools/check/run.h"
#include "tools/common/command_line.h"
#include "tools/common/files.h"
#include "tools/project/baseline_file.h"
#include "tools/project/notes.h"
#include "tools/warplint/arguments.h"
#include "tools/warplint/output.h"
#include "tools/warplint/rule_list.h"
#include "warplint/rules.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace warplint::tools {
namespace {

/// Where the settings of the whole run are sought: at the first path.
std::string firstFolder(const InputRequest& request) {
  const std::string path =
      absolutePath(request.paths.empty() ? request.buildFolder : request.paths.front());
  return llvm::sys::fs::is_directory(path) ? path : parentOf(path);
}

/// A slip such as `--output kernel.ptx` must not cost the user a file.
void refuseToOverwrite(const std::string& target, const std::vector<std::string>& read) {
  if (target == standardStream || !llvm::sys::fs::is_regular_file(target))
    return;
  for (const std::string& file : read)
    if (llvm::sys::fs::equivalent(target, file))
      throw Failure(target, "this run reads the file, and will not write its output over it");
}

void protectInputs(const Arguments& arguments, const Plan& plan, const std::string& baseline) {
  std::vector<std::string> read;
  for (const PlannedInput& input : plan.inputs)
    llvm::append_values(read, input.path, input.configuration->file);
  refuseToOverwrite(arguments.writeBaseline, read);
  read.push_back(baseline);
  refuseToOverwrite(arguments.output, read);
  if (arguments.output != standardStream && !arguments.writeBaseline.empty() &&
      realPath(arguments.output) == realPath(arguments.writeBaseline))
    throw Failure(arguments.output, "--output and --write-baseline name the same file");
}

bool hasInputError(const Report& report) {
  return std::ranges::any_of(report.inputs, [](const Input& input) { return bool(input.error); });
}

bool isGlobUnmatched(const Report& report, const Options& options) {
  return report.kernels.empty() && !options.kernelGlobs.empty();
}

/// A baseline from half of the inputs would drop what was accepted in the others.
reports::Baseline acceptFindings(const Report& report, const Arguments& arguments,
                                 const reports::RenderContext& context) {
  const std::string& file = arguments.writeBaseline;
  if (hasInputError(report)) {
    printNote(file + " was not written, since an input could not be read");
    return {};
  }
  if (isGlobUnmatched(report, arguments.settings.options)) {
    printNote(file + " was not written, since no kernel was checked");
    return {};
  }
  const std::string text = reports::writeBaseline(report, context);
  writeFile(file, text);
  return llvm::cantFail(reports::readBaseline({file, text}));
}

/// A file may well hold only host code or device functions, so that is no failure.
void explainWhatWasMissing(const Outcome& outcome, const Options& options) {
  if (isGlobUnmatched(outcome.report, options))
    throw Failure("no kernel matches --kernel " + llvm::join(options.kernelGlobs, " or "));
  if (outcome.report.kernels.empty())
    printNote("no kernel was found; a template is checked only where it is instantiated");
  else
    noteUnusedPins(options.launch, outcome.pinnable);
}

int exitStatusOf(const Report& report, const FailOn& failOn) {
  if (failOn.fails(report))
    return ExitFindings;
  // Other linters take such a flag for a threshold.
  if (failOn.warning && FailOn{.error = true}.fails(report))
    printNote("errors did not fail this run, since --fail-on is a list; give error,warning");
  return ExitClean;
}

int checkInputs(const Arguments& arguments) {
  Project project(arguments.config);
  const std::string home = firstFolder(arguments.request);
  const Configuration& configuration = project.configurationAt(home);
  const Plan plan = makePlan(arguments.request, project);
  const std::string& baseline =
      arguments.baseline.empty() ? configuration.baseline : arguments.baseline;
  protectInputs(arguments, plan, baseline);
  for (const std::string& note : plan.notes)
    printNote(note);

  const bool writesBaseline = !arguments.writeBaseline.empty();
  const std::string root = repositoryOf(".").value_or(repositoryOf(home).value_or(""));
  Session session{arguments.settings, root, loadBaseline(writesBaseline ? "" : baseline),
                  SourceComments(root),
                  ResultCache(arguments.settings.useCache ? ResultCache::defaultFolder() : "")};
  // Findings that are about to be accepted need no fix.
  if (writesBaseline && session.settings.action == Action::Offer)
    session.settings.action = Action::Lint;

  Outcome outcome = runPlan(plan, session, arguments.jobs);
  Report& report = outcome.report;
  const reports::RenderContext context = contextFor(outcome, root);
  if (writesBaseline)
    session.baseline = acceptFindings(report, arguments, context);
  if (!session.baseline.entries.empty())
    reports::applyBaseline(session.baseline, report, context);
  writeOutput(outcome, arguments, context);

  if (hasInputError(report))
    return ExitTrouble;
  if (!plan.inputs.empty())
    explainWhatWasMissing(outcome, arguments.settings.options);
  return exitStatusOf(report, arguments.failOn.value_or(configuration.failOn.value_or(FailOn())));
}

int run(std::span<char* const> words) {
  const std::optional<Arguments> arguments = readArguments(words);
  if (!arguments)
    return ExitClean;
  if (arguments->explain)
    writeFile(arguments->output, explain(*findRule(arguments->explain->rule)));
  else if (arguments->listRules)
    writeFile(arguments->output, listRules(arguments->verbose));
  else
    return checkInputs(*arguments);
  return ExitClean;
}

} // namespace
} // namespace warplint::tools

int main(int argc, char** argv) {
  return warplint::tools::runCommand([&] { return warplint::tools::run({argv + 1, argv + argc}); });
}
