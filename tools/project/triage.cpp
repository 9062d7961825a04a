#include "tools/project/triage.h"

#include "core/paths.h"
#include "core/sha256.h"
#include "reports/occurrences.h"
#include "tools/common/files.h"
#include "tools/project/line_information.h"

#include <llvm/Support/Path.h>

#include <algorithm>
#include <functional>

namespace warplint::tools {
namespace {

constexpr std::string_view unusedRule = "unused-suppression";
constexpr std::string_view unusedPattern = "no-such-finding";

std::string spell(const RuleName& name) {
  return name.pattern.empty() ? name.rule : name.rule + "/" + name.pattern;
}

} // namespace

std::vector<Finding> unusedComments(const std::vector<CommentUse>& uses) {
  std::set<std::string_view> settled;
  for (const CommentUse& use : uses)
    if (!use.unusedNote)
      settled.insert(use.key);
  std::vector<Finding> notes;
  for (const CommentUse& use : uses)
    if (settled.insert(use.key).second)
      notes.push_back(*use.unusedNote);
  return notes;
}

Triage::Triage(const SourceText& source, const Options& options, const RuleLevels& levels,
               SourceComments& sourceComments)
    : source_(source), options_(options), levels_(levels) {
  for (const Comment& comment : findComments(source))
    comments_.push_back({comment, "", comment.location});
  for (const std::string& file : sourceFilesOf(source.text()))
    if (const auto& comments = sourceComments.of(file, source.name()); !comments.empty())
      placeSourceComments(file, comments);
}

void Triage::placeSourceComments(const std::string& file, const std::vector<Comment>& comments) {
  const std::map<unsigned, std::size_t> lines = sourceLinesOf(source_.text(), file);
  if (lines.empty())
    return;
  // A header or a Python file also holds kernels that this text knows nothing of.
  const bool compiledWhole = extensionOf(file) == ".cu";
  for (const Comment& comment : comments) {
    const auto next = lines.lower_bound(comment.location.line);
    const bool isNamed = next != lines.end() && comment.appliesTo(next->first);
    if (!isNamed && !compiledWhole)
      continue;
    const std::size_t offset = (next != lines.end() ? next : lines.begin())->second;
    comments_.push_back({comment, file, source_.locate({offset, offset + 1})});
  }
}

bool Triage::Placed::silences(const Finding& finding, const RuleName& rule) const {
  const auto isHere = [&](const auto& place) {
    if (sourceFile.empty())
      return comment.appliesTo(place.location.line);
    return place.source && place.source->file == sourceFile &&
           comment.appliesTo(place.source->line);
  };
  return rule.covers(finding.rule, finding.pattern) &&
         (isHere(finding) || std::ranges::any_of(finding.related, isHere));
}

const Comment* Triage::commentOn(const Finding& finding) const {
  for (const Placed& placed : comments_)
    for (const RuleName& rule : placed.comment.rules)
      if (placed.silences(finding, rule))
        return &placed.comment;
  return nullptr;
}

bool Triage::isReported(const Finding& finding) const {
  return levels_.isOn(finding.rule, finding.pattern) &&
         std::ranges::any_of(reports::occurrencesOf(finding),
                             [&](const Finding& occurrence) { return !commentOn(occurrence); });
}

void Triage::silence(std::vector<Finding>& findings) const {
  const auto isSilenced = [&](const Finding& occurrence) {
    return commentOn(occurrence) != nullptr;
  };
  std::vector<Finding> result;
  for (Finding& finding : findings) {
    const bool isLive = isReported(finding);
    if (std::ranges::any_of(reports::occurrencesOf(finding), isSilenced)) {
      Finding& silenced = result.emplace_back(finding);
      reports::narrow(silenced, isSilenced);
      silenced.suppression = Suppression{
          Suppression::Kind::InSource, commentOn(reports::occurrencesOf(silenced).front())->reason};
      if (isLive) {
        // The number and the fixes stay with the part that is still reported.
        silenced.fingerprint.erase(silenced.fingerprint.find('-'));
        silenced.fixes.clear();
        reports::narrow(finding, std::not_fn(isSilenced));
      }
    }
    if (isLive)
      result.push_back(std::move(finding));
  }
  findings = std::move(result);
}

bool Triage::couldHaveFired(const RuleName& rule, const Report& report) const {
  const auto isChecked = [](const Kernel& kernel) {
    return kernel.status == KernelStatus::Checked;
  };
  return levels_.isOn(rule.rule, rule.pattern) && (options_.strict || !rule.strict) &&
         options_.kernelGlobs.empty() && !report.inputs.front().error &&
         std::ranges::all_of(report.kernels, isChecked);
}

CommentUse Triage::useOf(const Placed& placed, const RuleName& rule, const Report& report) const {
  const Location& written = placed.comment.location;
  CommentUse use{written.file + ":" + std::to_string(written.line) + ":" + spell(rule)};
  const auto isSilenced = [&](const Finding& finding) {
    return std::ranges::any_of(reports::occurrencesOf(finding), [&](const Finding& occurrence) {
      return placed.silences(occurrence, rule);
    });
  };
  if (std::ranges::any_of(report.findings, isSilenced) || !couldHaveFired(rule, report) ||
      !levels_.isOn(unusedRule, unusedPattern))
    return use;

  Finding& note = use.unusedNote.emplace();
  note.rule = unusedRule;
  note.pattern = unusedPattern;
  note.severity = Severity::Note;
  note.severity = levels_.severityOf(note);
  note.message = "this comment ignores " + spell(rule) + ", which is not reported here";
  note.advice = "remove the comment, or move it to the line of the finding";
  note.location = placed.location;
  if (!placed.sourceFile.empty())
    note.source = SourcePosition{placed.sourceFile, written.line, written.column};
  constexpr std::size_t fingerprintDigits = 16;
  note.fingerprint = sha256(llvm::sys::path::filename(written.file).str() + "\n" + spell(rule) +
                            "\n" + placed.comment.reason)
                         .substr(0, fingerprintDigits);
  return use;
}

std::vector<CommentUse> Triage::apply(Report& report) const {
  std::vector<CommentUse> uses;
  std::optional<InputError>& error = report.inputs.front().error;
  for (const Placed& placed : comments_) {
    for (const RuleName& rule : placed.comment.rules)
      uses.push_back(useOf(placed, rule, report));
    if (!placed.comment.fault.empty() && !error) {
      error = InputError{placed.comment.fault, placed.comment.location};
      error->location.file = shortPath(error->location.file);
    }
  }
  std::erase_if(report.findings, [&](const Finding& finding) {
    return !levels_.isOn(finding.rule, finding.pattern);
  });
  if (!comments_.empty())
    silence(report.findings);
  for (Finding& finding : report.findings) {
    finding.severity = levels_.severityOf(finding);
    for (Finding& occurrence : finding.occurrences)
      occurrence.severity = levels_.severityOf(occurrence);
  }
  return uses;
}

} // namespace warplint::tools
