#include "reports/format.h"
#include "tools/common/command_line.h"
#include "tools/common/failure.h"
#include "tools/common/files.h"
#include "tools/common/modules.h"
#include "tools/common/nearest.h"
#include "warplint/lint.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <unistd.h>

using namespace warplint;
using namespace warplint::tools;

namespace {

std::vector<Report> checkFiles(const std::vector<std::string>& paths, const Options& options) {
  std::vector<Report> results;
  for (const std::string& path : paths) {
    try {
      const TextFile file = TextFile::read(path);
      for (const ByteRange range : findModules(file))
        results.push_back(lint(loadModule(file, range).source, options));
    } catch (const Failure& failure) {
      results.push_back({.inputs = {{path, "", InputError{failure.what(), {path}}}}});
    }
  }
  return results;
}

int exitStatus(const Report& report, const std::string& failOn) {
  const auto named = [&](const char* word) { return failOn.find(word) != std::string::npos; };
  for (const Input& input : report.inputs)
    if (input.error)
      return ExitTrouble;
  for (const Finding& finding : report.findings)
    if ((finding.severity == Severity::Error && (named("error") || named("warning"))) ||
        (finding.severity == Severity::Warning && named("warning")))
      return ExitFindings;
  for (const Kernel& kernel : report.kernels)
    if (kernel.status != KernelStatus::Checked && named("incomplete"))
      return ExitFindings;
  return ExitClean;
}

int run(std::span<char* const> arguments) {
  CLI::App app("Finds synchronisation bugs in GPU kernels.", "warplint");
  Options options;
  std::vector<std::string> paths;
  std::string format = "text";
  std::string failOn = "error";
  reports::RenderContext context{.colour = isatty(STDOUT_FILENO) != 0};
  app.add_option("PATH", paths)->required();
  app.add_option("--format", format);
  app.add_option("--fail-on", failOn);
  app.add_flag("--verbose", context.verbose);
  app.add_flag("--no-cache");
  addValueFlag(app, "--kernel", "GLOB", "",
               [&](const std::string& glob) { options.kernelGlobs.push_back(glob); });
  addLaunchFlags(app, options);
  if (!parseArguments(app, arguments))
    return ExitClean;
  choose("format", format, reports::formatNames());
  const Report report = mergeReports(checkFiles(paths, options));
  std::cerr << reports::renderInputErrors(report, context);
  writeFile("-", reports::render(report, *reports::parseFormat(format), context));
  return exitStatus(report, failOn);
}

} // namespace

int main(int argc, char** argv) {
  return runCommand([&] { return run({argv + 1, argv + argc}); });
}
