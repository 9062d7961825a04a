// An access to global memory that can run while the kernel ahead in the stream still does.
#include "rules/hazard_rule.h"
#include "rules/phrases.h"

#include <algorithm>

namespace warplint::rules {
namespace {

using sync::Pattern;

constexpr std::string_view waitFirst =
    "put griddepcontrol.wait (cudaGridDependencySynchronize) before the access";

/// Each message follows the name of the instruction.
constexpr HazardCase cases[] = {
    {Pattern::StoreBeforeGridWait, "store-before-wait", "A store or an atomic before the wait.",
     "writes global memory before griddepcontrol.wait, while the kernel ahead may still use it",
     waitFirst},
    {Pattern::PathWithoutGridWait, "path-without-wait",
     "A store or an atomic on a path, or in a warp role, that has no wait while others have.",
     "writes global memory on a path that has no griddepcontrol.wait, while the kernel ahead may "
     "still use it",
     waitFirst},
    {Pattern::NoGridWait, "no-wait",
     "The host launches the kernel as a dependent, and it never waits.",
     "touches global memory in a kernel that is launched as a dependent and has no "
     "griddepcontrol.wait",
     waitFirst},
    {Pattern::LoadBeforeGridWait, "load-before-wait",
     "A load before the wait, from a buffer that is also touched after it.",
     "reads a buffer before griddepcontrol.wait that the kernel also uses after it, so the kernel "
     "ahead may still be writing there",
     waitFirst},
};

constexpr std::string_view badExample = R"md(```cuda
counts[t] = 0;
cudaGridDependencySynchronize();
```)md";

constexpr std::string_view goodExample = R"md(```cuda
const float w = weights[t]; // No kernel writes the weights.
cudaGridDependencySynchronize();
counts[t] = 0;
```)md";

// These hazards come from no run, so they name no thread.
std::vector<Draft> check(const exec::KernelAnalysis& kernel) {
  const Phrases phrases(kernel);
  std::vector<Draft> drafts;
  for (const exec::WitnessedHazard& witnessed : kernel.hazards) {
    const sync::Hazard& hazard = witnessed.hazard;
    if (hazard.fault != sync::Fault::GridDependency)
      continue;
    const HazardCase& wording = *std::ranges::find(cases, hazard.pattern, &HazardCase::pattern);
    Draft& draft = drafts.emplace_back(
        Draft{.record = &witnessed,
              .pattern = wording.name,
              .severity = Severity::Warning,
              .message = phrases.operation(hazard.at) + " " + std::string(wording.message),
              .advice = std::string(wording.advice),
              .site = phrases.site(hazard.at)});
    if (hazard.other)
      draft.other = Remark{"the same buffer, after the wait", phrases.site(*hazard.other)};
  }
  return drafts;
}

} // namespace

Rule missingGridDependencyWait() {
  RuleInfo info{
      .name = "missing-grid-dependency-wait",
      .severity = Severity::Warning,
      .summary = "An access to global memory can run before `griddepcontrol.wait`.",
      .whyItHurts =
          "Under programmatic dependent launch, a kernel starts while the one ahead still "
          "runs. Until the wait, a load may miss that kernel's results, and a store may "
          "overwrite its inputs.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "Adds a wait at a point that all the early accesses pass. The fix is "
             "safe.",
      .limits =
          "A kernel does not say which buffers the one ahead uses, so every finding is a "
          "warning. A buffer that is read only before the wait is taken to be constant. One "
          "that is constant and read on both sides, as in a pipeline of weights, is reported. "
          "An access is passed if any path leads to it from a wait, or from a barrier that a "
          "thread may signal after its own wait.",
      .references = "PTX ISA: `griddepcontrol`. CUDA Programming Guide: \"Programmatic Dependent "
                    "Launch and Synchronization\".",
      .patterns = patternsOf(cases),
  };
  return {std::move(info), check};
}

} // namespace warplint::rules
