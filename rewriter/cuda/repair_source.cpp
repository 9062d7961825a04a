// Repairs of CUDA C++: the source is edited, and the PTX that it compiles to is analysed.
#include "analyzer/exec/analysis.h"
#include "rewriter/cuda/same_work.h"
#include "rewriter/cuda/source_proposer.h"
#include "rewriter/ptx/convergence.h"
#include "rewriter/search.h"

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <memory>
#include <optional>
#include <utility>

namespace warplint {
namespace rewriter::cuda {
namespace {

/// Each analysis comes with a compile.
constexpr Effort effortOfReport{.perFinding = 3, .perRound = 3, .total = 3};
constexpr Effort effortOfRepair{.perFinding = 8, .perRound = 16};

/// The user's files as they are on disk, each read once.
class OwnFiles {
public:
  explicit OwnFiles(const CudaUnit& unit) : unit_(unit) {}

  const SourceFile* find(const std::string& name) const {
    const auto [entry, isNew] = files_.try_emplace(name);
    if (isNew)
      if (std::optional<std::string> text = unit_.readOwnFile(name))
        entry->second.emplace(SourceText(name, std::move(*text)));
    return entry->second ? &*entry->second : nullptr;
  }

  FileLookup lookup() const {
    return [this](const std::string& name) { return find(name); };
  }

  EditedFiles editedBy(const Patch& patch) const {
    EditedFiles edited;
    for (const Edit& edit : patch.edits())
      if (!edited.contains(edit.file))
        edited[edit.file] = patch.apply(edit.file, find(edit.file)->text.text());
    return edited;
  }

private:
  const CudaUnit& unit_;
  mutable std::map<std::string, std::optional<SourceFile>> files_;
};

class SourceVersion : public Version {
public:
  SourceVersion(SourceText ptx, const CudaUnit& unit, const OwnFiles& originals, Patch applied)
      : ptx_(std::move(ptx)), unit_(unit), originals_(originals) {
    patch = std::move(applied);
    for (auto& [name, text] : originals.editedBy(patch))
      edited_.emplace(name, SourceText(name, std::move(text)));
  }

  void analyse(const Options& options) {
    diagnosis = driver::diagnose(ptx_, options);
    identify(ptx_, [&](const Location& /*location*/, const exec::Site* site) {
      return site ? nameOf(site->frames) : "";
    });
  }

  std::vector<Fix> propose(std::size_t finding) override {
    if (!proposer_)
      proposer_ = makeProposer(code(), diagnosis, lookup(), unit_.architectures);
    return proposer_->propose(finding);
  }

  /// Throws `exec::ReadError`.
  const ptx::Code& code() const { return code_ ? *code_ : code_.emplace(ptx_); }

  Census accesses() const {
    return accessesOf(code(), [&](const auto& frames) { return nameOf(frames); });
  }

  bool converges(const ptx::BlockShapes& shapes) const {
    const ptx::Module& module = code().module();
    const auto isNew = [&](const ptx::Instruction& instruction) {
      const std::vector<SourcePosition> frames = module.framesOf(instruction);
      // The compiler gives no line to a barrier that it has merged with another.
      return frames.empty() ||
             llvm::any_of(frames, [&](const SourcePosition& frame) { return holdsNew(frame); });
    };
    // CUDA C++ forbids a barrier inside a divergent statement, even one that ends the kernel.
    const auto isEarlyReturn = [&](const ptx::Instruction& branch,
                                   const ptx::Instruction& barrier) {
      const std::vector<SourcePosition> conditions = module.framesOf(branch);
      return !conditions.empty() &&
             llvm::none_of(spotsOf(module.framesOf(barrier), lookup()), [&](const Spot& spot) {
               return llvm::any_of(conditions, [&](const auto& at) { return spot.isUnder(at); });
             });
    };
    return ptx::convergesAtAll(code(), shapes, {isNew, isEarlyReturn});
  }

private:
  FileLookup lookup() const {
    return [this](const std::string& name) {
      const auto edited = edited_.find(name);
      return edited == edited_.end() ? originals_.find(name) : &edited->second;
    };
  }

  /// Columns cannot be trusted, so a new statement stands for its whole line.
  bool holdsNew(const SourcePosition& position) const {
    const auto file = edited_.find(position.file);
    if (file == edited_.end())
      return false;
    const SourceText& text = file->second.text;
    return llvm::any_of(llvm::enumerate(text.line(position.line)), [&](const auto& letter) {
      return letter.value() == '(' &&
             patch.isNew(position.file, text.lineStart(position.line) + letter.index());
    });
  }

  /// A recompile moves every instruction, so a site goes by its source lines before the patch.
  std::string nameOf(const std::vector<SourcePosition>& frames) const {
    std::string name;
    for (const SourcePosition& frame : frames) {
      unsigned line = frame.line;
      if (const auto file = edited_.find(frame.file); file != edited_.end()) {
        const std::size_t origin = patch.originOf(frame.file, file->second.text.lineStart(line));
        line = originals_.find(frame.file)->text.lineOf(origin);
      }
      name += frame.file + ":" + std::to_string(line) + ",";
    }
    return name;
  }

  SourceText ptx_;
  const CudaUnit& unit_;
  const OwnFiles& originals_;
  std::map<std::string, SourceFile> edited_;
  mutable std::optional<ptx::Code> code_;
  std::unique_ptr<Proposer> proposer_;
};

class SourceSubject : public Subject {
public:
  SourceSubject(const SourceText& ptx, const CudaUnit& unit, const Options& options)
      : name_(ptx.name()), unit_(unit), options_(options), files_(unit),
        original_(std::make_shared<SourceVersion>(ptx, unit, files_, Patch())) {
    original_->analyse(options);
    shapes_ = ptx::blockShapesOf(original_->diagnosis);
  }

  std::shared_ptr<Version> original() const { return original_; }
  EditedFiles editedBy(const Patch& patch) const { return files_.editedBy(patch); }
  /// Why the first candidate to be refused out of hand was; empty if none was.
  const std::string& refusal() const { return refusal_; }

  std::shared_ptr<Version> check(const Patch& patch, const Scope& /*scope*/) const override {
    const std::shared_ptr<SourceVersion> version = compile(patch);
    if (!version)
      return nullptr;
    if (!version->converges(shapes_)) {
      refuse("some threads of " + name_ + " might not reach the new barrier");
      return nullptr;
    }
    version->analyse(options_);
    return version->isReadable() ? version : nullptr;
  }

  bool confirms(const Version& version) const override {
    if (!doesSameWork(static_cast<const SourceVersion&>(version)))
      return refuse("next to a macro or an #if, the edit would change what " + name_ + " does");
    const std::string objection = unit_.objectionTo ? unit_.objectionTo(version.patch.edits()) : "";
    return objection.empty() || refuse(objection);
  }

private:
  bool refuse(const std::string& reason) const {
    if (refusal_.empty())
      refusal_ = reason;
    return false;
  }

  /// Null unless it gives PTX that can be read.
  std::shared_ptr<SourceVersion> compile(const Patch& patch) const {
    std::optional<std::string> ptx = unit_.compile(files_.editedBy(patch));
    if (!ptx)
      return nullptr;
    auto version =
        std::make_shared<SourceVersion>(SourceText(name_, std::move(*ptx)), unit_, files_, patch);
    try {
      version->code();
    } catch (const exec::ReadError&) {
      return nullptr;
    }
    return version;
  }

  bool doesSameWork(const SourceVersion& version) const {
    if (!mayRegroup(version.patch, files_.lookup()) && version.accesses() == original_->accesses())
      return true;
    const auto skeleton = compile(skeletonOf(version.patch, files_.lookup()));
    return skeleton && haveSameInstructions(skeleton->code(), original_->code());
  }

  std::string name_;
  const CudaUnit& unit_;
  const Options& options_;
  OwnFiles files_;
  std::shared_ptr<SourceVersion> original_;
  ptx::BlockShapes shapes_;
  mutable std::string refusal_;
};

} // namespace
} // namespace rewriter::cuda

SourceRepair repairSource(const SourceText& ptx, const CudaUnit& unit, const Options& options,
                          const FindingFilter& wanted) {
  using namespace rewriter;
  const cuda::SourceSubject subject(ptx, unit, options);
  const std::shared_ptr<Version> original = subject.original();
  const Goal goal{wantedFindings(*original, wanted),
                  {},
                  unit.allowed,
                  unit.isThrifty ? cuda::effortOfReport : cuda::effortOfRepair};
  const SearchResult outcome = search(subject, original, goal);
  const bool leavesSome = llvm::any_of(goal.findings, [&](std::size_t finding) {
    return findAgain(*outcome.result, original->identities[finding].all).has_value();
  });
  return {withFixes(*original, outcome.fixes), subject.editedBy(outcome.result->patch),
          leavesSome ? subject.refusal() : ""};
}

std::string harmOf(std::span<const Edit> edits, const SourceText& ptx, const CudaUnit& unit,
                   const Options& options) {
  using namespace rewriter;
  const cuda::SourceSubject subject(ptx, unit, options);
  const Version& before = *subject.original();
  const std::optional<Patch> patch = Patch::of({edits.begin(), edits.end()});
  if (!before.isReadable())
    return ptx.name() + " cannot be read";
  const std::shared_ptr<Version> after = patch ? subject.check(*patch, {}) : nullptr;
  if (!after || !subject.confirms(*after))
    return subject.refusal().empty() ? ptx.name() + " would no longer compile" : subject.refusal();
  if (!checksNoLess(before, *after, {}))
    return "less of " + ptx.name() + " would be checked";
  const std::vector<std::size_t> added = openFindings(before, *after, {});
  return added.empty() ? ""
                       : ptx.name() + " would gain a " + after->report().findings[added[0]].rule;
}

} // namespace warplint
