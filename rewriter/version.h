// What the repair search works on: a subject, and the versions that patches make of it.
#pragma once

#include "rewriter/patch.h"
#include "rewriter/proposer.h"
#include "warplint/repair.h"

#include <map>
#include <optional>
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

/// The symbols of the kernels that a search is about; empty for all.
using Scope = std::set<std::string>;

/// The subject with one patch applied, and analysed.
class Version {
public:
  virtual ~Version() = default;

  /// Candidates for a finding, as edits of this version's text.
  virtual std::vector<Fix> propose(std::size_t finding) = 0;

  const Report& report() const { return diagnosis.report; }
  bool isReadable() const { return !report().inputs.front().error; }

  /// The first finding that has this occurrence.
  std::optional<std::size_t> findingWith(const std::string& occurrence) const;
  /// A dump log holds one symbol many times, so this is a list, in the order of the file.
  std::vector<std::size_t> kernelsNamed(const std::string& symbol) const;
  /// Whether a kernel in `scope` has a hang that is an error.
  bool hangs(const Scope& scope) const;

  Patch patch;
  driver::Diagnosis diagnosis;
  /// One for each finding.
  std::vector<Identity> identities;

protected:
  /// Fills `identities`. `name` gives a place of this version a name that no patch changes; `site`
  /// is null for a finding that is not about a hazard.
  using PlaceNamer = std::function<std::string(const Location& location, const exec::Site* site)>;
  void identify(const SourceText& analysed, const PlaceNamer& name);

private:
  /// Searches in each of a thousand kernels start from one version, and must not each read it all.
  struct Index {
    std::map<std::string_view, std::size_t> findings;
    std::multimap<std::string_view, std::size_t> kernels;
    std::set<std::string_view> hanging;
  };
  const Index& index() const;

  mutable std::optional<Index> index_;
};

class Subject {
public:
  virtual ~Subject() = default;

  /// Analyses the kernels in `scope`, or more. Null if the patched text cannot be read, or if
  /// some threads might miss a barrier that the patch adds.
  virtual std::shared_ptr<Version> check(const Patch& patch, const Scope& scope) const = 0;

  /// The checks that cost too much to make of every candidate.
  virtual bool confirms(const Version& /*version*/) const { return true; }
};

bool isDeadlock(const Finding& finding);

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
