// Repairs of CUDA C++: the source is edited, and the PTX that it compiles to is analysed.
#include "rewriter/cuda/source_proposer.h"
#include "rewriter/search.h"

namespace warplint {
namespace rewriter::cuda {
namespace {

/// Each analysis comes with a compile.
constexpr Effort effortOfSourceRepair{.perFinding = 8, .perRound = 16};

/// The user's files as they are on disk, each read once.
class OwnFiles {
public:
  explicit OwnFiles(const CudaUnit& unit) : unit_(unit) {}

  const SourceText* find(const std::string& name) const {
    const auto [entry, isNew] = texts_.try_emplace(name);
    if (isNew)
      if (std::optional<std::string> text = unit_.readOwnFile(name))
        entry->second.emplace(name, std::move(*text));
    return entry->second ? &*entry->second : nullptr;
  }

  EditedFiles editedBy(const Patch& patch) const {
    EditedFiles edited;
    for (const Edit& edit : patch.edits())
      if (!edited.contains(edit.file))
        edited[edit.file] = patch.apply(edit.file, find(edit.file)->text());
    return edited;
  }

private:
  const CudaUnit& unit_;
  mutable std::map<std::string, std::optional<SourceText>> texts_;
};

class SourceVersion : public Version {
public:
  SourceVersion(SourceText ptx, const OwnFiles& originals, const Patch& applied,
                const Options& options)
      : ptx_(std::move(ptx)), originals_(originals) {
    patch = applied;
    diagnosis = driver::diagnose(ptx_, options);
    identify(ptx_, [&](const Location& /*location*/, const exec::Site* site) {
      return site ? nameOf(*site) : "";
    });
  }

  std::vector<Fix> propose(std::size_t finding) override {
    if (!proposer_)
      proposer_ =
          makeProposer(ptx_, diagnosis, [&](const std::string& name) { return find(name); });
    return proposer_->propose(finding);
  }

private:
  const SourceFile* find(const std::string& name) {
    const SourceText* original = originals_.find(name);
    if (!original)
      return nullptr;
    if (!files_.contains(name))
      files_.emplace(name, SourceText(name, patch.apply(name, original->text())));
    return &files_.at(name);
  }

  /// A recompile moves every instruction, so a site goes by its source lines before the patch.
  std::string nameOf(const exec::Site& site) {
    std::string name;
    for (const SourcePosition& frame : site.frames) {
      unsigned line = frame.line;
      if (const SourceFile* file = find(frame.file)) {
        const std::size_t origin = patch.originOf(frame.file, file->text.lineStart(line));
        line = originals_.find(frame.file)->lineOf(origin);
      }
      name += frame.file + ":" + std::to_string(line) + ",";
    }
    return name;
  }

  SourceText ptx_;
  const OwnFiles& originals_;
  std::map<std::string, SourceFile> files_;
  std::unique_ptr<Proposer> proposer_;
};

class SourceSubject : public Subject {
public:
  SourceSubject(std::string ptxName, const CudaUnit& unit, const OwnFiles& originals,
                const Options& options)
      : ptxName_(std::move(ptxName)), unit_(unit), originals_(originals), options_(options) {}

  std::shared_ptr<Version> check(const Patch& patch, const Scope& /*scope*/) const override {
    std::optional<std::string> ptx = unit_.compile(originals_.editedBy(patch));
    if (!ptx)
      return nullptr;
    auto version = std::make_shared<SourceVersion>(SourceText(ptxName_, std::move(*ptx)),
                                                   originals_, patch, options_);
    return version->isReadable() ? version : nullptr;
  }

private:
  std::string ptxName_;
  const CudaUnit& unit_;
  const OwnFiles& originals_;
  const Options& options_;
};

} // namespace
} // namespace rewriter::cuda

SourceRepair repairSource(const SourceText& ptx, const CudaUnit& unit, const Options& options,
                          const FindingFilter& wanted) {
  using namespace rewriter;
  const cuda::OwnFiles files(unit);
  const auto original = std::make_shared<cuda::SourceVersion>(ptx, files, Patch(), options);
  const Goal goal{wantedFindings(*original, wanted), {}, Safety::Safe, cuda::effortOfSourceRepair};
  const Outcome outcome =
      search(cuda::SourceSubject(ptx.name(), unit, files, options), original, goal);
  return {withFixes(*original, outcome.fixes), files.editedBy(outcome.result->patch)};
}

} // namespace warplint
