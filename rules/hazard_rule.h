// What the rules over the sync machine's hazards share: each is a table of cases.
#pragma once

#include "rules/rule.h"

namespace warplint::rules {

/// The name and wording of one pattern.
///
/// In `message`, `{at}` and `{other}` stand for the two parties (instruction, thread and loop
/// trips), `{at-verb}` and `{other-verb}` for what they do, and `{bytes}` for the memory. The
/// hazard's own detail and its guesses are appended.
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
