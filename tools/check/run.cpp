#include "tools/check/run.h"

#include "core/parallel.h"
#include "tools/check/cuda_input.h"
#include "tools/check/cuda_repair.h"
#include "tools/check/text_input.h"
#include "tools/common/files.h"
#include "tools/inputs/binary.h"
#include "tools/inputs/cuda_compiler.h"
#include "warplint/lint.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

#include <numeric>

namespace warplint::tools {
namespace {

using Indices = std::vector<std::size_t>;

void skip(const std::string& path, const Reason& reason, InputResult& outcome) {
  outcome = {.report = {.inputs = {{path}}, .kernels = {skippedFile(path, reason)}}};
}

void checkOrSkipCuda(const PlannedInput& input, Session& session, InputResult& outcome) {
  try {
    checkCuda(input, session, outcome);
  } catch (const CompileFailure& failure) {
    const std::string advice = "; give its flags after '--', or use -p";
    skip(input.path, {"not-compiled", failure.what() + advice, {input.path}}, outcome);
  } catch (const Failure& failure) {
    skip(input.path, {"not-compiled", failure.what(), {input.path}}, outcome);
  }
}

void check(const PlannedInput& input, Session& session, InputResult& outcome) {
  guard(input.path, outcome, [&] {
    if (input.failure)
      throw Failure(*input.failure);
    if (input.reasonToSkip)
      skip(input.path, *input.reasonToSkip, outcome);
    else if (input.compile && input.mayLackFlags)
      checkOrSkipCuda(input, session, outcome);
    else if (input.compile)
      checkCuda(input, session, outcome);
    else if (input.path != standardStream && !input.buffer &&
             llvm::sys::fs::is_regular_file(input.path) && isBinary(input.path))
      checkBinary(input, session, outcome);
    else
      checkText(input, session, outcome);
  });
}

/// Slow inputs go first, so that no thread is left alone with one at the end.
void sortByCost(Indices& indices, const Plan& plan) {
  std::vector<std::pair<bool, std::uint64_t>> costs(plan.inputs.size());
  for (const std::size_t index : indices) {
    costs[index].first = plan.inputs[index].compile.has_value();
    std::ignore = llvm::sys::fs::file_size(plan.inputs[index].path, costs[index].second);
  }
  std::ranges::sort(indices, std::greater(), [&](std::size_t index) { return costs[index]; });
}

class Run {
public:
  Run(const Plan& plan, Session& session, unsigned jobs)
      : plan_(plan), session_(session), jobs_(jobs), outcomes_(plan.inputs.size()) {}

  InputResult run() && {
    for (const PlannedInput& input : plan_.inputs)
      if (input.compile && !input.failure && !input.reasonToSkip)
        session_.cudaInputs.push_back(&input);
    Indices all(plan_.inputs.size());
    std::iota(all.begin(), all.end(), 0);
    checkAll(all);
    repairCudaFiles();
    session_.progress.wipe();
    if (!session_.settings.allowsEmpty)
      refuseEmptyFolders();
    session_.cache.prune();
    return join();
  }

private:
  void checkAll(Indices indices) {
    if (indices.size() > 1 && jobs_ > 1)
      sortByCost(indices, plan_);
    // Cores that have no file of their own share the kernels of one.
    session_.settings.options.jobs =
        std::max<std::size_t>(1, jobs_ / std::max<std::size_t>(1, indices.size()));
    session_.progress.startFiles(indices.size());
    forEachInParallel(indices.size(), jobs_, [&](std::size_t position) {
      const std::size_t index = indices[position];
      check(plan_.inputs[index], session_, outcomes_[index]);
      session_.progress.finishFile();
    });
  }

  void repairCudaFiles() {
    CudaRepairs repairs(plan_, outcomes_, session_);
    const bool isReport = session_.settings.action == Action::Offer;
    forEachInParallel(plan_.inputs.size(), isReport ? jobs_ : 1, [&](std::size_t index) {
      if (repairs.isDue(index))
        guard(plan_.inputs[index].path, outcomes_[index],
              [&] { isReport ? repairs.offer(index) : repairs.repair(index); });
    });
    Indices stale;
    for (const auto& [index, outcome] : llvm::enumerate(outcomes_))
      if (repairs.isStale(index) && !outcome.report.inputs.front().error)
        stale.push_back(index);
    for (const std::size_t index : stale)
      outcomes_[index] = {.messages = outcomes_[index].messages};
    if (std::vector<FileDiff> diffs = repairs.diffs(); !diffs.empty())
      outcomes_.push_back({.diffs = std::move(diffs)});
    session_.progress.wipe();
    session_.sources.forget();
    if (!stale.empty())
      checkAll(stale);
  }

  void refuseEmptyFolders() {
    const auto hasNews = [](const InputResult& outcome) {
      return !outcome.report.kernels.empty() || outcome.report.inputs.front().error;
    };
    for (const PlannedFolder& folder : plan_.folders) {
      const bool wasFiltered = !session_.settings.options.kernelGlobs.empty();
      if (folder.begin == folder.end ||
          (!wasFiltered && std::none_of(outcomes_.begin() + folder.begin,
                                        outcomes_.begin() + folder.end, hasNews))) {
        const InputError error{"the folder holds no kernel in a .ptx, .ttgir, .mlir or .cu file",
                               {folder.path}};
        outcomes_.push_back({.report = {.inputs = {{folder.path, "", error}}}});
      }
    }
  }

  InputResult join() {
    InputResult whole;
    std::vector<Report> reports;
    reports.reserve(outcomes_.size() + 1);
    for (InputResult& outcome : outcomes_) {
      reports.push_back(std::move(outcome.report));
      std::ranges::move(outcome.commentUses, std::back_inserter(whole.commentUses));
      std::ranges::move(outcome.diffs, std::back_inserter(whole.diffs));
      whole.texts.merge(outcome.texts);
      whole.pinnable.merge(outcome.pinnable);
      whole.assumptions.merge(outcome.assumptions);
      whole.messages += outcome.messages;
      if (outcome.repairedStream)
        whole.repairedStream = std::move(outcome.repairedStream);
    }
    outcomes_ = std::vector<InputResult>();
    reports.push_back({.findings = unusedComments(whole.commentUses)});
    whole.report = mergeReports(std::move(reports));
    return whole;
  }

  const Plan& plan_;
  Session& session_;
  unsigned jobs_;
  /// One for each input, and then those of the run itself.
  std::vector<InputResult> outcomes_;
};

} // namespace

InputResult runPlan(const Plan& plan, Session& session, unsigned jobs) {
  return Run(plan, session, jobs).run();
}

} // namespace warplint::tools
