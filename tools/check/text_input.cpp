#include "tools/check/text_input.h"

#include "analyzer/exec/kernel_selection.h"
#include "core/sha256.h"
#include "reports/escape.h"
#include "tools/check/editable.h"
#include "tools/check/unified_diff.h"
#include "tools/common/files.h"
#include "tools/common/modules.h"
#include "tools/inputs/binary.h"
#include "tools/project/triton_metadata.h"

#include <llvm/Support/FileSystem.h>

namespace warplint::tools {
namespace {

/// What is left of a module that has just been repaired, which spares it another analysis.
using KnownReports = std::map<std::string, Report, std::less<>>;

Report skipped(const std::string& path, const std::vector<MachineCode>& code,
               const Options& options) {
  Report report;
  for (const auto& [symbol, message] : code) {
    const Reason reason{"no-ptx", message, {path}};
    if (symbol.empty())
      report.kernels.push_back(skippedFile(path, reason));
    else if (exec::isSelected(symbol, options))
      report.kernels.push_back({.name = exec::readableName(symbol),
                                .symbol = symbol,
                                .location = {path},
                                .status = KernelStatus::Skipped,
                                .reason = reason});
  }
  return report;
}

/// Without its metadata, a kernel was checked at a launch that it may never have.
void reportBrokenMetadata(const std::string& path, Report& report) {
  const std::optional<Reason> fault = faultInTritonMetadata(path);
  for (Kernel& kernel : report.kernels)
    if (fault && kernel.status != KernelStatus::Skipped) {
      kernel.status = KernelStatus::Partial;
      kernel.reason = fault;
    }
}

/// Makes the offsets of edits count from the start of the file.
void moveEdits(Report& report, const Module& module) {
  for (Fix& fix : report.fixes)
    for (Edit& edit : fix.edits)
      edit.offset = edit.offset + module.range.begin - module.padding;
}

class TextInput {
public:
  TextInput(const PlannedInput& input, Session& session, InputResult& outcome)
      : input_(input), session_(session), outcome_(outcome) {}

  std::vector<Report> checkModules(const TextFile& file, bool withFixes) {
    std::vector<Report> parts;
    for (const ModulePlace& place : findModules(file)) {
      const Module module = loadModule(file, place);
      const TextCheck check(module.source, input_, session_);
      const auto known = known_.find(module.source.text());
      // A repair counts lines from the start of its module.
      const bool isKnown = known != known_.end() && module.source.firstLine() == 1 &&
                           !(withFixes && check.hasWanted(known->second));
      Report& report =
          parts.emplace_back(isKnown ? known->second : check.lint(withFixes && !module.isFromLog));
      check.finish(report, outcome_);
      moveEdits(report, module);
      readWhole_ = module.range == ByteRange{0, file.source().text().size()} && !module.isFromLog;
    }
    return parts;
  }

  void report(const TextFile& file, bool withFixes) {
    const SourceText& source = file.source();
    std::vector<Report> parts = checkModules(file, withFixes);
    if (parts.empty())
      throw Failure("the cuobjdump listing holds no PTX");
    // The analysis has hashed what it read, which is most often the whole file.
    Input input{source.name(),
                readWhole_ ? parts.front().inputs.front().sha256 : sha256(file.bytes())};
    if (isListing(file))
      parts.push_back(skipped(source.name(), codeWithoutPtx(source.text()), {}));
    outcome_.report = joinParts(std::move(input), std::move(parts));
    reportBrokenMetadata(input_.path, outcome_.report);
    if (input_.path == standardStream || !llvm::sys::fs::is_regular_file(input_.path))
      keepText(source, outcome_.report, outcome_);
  }

  void diff(const TextFile& file) {
    report(file, /*withFixes=*/false);
    if (outcome_.report.findings.empty())
      return;
    if (std::string hunks = diffHunks(file.bytes(), repairedBytes(file)); !hunks.empty())
      outcome_.diffs.push_back({file.source().name(), std::move(hunks)});
  }

  void fix(const TextFile& file) {
    const std::string oldBytes = file.bytes();
    const std::string newBytes = repairedBytes(file);
    if (input_.path == standardStream) {
      outcome_.repairedStream = newBytes;
    } else if (newBytes != oldBytes) {
      try {
        replaceFile(input_.path, oldBytes, newBytes);
      } catch (const Failure&) {
        report(file, /*withFixes=*/true);
        throw;
      }
    }
    for (const std::string& title : applied_)
      outcome_.messages += reports::printable(file.source().name() + ": fixed: " + title) + "\n";
    report(TextFile(file.source().name(), newBytes), /*withFixes=*/true);
  }

private:
  std::string repairedBytes(const TextFile& file) {
    return file.encode(rewriteModules(file, [&](const SourceText& source) {
      const TextCheck check(source, input_, session_);
      Repair repaired = repair(source, check.options(), session_.settings.allowed, check.wanted());
      std::ranges::move(repaired.applied, std::back_inserter(applied_));
      known_[repaired.text] = std::move(repaired.remaining);
      return repaired.text;
    }));
  }

  const PlannedInput& input_;
  Session& session_;
  InputResult& outcome_;
  KnownReports known_;
  bool readWhole_ = false;
  std::vector<std::string> applied_;
};

} // namespace

void checkText(const PlannedInput& input, Session& session, InputResult& outcome) {
  const TextFile file =
      input.buffer ? TextFile(input.path, *input.buffer) : TextFile::read(input.path);
  TextInput text(input, session, outcome);
  const Action action = session.settings.action;
  const std::optional<std::string> refusal = action == Action::Fix || action == Action::Diff
                                                 ? whyNotEditable(input.path, input, action)
                                                 : std::nullopt;
  if (refusal) {
    text.report(file, /*withFixes=*/false);
    if (!outcome.report.findings.empty())
      outcome.messages += notRepaired(input.path, *refusal);
    return;
  }
  switch (action) {
  case Action::Lint: return text.report(file, /*withFixes=*/false);
  case Action::Offer: return text.report(file, /*withFixes=*/true);
  case Action::Diff: return text.diff(file);
  case Action::Fix: return text.fix(file);
  }
}

void checkBinary(const PlannedInput& input, Session& session, InputResult& outcome) {
  DeviceCode code = extractDeviceCode(input.path);
  std::vector<Report> parts;
  const TextFile listing(input.path + ".ptx", std::move(code.listing));
  if (listing.source().text().find(".version") != std::string_view::npos)
    parts = TextInput(input, session, outcome).checkModules(listing, /*withFixes=*/false);
  parts.push_back(skipped(input.path, code.withoutPtx, session.settings.options));
  outcome.report = joinParts({input.path, sha256OfFile(input.path)}, std::move(parts));
  keepText(listing.source(), outcome.report, outcome);

  const Action action = session.settings.action;
  if ((action == Action::Fix || action == Action::Diff) && !outcome.report.findings.empty())
    outcome.messages +=
        reports::printable(input.path) + ": note: a binary cannot be repaired; pass its source\n";
}

} // namespace warplint::tools
