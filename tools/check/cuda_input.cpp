#include "tools/check/cuda_input.h"

#include "core/read_log.h"
#include "core/sha256.h"
#include "tools/check/host_launches.h"
#include "tools/check/idle_kernels.h"
#include "tools/common/files.h"
#include "tools/inputs/cuda_compiler.h"
#include "tools/project/line_information.h"

#include <cstring>
#include <utility>

namespace warplint::tools {
namespace {

constexpr std::string_view defaultTarget = "sm_90a";

std::vector<std::string> architecturesOf(const PlannedInput& input, const Session& session) {
  if (!input.compile->architectures.empty())
    return input.compile->architectures;
  const std::string target =
      optionsFor(input.path, session.settings.options, *input.configuration).target;
  return {std::string((target.empty() ? defaultTarget : target).substr(std::strlen("sm_")))};
}

bool isArchitectureAssumed(const PlannedInput& input, const Session& session) {
  return input.compile->architectures.empty() &&
         optionsFor(input.path, session.settings.options, *input.configuration).target.empty();
}

std::string ptxName(const PlannedInput& input, const std::string& architecture) {
  // A build may compile one file twice, with different flags.
  const std::string variant = input.variant == 0 ? "" : "." + std::to_string(input.variant + 1);
  return input.path + variant + ".sm_" + architecture + ".ptx";
}

} // namespace

void checkCuda(const PlannedInput& input, Session& session, InputResult& outcome) {
  Input whole{input.path, sha256(readFile(input.path))};
  std::vector<Report> parts;
  for (const std::string& architecture : architecturesOf(input, session)) {
    CudaCompiler compiler(*input.compile, architecture);
    if (session.settings.notesHeaders)
      std::ranges::for_each(compiler.includedFiles(), noteRead);
    Compilation compiled = compiler.compileAndDescribe();
    const SourceText ptx(ptxName(input, architecture), std::move(compiled.ptx));
    CudaFacts facts{readDeclarations(std::exchange(compiled.deviceCode, {}))};
    const Report guessed = TextCheck(ptx, input, session, &facts).lint(/*withFixes=*/false);
    facts.sites =
        findLaunchSites({input, compiler, facts.declarations, compiled}, guessed, session, outcome);
    const TextCheck check(ptx, input, session, &facts);
    Report report = facts.sites.empty() ? guessed : check.lint(/*withFixes=*/false);
    noteExcluded(guessed, report);
    if (session.settings.action != Action::Lint) {
      outcome.units.push_back({ptx.name(), compiler, sourceFilesOf(ptx.text()), check.options()});
      if (check.hasWanted(report)) {
        outcome.units.back().ptx = ptx.text();
        outcome.units.back().facts = std::move(facts);
      }
    }
    if (isArchitectureAssumed(input, session))
      skipIdleKernels(report, ptx, architecture);
    check.finish(report, outcome);
    keepText(ptx, report, outcome);
    parts.push_back(std::move(report));
  }
  outcome.report = joinParts(std::move(whole), std::move(parts));
}

} // namespace warplint::tools
