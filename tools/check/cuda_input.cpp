#include "tools/check/cuda_input.h"

#include "core/paths.h"
#include "core/read_log.h"
#include "core/sha256.h"
#include "reports/escape.h"
#include "reports/format.h"
#include "tools/check/editable.h"
#include "tools/check/idle_kernels.h"
#include "tools/check/unified_diff.h"
#include "tools/common/files.h"
#include "tools/inputs/cuda_compiler.h"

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

/// The unit as it is with the `pending` edits. Notes in `originals` each file that it hands out.
CudaUnit unitOf(CudaCompiler& compiler, const PlannedInput& input, const EditedFiles& pending,
                std::map<std::string, std::string>& originals) {
  const auto readOwnFile = [&](const std::string& file) -> std::optional<std::string> {
    const std::string path = absolutePath(file);
    if (!compiler.isOwnFile(path) || isExcluded(path, *input.configuration))
      return std::nullopt;
    if (const auto edited = pending.find(path); edited != pending.end())
      return edited->second;
    const std::optional<std::string> text = reports::readFileFromDisk(path);
    return text ? std::optional(originals.emplace(path, *text).first->second) : std::nullopt;
  };
  const auto compile = [&](const EditedFiles& edited) -> std::optional<std::string> {
    EditedFiles all = pending;
    for (const auto& [file, text] : edited)
      all[absolutePath(file)] = text;
    try {
      return compiler.compile(all);
    } catch (const CompileFailure&) {
      return std::nullopt;
    }
  };
  return {readOwnFile, compile};
}

void shortenEditedPaths(Report& report) {
  for (Fix& fix : report.fixes)
    for (Edit& edit : fix.edits)
      edit.file = shortPath(absolutePath(edit.file));
}

} // namespace

void checkCuda(const PlannedInput& input, Session& session, Outcome& outcome) {
  Input whole{input.path, sha256(readFile(input.path))};
  std::vector<Report> parts;
  for (const std::string& architecture : architecturesOf(input, session)) {
    CudaCompiler compiler(*input.compile, architecture);
    if (session.settings.notesHeaders)
      std::ranges::for_each(compiler.includedFiles(), noteRead);
    const SourceText ptx(ptxName(input, architecture), compiler.compile({}));
    const TextCheck check(ptx, input, session);
    Report report = check.lint(/*withFixes=*/false);
    const Action action = session.settings.action;
    if (action == Action::Offer && check.hasWanted(report)) {
      const EditedFiles none;
      std::map<std::string, std::string> originals;
      const CudaUnit unit = unitOf(compiler, input, none, originals);
      report = repairSource(ptx, unit, check.options(), check.wanted()).report;
      shortenEditedPaths(report);
    }
    outcome.awaitsRepair |=
        (action == Action::Fix || action == Action::Diff) && check.hasWanted(report);
    if (isArchitectureAssumed(input, session))
      skipIdleKernels(report, ptx, architecture);
    check.finish(report, outcome);
    keepText(ptx, report, outcome);
    parts.push_back(std::move(report));
  }
  outcome.report = joinParts(std::move(whole), std::move(parts));
}

void CudaRepairs::repair(const PlannedInput& input, Outcome& outcome) {
  for (const std::string& architecture : architecturesOf(input, session_))
    repairFor(architecture, input, outcome);
}

void CudaRepairs::repairFor(const std::string& architecture, const PlannedInput& input,
                            Outcome& outcome) {
  CudaCompiler compiler(*input.compile, architecture);
  const SourceText ptx(ptxName(input, architecture), compiler.compile(pending_));
  const TextCheck check(ptx, input, session_);
  CudaUnit unit = unitOf(compiler, input, pending_, originals_);
  withholdUneditable(unit, input, session_.settings.action, outcome);
  const SourceRepair repaired = repairSource(ptx, unit, check.options(), check.wanted());
  for (const auto& [file, text] : repaired.edited)
    pending_[absolutePath(file)] = text;
  if (session_.settings.action == Action::Fix)
    return write(repaired.report, outcome);
  for (const auto& [file, text] : pending_)
    session_.sourceComments.replace(file, text);
}

void CudaRepairs::write(const Report& report, Outcome& outcome) {
  const EditedFiles edited = std::exchange(pending_, {});
  const auto originals = std::exchange(originals_, {});
  for (const auto& [file, text] : edited) {
    replaceFile(shortPath(file), originals.at(file), text);
    session_.sourceComments.replace(file, text);
    hasWritten_ = true;
  }
  for (const Fix& fix : report.fixes)
    outcome.messages += reports::printable(shortPath(absolutePath(fix.edits.front().file)) +
                                           ": fixed: " + fix.title) +
                        "\n";
}

std::vector<FileDiff> CudaRepairs::diffs() const {
  std::vector<FileDiff> diffs;
  for (const auto& [file, text] : pending_)
    diffs.push_back({file, diffHunks(originals_.at(file), text)});
  return diffs;
}

} // namespace warplint::tools
