#include "tools/check/cuda_repair.h"

#include "core/paths.h"
#include "reports/escape.h"
#include "reports/format.h"
#include "tools/check/editable.h"
#include "tools/check/unified_diff.h"
#include "tools/common/files.h"
#include "tools/project/line_information.h"

#include <llvm/ADT/STLExtras.h>

#include <optional>
#include <utility>

namespace warplint::tools {
namespace {

/// Each other unit that an edit reaches costs up to four compiles. A report pays for this many.
constexpr std::size_t mostNeighboursOfReport = 3;
/// Files that the user did not ask about are compiled with borrowed flags, and only this many.
constexpr std::size_t mostStrangers = 8;

bool isInNamedLibrary(const std::string& path, const Options& options) {
  return llvm::any_of(options.libraries, [&](const std::string& folder) {
    return pathBelow(folder, realPath(path)).has_value();
  });
}

/// A fix of `from` goes to the findings of `to` that it mends.
void copyFixes(Report from, Report& to) {
  std::map<std::string_view, const Finding*> byFingerprint;
  for (const Finding& finding : from.findings)
    byFingerprint.emplace(finding.fingerprint, &finding);
  for (Finding& finding : to.findings)
    if (const auto same = byFingerprint.find(finding.fingerprint); same != byFingerprint.end())
      for (const std::size_t fix : same->second->fixes)
        finding.fixes.push_back(to.fixes.size() + fix);
  for (Fix& fix : from.fixes) {
    for (Edit& edit : fix.edits)
      edit.file = shortPath(absolutePath(edit.file));
    to.fixes.push_back(std::move(fix));
  }
}

} // namespace

/// The repair of one unit. Files go by their real paths, since units may spell them differently.
class CudaRepairs::Attempt {
public:
  Attempt(CudaRepairs& repairs, std::size_t input, const CompiledUnit& unit)
      : repairs_(repairs), session_(repairs.session_), input_(repairs.plan_.inputs[input]),
        outcome_(repairs.outcomes_[input]), unit_(unit),
        isReport_(session_.settings.action == Action::Offer) {}

  SourceRepair run() {
    const SourceText ptx(unit_.name, isUpToDate() ? *unit_.ptx : compile(unit_, {}));
    const TextCheck check(ptx, input_, session_, &unit_.facts);
    CudaUnit own = asSubject(unit_);
    own.readOwnFile = [&](const std::string& file) {
      const std::string path = absolutePath(file);
      return unit_.compiler.isOwnFile(path) && !isExcluded(path, *input_.configuration) &&
                     !isInNamedLibrary(path, unit_.options)
                 ? read(file)
                 : std::nullopt;
    };
    own.objectionTo = [&](std::span<const Edit> edits) { return objectionTo(edits); };
    own.isThrifty = isReport_;
    own.allowed = session_.settings.allowed;
    if (!isReport_)
      withholdUneditable(own, input_, session_.settings.action, outcome_);
    return repairSource(ptx, own, unit_.options, check.wanted());
  }

  /// What the files that it has read hold on disk.
  const EditedFiles& originals() const { return originals_; }

private:
  bool isUpToDate() const {
    return llvm::none_of(unit_.files, [&](const std::string& file) {
      return repairs_.pending_.contains(realPath(file)) ||
             repairs_.written_.contains(realPath(file));
    });
  }

  std::optional<std::string> read(const std::string& file) {
    const std::string path = realPath(file);
    if (const auto edited = repairs_.pending_.find(path); edited != repairs_.pending_.end())
      return edited->second;
    const std::optional<std::string> text = reports::readFileFromDisk(path);
    return text ? std::optional(originals_.emplace(path, *text).first->second) : std::nullopt;
  }

  /// The pending edits and `edited`, under each path by which `unit` knows those files.
  EditedFiles overlayFor(const CompiledUnit& unit, const EditedFiles& edited) const {
    EditedFiles all = repairs_.pending_;
    for (const auto& [file, text] : edited)
      all[realPath(file)] = text;
    for (const std::string& file : unit.files)
      if (const auto same = all.find(realPath(file)); same != all.end())
        all[absolutePath(file)] = same->second;
    return all;
  }

  /// Throws `CompileFailure`. A search that starts again meets the same texts.
  const std::string& compile(const CompiledUnit& unit, const EditedFiles& edited) {
    const auto key = std::pair(&unit, edited);
    if (const auto known = compiled_.find(key); known != compiled_.end())
      return known->second;
    showWork("compiling " + unit.name);
    return compiled_[key] = CudaCompiler(unit.compiler).compile(overlayFor(unit, edited));
  }

  void showWork(const std::string& work) {
    session_.progress.showWork("repairing " + input_.path + ", step " + std::to_string(++steps_) +
                               ": " + work);
  }

  CudaUnit asSubject(const CompiledUnit& unit) {
    const auto compileOrNot = [&](const EditedFiles& edited) -> std::optional<std::string> {
      try {
        return compile(unit, edited);
      } catch (const CompileFailure&) {
        return std::nullopt;
      }
    };
    return {[&](const std::string& file) { return read(file); }, compileOrNot,
            unit.compiler.command().architectures};
  }

  std::string objectionTo(std::span<const Edit> edits) {
    std::map<std::string, std::vector<Edit>> byFile;
    for (const Edit& edit : edits)
      byFile[realPath(edit.file)].push_back(edit);
    std::vector<const CompiledUnit*> reached;
    if (std::string objection = findReached(byFile, reached); !objection.empty())
      return objection;
    for (const CompiledUnit* unit : reached)
      if (std::string harm = harmTo(*unit, byFile); !harm.empty())
        return harm;

    EditedFiles edited;
    for (const auto& [file, ofFile] : byFile)
      edited[file] = applyEdits(read(file).value_or(""), ofFile);
    reached.insert(reached.begin(), &unit_);
    std::set<NvccCommand> built;
    for (const CompiledUnit* unit : reached)
      if (built.insert(unit->compiler.command()).second)
        if (std::string failure = buildFailure(*unit, edited); !failure.empty())
          return failure;
    return "";
  }

  /// Gives an objection if they cannot all be tried.
  std::string findReached(const std::map<std::string, std::vector<Edit>>& byFile,
                          std::vector<const CompiledUnit*>& reached) {
    const std::string source = realPath(unit_.compiler.command().source);
    std::set<std::string> strangers;
    for (const std::string& file : llvm::make_first_range(byFile)) {
      for (auto [user, end] = repairs_.users_.equal_range(file); user != end; ++user)
        // The unit itself may hold kernels that `--kernel` has left out.
        if ((user->second != &unit_ || !unit_.options.kernelGlobs.empty()) &&
            !llvm::is_contained(reached, user->second))
          reached.push_back(user->second);
      if (file != source)
        strangers.merge(repairs_.unitsIncluding(file, source));
    }
    std::erase_if(strangers, [&](const std::string& file) {
      return repairs_.sources_.contains(file) || isExcluded(file, *input_.configuration);
    });
    if (isReport_ && reached.size() + strangers.size() > mostNeighboursOfReport)
      return "the edit reaches more files than a report tries";
    if (strangers.size() > mostStrangers)
      return "the edit reaches " + std::to_string(strangers.size()) +
             " files that this run does not check, such as " + shortPath(*strangers.begin()) +
             "; check them in the same run";
    for (const std::string& file : strangers)
      try {
        reached.push_back(&borrowFlagsFor(file));
      } catch (const Failure&) {
        return "the edit reaches " + shortPath(file) +
               ", which does not compile with the same flags; check both in one run, with -p";
      }
    return "";
  }

  const CompiledUnit& borrowFlagsFor(const std::string& file) {
    if (const auto known = strangers_.find(file); known != strangers_.end())
      return known->second;
    NvccCommand command = unit_.compiler.command();
    command.source = file;
    CudaCompiler compiler(std::move(command), unit_.compiler.architecture());
    showWork("compiling " + shortPath(file));
    const std::string ptx = compiler.compile(repairs_.pending_);
    const CompiledUnit& unit =
        strangers_
            .emplace(file, CompiledUnit{shortPath(file), std::move(compiler), sourceFilesOf(ptx),
                                        optionsFor(file, {}, *input_.configuration)})
            .first->second;
    compiled_[{&unit, {}}] = ptx;
    return unit;
  }

  std::string harmTo(const CompiledUnit& unit,
                     const std::map<std::string, std::vector<Edit>>& byFile) {
    std::vector<Edit> edits;
    for (const std::string& file : unit.files)
      if (const auto ofFile = byFile.find(realPath(file)); ofFile != byFile.end())
        for (const Edit& edit : ofFile->second)
          edits.push_back({file, edit.offset, edit.length, edit.text});
    if (edits.empty())
      return "";
    Options options = unit.options;
    options.kernelGlobs.clear();
    const CudaUnit subject = asSubject(unit);
    const std::optional<std::string> ptx = subject.compile({});
    return ptx ? harmOf(edits, SourceText(unit.name, *ptx), subject, options)
               : unit.name + " no longer compiles";
  }

  std::string buildFailure(const CompiledUnit& unit, const EditedFiles& edited) {
    const std::string file = shortPath(unit.compiler.command().source);
    const auto errorWith = [&](const EditedFiles& files) -> std::string {
      const auto [entry, isNew] = buildErrors_.try_emplace({&unit, files});
      if (isNew) {
        showWork("building " + file);
        entry->second = unit.compiler.buildError(overlayFor(unit, files));
      }
      return entry->second;
    };
    if (const auto known = buildErrors_.find({&unit, {}});
        known == buildErrors_.end() || known->second.empty()) {
      const std::string error = errorWith(edited);
      if (error.empty() || errorWith({}).empty())
        return error.empty() ? "" : file + " would no longer build: " + error;
    }
    return file + " does not build as it is, so no fix can be checked: " + errorWith({});
  }

  using Build = std::pair<const CompiledUnit*, EditedFiles>;

  CudaRepairs& repairs_;
  Session& session_;
  const PlannedInput& input_;
  InputResult& outcome_;
  const CompiledUnit& unit_;
  bool isReport_;
  EditedFiles originals_;
  /// Files that include an edited header, and are no input of the run.
  std::map<std::string, CompiledUnit> strangers_;
  std::map<Build, std::string> compiled_;
  std::map<Build, std::string> buildErrors_;
  unsigned steps_ = 0;
};

CudaRepairs::CudaRepairs(const Plan& plan, std::span<InputResult> outcomes, Session& session)
    : plan_(plan), outcomes_(outcomes), session_(session) {
  for (const InputResult& outcome : outcomes)
    for (const CompiledUnit& unit : outcome.units) {
      sources_.insert(realPath(unit.compiler.command().source));
      for (const std::string& file : unit.files)
        users_.emplace(realPath(file), &unit);
    }
}

bool CudaRepairs::isDue(std::size_t input) const {
  return llvm::any_of(outcomes_[input].units,
                      [](const CompiledUnit& unit) { return unit.ptx.has_value(); });
}

bool CudaRepairs::isStale(std::size_t input) const {
  return !written_.empty() && llvm::any_of(outcomes_[input].units, [&](const CompiledUnit& unit) {
    return llvm::any_of(unit.files,
                        [&](const std::string& file) { return written_.contains(realPath(file)); });
  });
}

void CudaRepairs::offer(std::size_t input) {
  InputResult& outcome = outcomes_[input];
  const CompiledUnit& first =
      *llvm::find_if(outcome.units, [](const CompiledUnit& unit) { return unit.ptx.has_value(); });
  copyFixes(Attempt(*this, input, first).run().report, outcome.report);
}

void CudaRepairs::repair(std::size_t input) {
  InputResult& outcome = outcomes_[input];
  for (const CompiledUnit& unit : outcome.units) {
    if (!unit.ptx)
      continue;
    Attempt attempt(*this, input, unit);
    const SourceRepair repaired = attempt.run();
    for (const auto& [file, text] : repaired.edited) {
      const std::string path = realPath(file);
      if (!pending_.contains(path))
        originals_[path] = attempt.originals().at(path);
      pending_[path] = text;
    }
    if (session_.settings.action == Action::Fix)
      write(repaired.report, outcome);
    for (const auto& [file, text] : repaired.edited)
      session_.sourceComments.replace(absolutePath(file), text);
    if (const std::string note = notRepaired(plan_.inputs[input].path, repaired.refusal);
        !repaired.refusal.empty() && outcome.messages.find(note) == std::string::npos)
      outcome.messages += note;
  }
}

void CudaRepairs::write(const Report& report, InputResult& outcome) {
  const EditedFiles edited = std::exchange(pending_, {});
  const EditedFiles originals = std::exchange(originals_, {});
  for (const auto& [file, text] : edited) {
    replaceFile(shortPath(file), originals.at(file), text);
    written_.insert(file);
  }
  for (const Fix& fix : report.fixes)
    outcome.messages +=
        reports::guardLine(reports::printable(shortPath(absolutePath(fix.edits.front().file)) +
                                              ": fixed: " + fix.title)) +
        "\n";
}

std::set<std::string> CudaRepairs::unitsIncluding(const std::string& header,
                                                  const std::string& source) {
  const std::scoped_lock lock(includesMutex_);
  // With no repository there is no telling where the project ends.
  if (const std::optional<std::string> repository = repositoryOf(source)) {
    includes_.add(*repository, /*isRecursive=*/true);
  } else {
    includes_.add(parentOf(source), /*isRecursive=*/false);
    includes_.add(parentOf(header), /*isRecursive=*/false);
  }
  return includes_.unitsIncluding(header);
}

std::vector<FileDiff> CudaRepairs::diffs() const {
  std::vector<FileDiff> diffs;
  for (const auto& [file, text] : pending_)
    diffs.push_back({file, diffHunks(originals_.at(file), text)});
  return diffs;
}

} // namespace warplint::tools
