// The `warplint` command: flags, a plan of the inputs, the run, then output and the exit status.
#include "core/paths.h"
#include "core/read_log.h"
#include "reports/quoting.h"
#include "rewriter/ptx/convergence.h"
#include "tools/check/run.h"
#include "tools/common/command_line.h"
#include "tools/common/files.h"
#include "tools/common/text_file.h"
#include "tools/lsp/job.h"
#include "tools/lsp/server.h"
#include "tools/project/baseline_file.h"
#include "tools/project/notes.h"
#include "tools/warplint/accept.h"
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

bool isFile(const std::string& output) {
  return output != standardStream && llvm::sys::fs::is_regular_file(output);
}

/// A slip such as `--output kernel.ptx` must not cost the user a file. This is called before the
/// run, to fail early, and after it, when all that it reads is known.
void protectInputs(const Arguments& arguments) {
  for (const std::string& output : {arguments.output, arguments.writeBaseline}) {
    refuseToOverwrite(output);
    // A compile that fails may not get as far as a header.
    if (isFile(output) && reports::isSourceFile(realPath(output)))
      throw Failure(output,
                    "this is a source file, and this run will not write its output over it");
  }
  if (arguments.output != standardStream && !arguments.writeBaseline.empty() &&
      realPath(arguments.output) == realPath(arguments.writeBaseline))
    throw Failure(arguments.output, "--output and --write-baseline name the same file");
}

bool hasInputError(const Report& report) {
  return std::ranges::any_of(report.inputs, [](const Input& input) { return bool(input.error); });
}

bool hasCheckedAKernel(const Report& report) {
  return std::ranges::any_of(
      report.kernels, [](const Kernel& kernel) { return kernel.status != KernelStatus::Skipped; });
}

std::string whyNothingWasChecked(const Report& report, const Options& options) {
  if (!report.kernels.empty())
    return "no kernel was checked, since all were skipped";
  if (report.inputs.empty())
    return "no kernel was checked, since every input is excluded";
  if (!options.kernelGlobs.empty())
    return "no kernel matches --kernel " + llvm::join(options.kernelGlobs, " or ");
  return "no kernel was found; a template is checked only where it is instantiated";
}

/// A baseline from half of the inputs would drop what was accepted in the others.
bool mayWriteBaseline(const Report& report, const Arguments& arguments) {
  const std::string& file = arguments.writeBaseline;
  if (hasInputError(report))
    printNote(file + " was not written, since an input could not be read");
  else if (!hasCheckedAKernel(report) && !arguments.settings.allowsEmpty)
    printNote(file + " was not written, since no kernel was checked");
  else
    return true;
  return false;
}

void explainWhatWasMissing(const InputResult& outcome, const CheckSettings& settings) {
  if (hasCheckedAKernel(outcome.report))
    return noteUnusedPins(settings.options.launch, outcome.pinnable);
  const std::string why = whyNothingWasChecked(outcome.report, settings.options);
  // A compiler's dump in its own dialect is a by-product, and its note names the file to check.
  const auto isForeign = [](const Kernel& kernel) {
    return kernel.reason && kernel.reason->code == "foreign-dialect";
  };
  const std::vector<Kernel>& kernels = outcome.report.kernels;
  if (!settings.allowsEmpty && (kernels.empty() || !std::ranges::all_of(kernels, isForeign)))
    throw Failure(why + " (--allow-empty accepts that)");
  printNote(why);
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
  for (const PlannedInput& input : plan.inputs)
    noteRead(input.path);
  if (realPath(baseline) != realPath(arguments.writeBaseline))
    noteRead(baseline);
  protectInputs(arguments);
  for (const std::string& note : plan.notes)
    printNote(note);

  const bool writesBaseline = !arguments.writeBaseline.empty();
  const std::string root = repositoryOf(".").value_or(repositoryOf(home).value_or(""));
  Session session{arguments.settings, root, loadBaseline(writesBaseline ? "" : baseline),
                  SourceComments(root),
                  ResultCache(arguments.settings.useCache ? ResultCache::defaultFolder() : "")};
  session.trustedPaths = plan.trustedPaths;
  session.settings.notesHeaders = isFile(arguments.output);
  // Findings that are about to be accepted need no fix.
  if (writesBaseline && session.settings.action == Action::Offer)
    session.settings.action = Action::Lint;

  InputResult outcome = runPlan(plan, session, arguments.jobs);
  Report& report = outcome.report;
  const reports::RenderContext context = contextFor(outcome, session);
  protectInputs(arguments);
  // The name may be one of a kernel that could not be read.
  if (!hasInputError(report))
    outcome.assumptions.refuseUnknownNames();
  if (writesBaseline && mayWriteBaseline(report, arguments))
    session.baseline = acceptFindings(report, arguments, configuration, context);
  if (!session.baseline.entries.empty())
    reports::applyBaseline(session.baseline, report, context);
  writeOutput(outcome, arguments, context);

  if (hasInputError(report))
    return ExitTrouble;
  explainWhatWasMissing(outcome, arguments.settings);
  return exitStatusOf(report, arguments.failOn.value_or(configuration.failOn.value_or(FailOn())));
}

int testConvergence(const Arguments& arguments) {
  if (arguments.request.paths.size() != 1)
    throw Failure("--converges-at takes one PTX file");
  const TextFile file = TextFile::read(arguments.request.paths.front());
  try {
    return rewriter::ptx::convergesAt(file.source(), arguments.barrierLines) ? ExitClean
                                                                             : ExitFindings;
  } catch (const exec::ReadError& error) {
    throw Failure(file.source().name(), error.what());
  }
}

int run(std::span<char* const> words) {
  const std::optional<Arguments> arguments = readArguments(words);
  if (!arguments)
    return ExitClean;
  if (!arguments->barrierLines.empty())
    return testConvergence(*arguments);
  if (!arguments->editorJob.empty())
    lsp::serveJob(arguments->editorJob, {arguments->request, arguments->settings, arguments->config,
                                         arguments->baseline, arguments->jobs});
  else if (arguments->servesEditor)
    return lsp::serve({words.begin(), words.end()});
  else if (arguments->explain)
    writeFile(arguments->output, explain(*findRule(arguments->explain->rule)));
  else if (arguments->listRules)
    writeFile(arguments->output, arguments->format == reports::Format::Json
                                     ? listRulesAsJson()
                                     : listRules(arguments->verbose));
  else
    return checkInputs(*arguments);
  return ExitClean;
}

} // namespace
} // namespace warplint::tools

int main(int argc, char** argv) {
  return warplint::tools::runCommand([&] { return warplint::tools::run({argv + 1, argv + argc}); });
}
