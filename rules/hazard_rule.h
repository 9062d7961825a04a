// What the rules over the sync machine's hazards share: each is a table of cases.
#pragma once

#include "rules/rule.h"

namespace warplint::rules {

/// The name and wording of one pattern.
///
/// `message` must stand alone, so threads and loop trips are left to the witness. It has fields:
///
///     {at}, {other}            "this load", "the store on line 11"
///     {at-verb}, {other-verb}  "reads", "writes"
///     {who}, {where}           the other party again: "another warp", "line 11"
///     {bytes}, {is}, {it}      the memory, and the words that agree with it
///
/// The hazard's own detail and its guesses are appended. `advice` names PTX instructions, which the
/// driver puts into the author's language.
struct HazardCase {
  sync::Pattern pattern;
  std::string_view name;
  std::string_view summary;
  std::string_view message;
  std::string_view advice;
};

std::vector<PatternInfo> patternsOf(std::span<const HazardCase> cases);

/// Words the kernel's hazards of one fault. The first case is the rule's general one, and also
/// serves a pattern that has no case of its own.
std::vector<Draft> draftHazards(const exec::KernelAnalysis& kernel, sync::Fault fault,
                                std::span<const HazardCase> cases);

} // namespace warplint::rules
