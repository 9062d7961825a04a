// What the repair search works on: a subject, and the versions that patches make of it.
#pragma once

#include "rewriter/patch.h"
#include "rewriter/proposer.h"
#include "warplint/repair.h"

#include <set>

namespace warplint::rewriter {

/// Faults named in the terms of the unpatched text, so that versions can be compared.
using Occurrences = std::set<std::string>;

/// Findings of two versions are the same if they share an occurrence.
struct Identity {
  /// The one that the finding shows.
  std::string shown;
  /// That one, and each repeat that was merged into it.
  Occurrences all;

  bool meets(const Occurrences& others) const;
};

/// The subject with one patch applied, and analysed.
class Version {
public:
  virtual ~Version() = default;

  /// Candidates for a finding, as edits of this version's text.
  virtual std::vector<Fix> propose(std::size_t finding) = 0;

  const Report& report() const { return diagnosis.report; }
  bool isReadable() const { return !report().inputs.front().error; }

  Patch patch;
  driver::Diagnosis diagnosis;
  /// One for each finding.
  std::vector<Identity> identities;

protected:
  /// Fills `identities`. `name` gives a place of this version a name that no patch changes; `site`
  /// is null for a finding that is not about a hazard.
  using PlaceNamer = std::function<std::string(const Location& location, const exec::Site* site)>;
  void identify(const SourceText& analysed, const PlaceNamer& name);
};

/// The symbols of the kernels that a search is about; empty for all.
using Scope = std::set<std::string>;

class Subject {
public:
  virtual ~Subject() = default;

  /// Analyses the kernels in `scope`, or more. Null if the patched text cannot be read.
  virtual std::shared_ptr<Version> check(const Patch& patch, const Scope& scope) const = 0;
};

/// Whether every kernel in `scope` is checked at least as well in `after` as in `before`.
bool checksNoLess(const Version& before, const Version& after, const Scope& scope);

/// The findings of `after` that stand in the way of calling it a repair of `before`: those that
/// meet `mended`, and every error or warning that is new.
std::vector<std::size_t> openFindings(const Version& before, const Version& after,
                                      const Occurrences& mended);

std::vector<std::size_t> wantedFindings(const Version& version, const FindingFilter& wanted);

/// The first finding of `version` that meets `occurrences`.
std::optional<std::size_t> findAgain(const Version& version, const Occurrences& occurrences);

} // namespace warplint::rewriter
