#include "driver/findings.h"

#include "driver/fingerprint.h"
#include "driver/frames.h"
#include "rules/phrases.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace warplint::driver {
namespace {

/// Further lines that share a finding's cause are named up to this many.
constexpr unsigned mostRepeatNotes = 4;

Related locateRemark(const rules::Remark& remark, const SourceText& source) {
  return {remark.message, source.locate(remark.site->range), userSource(*remark.site)};
}

Witness locateWitness(const rules::Draft& draft, const SourceText& source) {
  Witness witness = draft.witness;
  if (!witness.accesses.empty())
    witness.accesses.back().location = source.locate(draft.site->range);
  if (witness.accesses.size() > 1 && draft.other)
    witness.accesses.front().location = source.locate(draft.other->site->range);
  for (const rules::TimelineEntry& step : draft.timeline)
    witness.timeline.push_back({step.lane, step.label, step.conflicting,
                                source.locate(step.site->range), userSource(*step.site)});
  return witness;
}

/// Notes for the accesses of merged repeats that are on lines of their own. Unrolled copies share
/// a source line, so they add no note.
std::vector<Related> repeatNotes(const Cause& cause, const SourceText& source) {
  std::vector<Related> notes;
  std::set<std::pair<std::string, unsigned>> named;
  const auto note = [&](const exec::Site& site, bool wanted) {
    const Location location = source.locate(site.range);
    const std::optional<SourcePosition> position = userSource(site);
    const auto line =
        position ? std::pair(position->file, position->line) : std::pair("", location.line);
    if (named.insert(line).second && wanted && notes.size() < mostRepeatNotes)
      notes.push_back(
          {"this " + std::string(rules::shortOperation(site.operation)) + " has the same fault",
           location, position});
  };
  for (const Occurrence* occurrence : cause) {
    const bool isRepeat = occurrence != cause.front();
    note(*occurrence->draft.site, isRepeat);
    if (occurrence->draft.other)
      note(*occurrence->draft.other->site, isRepeat);
  }
  return notes;
}

std::vector<Related> relatedPlaces(const Cause& cause, const SourceText& source) {
  const rules::Draft& draft = cause.front()->draft;
  const auto steps = [&](const exec::Site& site) {
    return inliningSteps(site, source.locate(site.range), rules::shortOperation(site.operation));
  };
  std::vector<Related> related;
  if (draft.other)
    related.push_back(locateRemark(*draft.other, source));
  llvm::append_range(related, steps(*draft.site));
  if (draft.other && draft.other->site->frames != draft.site->frames)
    llvm::append_range(related, steps(*draft.other->site));
  for (const rules::Remark& remark : draft.remarks)
    related.push_back(locateRemark(remark, source));
  llvm::append_range(related, repeatNotes(cause, source));
  return related;
}

} // namespace

Finding makeFinding(const Cause& cause, const SourceText& source) {
  const Occurrence& shown = *cause.front();
  const rules::Draft& draft = shown.draft;
  std::set<std::size_t> kernels;
  for (const Occurrence* occurrence : cause)
    kernels.insert(occurrence->kernel);

  Finding finding{.rule = std::string(shown.rule->name),
                  .pattern = std::string(draft.pattern),
                  .severity = draft.severity,
                  .message = draft.message,
                  .kernels = {kernels.begin(), kernels.end()},
                  .advice = draft.advice,
                  .location = source.locate(draft.site->range),
                  .source = userSource(*draft.site),
                  .related = relatedPlaces(cause, source),
                  .witness = locateWitness(draft, source)};
  finding.fingerprint = likeness(finding, shown.family, draft.variant);
  return finding;
}

} // namespace warplint::driver
