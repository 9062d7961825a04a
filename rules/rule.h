// What a rule is: its documentation, and a function that puts a front end's records into words.
#pragma once

#include "analyzer/exec/analysis.h"
#include "warplint/rules.h"

#include <variant>

namespace warplint::rules {

/// The record that a finding was made from. It points into a `KernelAnalysis`.
using Record =
    std::variant<const exec::WitnessedHazard*, const exec::CallCycle*, const exec::ScheduleFault*,
                 const exec::TmemAdvice*, const exec::WideFence*>;

/// A second place that explains a finding.
struct Remark {
  std::string message;
  const exec::Site* site = nullptr;
};

/// A step of `Witness::timeline`.
struct TimelineEntry {
  std::string lane;
  std::string label;
  bool conflicting = false;
  const exec::Site* site = nullptr;
};

/// A finding as its rule words it. The driver turns the sites into locations and source lines,
/// merges repeats, and adds the rule's name and the fingerprint.
struct Draft {
  Record record;
  /// One of the rule's `RuleInfo::patterns`.
  std::string_view pattern;
  Severity severity = Severity::Error;
  /// One sentence, with no full stop.
  std::string message;
  /// What a person should change.
  std::string advice;
  const exec::Site* site = nullptr;
  /// The other party, if there is one. It comes first in `Finding::related`.
  std::optional<Remark> other;
  std::vector<Remark> remarks;
  /// Tells apart faults of one pattern at the same sites. It must not hold a line number or the
  /// name of a register, for it is a part of the fingerprint.
  std::string variant;
  /// Without `timeline`, and without the locations of `accesses`: the last access is at `site`,
  /// and one before it at `other`.
  Witness witness;
  std::vector<TimelineEntry> timeline;
};

/// Each rule is one file that defines a function returning this, and one line in registry.cpp.
struct Rule {
  RuleInfo info;
  /// Null for a rule whose findings do not come from the analysis of a kernel.
  std::vector<Draft> (*check)(const exec::KernelAnalysis& kernel) = nullptr;
};

/// In the order of `allRules`.
std::span<const Rule> registry();

} // namespace warplint::rules
