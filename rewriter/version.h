// What the repair search works on: a subject, and the versions that patches make of it.
#pragma once

#include "rewriter/patch.h"
#include "rewriter/proposer.h"
#include "warplint/repair.h"

#include <set>

namespace warplint::rewriter {

/// Names a finding in the terms of the unpatched text, so that versions can be compared.
struct Identity {
  /// The very instructions that the finding shows.
  std::string occurrence;
  /// The same for all unrolled copies of them.
  std::string cause;
};

/// The subject with one patch applied, and analysed.
class Version {
public:
  virtual ~Version() = default;

  /// Candidates for a finding, as edits of this version's text.
  virtual std::vector<Fix> propose(std::size_t finding) = 0;

  const Report& report() const { return diagnosis.report; }

  Patch patch;
  driver::Diagnosis diagnosis;
  /// One for each finding.
  std::vector<Identity> identities;
};

/// The symbols of the kernels that a search is about; empty for all.
using Scope = std::set<std::string>;

class Subject {
public:
  virtual ~Subject() = default;

  /// Analyses the kernels in `scope`, or more. Null if the patched text cannot be read.
  virtual std::shared_ptr<Version> check(const Patch& patch, const Scope& scope) const = 0;
};

/// The part of an identity that says what kind of finding it is.
std::string kindOf(const Finding& finding);

/// Whether every kernel in `scope` is checked at least as well in `after` as in `before`.
bool checksNoLess(const Version& before, const Version& after, const Scope& scope);

/// The findings of `after` that stand in the way of calling it a repair of `before`: those whose
/// cause is in `mended`, and every error or warning that is new.
std::vector<std::size_t> openFindings(const Version& before, const Version& after,
                                      const std::set<std::string>& mended);

std::vector<std::size_t> wantedFindings(const Version& version, const FindingFilter& wanted);

/// The first finding of `version` with this cause.
std::optional<std::size_t> findCause(const Version& version, const std::string& cause);

} // namespace warplint::rewriter
