// What checking any kind of input needs: the settings of the run, and the steps for one text.
#pragma once

#include "reports/baseline.h"
#include "tools/check/progress.h"
#include "tools/check/result_cache.h"
#include "tools/inputs/cuda_compiler.h"
#include "tools/inputs/plan.h"
#include "tools/launch/source_facts.h"
#include "tools/project/triage.h"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace warplint::tools {

enum class Action {
  /// Report, without working out fixes.
  Lint,
  /// Report, with checked fixes.
  Offer,
  /// Report what is there, and give the repair as a patch.
  Diff,
  /// Repair in place, and report what is left.
  Fix
};

/// What the flags ask of every input.
struct CheckSettings {
  Options options;
  RuleChoice rules;
  Action action = Action::Offer;
  Safety allowed = Safety::Safe;
  bool useCache = true;
  /// A run, or a folder, may have no kernel to check.
  bool allowsEmpty = false;
  /// An output file exists already, so every header of a CUDA file must be noted as read.
  bool notesHeaders = false;
};

/// What all inputs of a run share. Safe for several threads.
struct Session {
  CheckSettings settings;
  std::string repositoryRoot;
  reports::Baseline baseline;
  SourceComments sourceComments;
  ResultCache cache;
  /// See `Plan::trustedPaths`.
  std::vector<std::string> trustedPaths;
  Progress progress;
  KernelSources sources{repositoryRoot};
  /// The run's CUDA files, any of which may launch the kernels of another.
  std::vector<const PlannedInput*> cudaInputs;
};

/// A CUDA file, compiled for one architecture.
struct CompiledUnit {
  /// Of its PTX.
  std::string name;
  CudaCompiler compiler;
  /// Those that it has code from, as its line information spells them.
  std::set<std::string> files;
  Options options;
  /// These two are kept only if it has findings to repair.
  std::optional<std::string> ptx;
  CudaFacts facts;
};

/// A file's share of a patch.
struct FileDiff {
  std::string path;
  std::string hunks;
};

struct InputResult {
  /// With rule levels and comments applied. It has one input.
  Report report;
  std::vector<CommentUse> commentUses;
  /// The texts that the report points into, if they are in no file.
  std::map<std::string, std::string> texts;
  /// The names that `--param` can take; gathered only if it is given.
  std::set<std::string> pinnable;
  AssumptionScopes assumptions;
  /// For standard error.
  std::string messages;
  std::vector<FileDiff> diffs;
  /// Standard input after `--fix`.
  std::optional<std::string> repairedStream;
  /// For a CUDA file, unless no fixes are sought.
  std::vector<CompiledUnit> units;
};

/// One text under a session's rules: the steps that every kind of input goes through.
class TextCheck {
public:
  /// All arguments must outlive it.
  TextCheck(const SourceText& source, const PlannedInput& input, Session& session,
            const CudaFacts* cuda = nullptr);

  const Options& options() const { return options_; }
  /// Accepts the findings that will be reported, and that no baseline accepts. A search for fixes
  /// asks about each as soon as the analysis ends, so this is where a terminal gets to see them.
  FindingFilter wanted() const;
  bool hasWanted(const Report& report) const;

  Report lint(bool withFixes) const;
  /// Applies rule levels and comments, and tells `outcome` what only the whole run can judge.
  void finish(Report& report, InputResult& outcome) const;

private:
  void matchBaseline();

  const SourceText& source_;
  Session& session_;
  Options options_;
  AssumptionScopes assumptions_;
  RuleLevels levels_;
  Triage triage_;
  /// With a baseline: the report without fixes, and the fingerprints in it that are accepted.
  std::optional<Report> plain_;
  std::set<std::string> accepted_;
};

/// Joins the reports of an input's parts under that one input, which takes their first error.
Report joinParts(Input input, std::vector<Report> parts);

/// Points into `outcome`.
reports::RenderContext contextFor(const InputResult& outcome, const Session& session);

/// Stands for all the kernels of a file, whose names are not known.
Kernel skippedFile(const std::string& path, const Reason& reason);

/// Keeps a text that is in no file, if `report` has anything to show in it.
void keepText(const SourceText& source, const Report& report, InputResult& outcome);

/// Runs `work`, and makes what it throws the error of the input at `path`.
void guard(const std::string& path, InputResult& outcome, const std::function<void()>& work);

} // namespace warplint::tools
