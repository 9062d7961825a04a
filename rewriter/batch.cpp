#include "rewriter/batch.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

#include <map>
#include <utility>

namespace warplint::rewriter {
namespace {

/// One fix often mends all of a few findings in a kernel, so they take turns. More go together.
constexpr std::size_t mostToTakeTurns = 4;

/// The stretches of text that fixes have taken.
class Taken {
public:
  /// Takes those of `fix`, unless one of them touches an earlier one.
  bool take(const Fix& fix) {
    const auto touches = [&](const Edit& edit) {
      const auto next = beginsByEnd_.lower_bound({edit.file, edit.offset});
      return next != beginsByEnd_.end() && next->first.first == edit.file &&
             next->second <= edit.offset + edit.length;
    };
    if (llvm::any_of(fix.edits, touches))
      return false;
    for (const Edit& edit : fix.edits)
      beginsByEnd_[{edit.file, edit.offset + edit.length}] = edit.offset;
    return true;
  }

private:
  std::map<std::pair<std::string, std::size_t>, std::size_t> beginsByEnd_;
};

class Batches {
public:
  Batches(const Subject& subject, Version& original, const Scope& scope,
          const std::vector<std::size_t>& findings, Safety safety, unsigned mostAnalyses,
          SearchResult& outcome)
      : subject_(subject), original_(original), scope_(scope), findings_(findings), safety_(safety),
        mostAnalyses_(mostAnalyses), outcome_(outcome) {}

  unsigned run() {
    while (analyses_ < mostAnalyses_) {
      const std::vector<CheckedFix> batch = nextBatch();
      if (batch.size() < 2)
        break;
      tryTogether(batch);
    }
    return analyses_;
  }

private:
  bool isLeft(std::size_t finding, const Version& version) const {
    return findAgain(version, original_.identities[finding].all).has_value();
  }

  std::size_t kernelOf(std::size_t finding) const {
    const std::vector<std::size_t>& kernels = original_.report().findings[finding].kernels;
    return kernels.empty() ? 0 : kernels.front();
  }

  /// The best candidate of `finding` that no batch has held.
  std::optional<Fix> nextCandidate(std::size_t finding) {
    const auto [entry, isNew] = untried_.try_emplace(finding);
    std::vector<Fix>& fixes = entry->second;
    if (isNew) {
      fixes = original_.propose(finding);
      std::erase_if(fixes, [&](const Fix& fix) { return fix.safety != safety_; });
      std::ranges::reverse(fixes);
    }
    while (!fixes.empty()) {
      Fix fix = std::move(fixes.back());
      fixes.pop_back();
      if (const std::optional<Patch> patch = Patch::of(fix.edits); patch && !fix.edits.empty()) {
        fix.edits = patch->edits();
        return fix;
      }
    }
    return std::nullopt;
  }

  std::vector<CheckedFix> nextBatch() {
    std::map<std::size_t, std::vector<std::size_t>> leftByKernel;
    for (const std::size_t finding : findings_)
      if (isLeft(finding, *outcome_.result))
        leftByKernel[kernelOf(finding)].push_back(finding);
    Taken taken;
    for (const CheckedFix& checked : outcome_.fixes)
      taken.take(checked.fix);

    std::vector<CheckedFix> batch;
    for (const auto& [kernel, left] : leftByKernel)
      for (const std::size_t finding : left) {
        std::optional<Fix> fix = nextCandidate(finding);
        if (!fix || !taken.take(*fix))
          continue;
        batch.push_back({std::move(*fix), {finding}});
        if (left.size() <= mostToTakeTurns)
          break;
      }
    return batch;
  }

  /// A batch that does harm is halved. One that does none is tried again without those of its
  /// candidates that did not help.
  void tryTogether(llvm::ArrayRef<CheckedFix> batch) {
    if (batch.empty() || analyses_ == mostAnalyses_)
      return;
    ++analyses_;
    std::vector<CheckedFix> all = outcome_.fixes;
    for (const CheckedFix& checked : batch)
      all.push_back({checked.fix, {}});
    std::shared_ptr<Version> result = checkTogether(subject_, original_, all, scope_);
    if (!result) {
      if (batch.size() > 1) {
        tryTogether(batch.take_front(batch.size() / 2));
        tryTogether(batch.drop_front(batch.size() / 2));
      }
      return;
    }
    std::vector<CheckedFix> helpful;
    for (const CheckedFix& checked : batch)
      if (const std::size_t aim = *checked.mended.begin();
          isLeft(aim, *outcome_.result) && !isLeft(aim, *result))
        helpful.push_back(checked);
    if (helpful.size() < batch.size())
      return tryTogether(helpful);
    accept(std::move(helpful), std::move(result));
  }

  /// A finding that has gone with no candidate of its own is put down to the fix of its kernel
  /// that comes just before it in the report.
  void accept(std::vector<CheckedFix> batch, std::shared_ptr<Version> result) {
    std::map<std::pair<std::size_t, std::size_t>, CheckedFix*> byAim;
    for (CheckedFix& checked : batch)
      byAim[{kernelOf(*checked.mended.begin()), *checked.mended.begin()}] = &checked;
    for (const std::size_t finding : findings_) {
      if (!isLeft(finding, *outcome_.result) || isLeft(finding, *result))
        continue;
      auto nearest = byAim.upper_bound({kernelOf(finding), finding});
      if (nearest == byAim.end() ||
          (nearest != byAim.begin() && std::prev(nearest)->first.first == kernelOf(finding)))
        --nearest;
      nearest->second->mended.insert(finding);
    }
    llvm::append_range(outcome_.fixes, batch);
    outcome_.result = std::move(result);
  }

  const Subject& subject_;
  Version& original_;
  const Scope& scope_;
  const std::vector<std::size_t>& findings_;
  Safety safety_;
  unsigned mostAnalyses_;
  SearchResult& outcome_;
  unsigned analyses_ = 0;
  /// For each finding, its candidates with the best last.
  std::map<std::size_t, std::vector<Fix>> untried_;
};

} // namespace

unsigned mendInBatches(const Subject& subject, Version& original, const Scope& scope,
                       const std::vector<std::size_t>& findings, Safety safety,
                       unsigned mostAnalyses, SearchResult& outcome) {
  return Batches(subject, original, scope, findings, safety, mostAnalyses, outcome).run();
}

} // namespace warplint::rewriter
