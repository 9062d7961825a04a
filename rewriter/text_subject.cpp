#include "rewriter/text_subject.h"

#include "analyzer/exec/analysis.h"
#include "rewriter/mlir/proposer.h"
#include "rewriter/ptx/proposer.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <utility>

namespace warplint::rewriter {
namespace {

std::string globFor(const std::string& symbol) {
  std::string glob;
  for (const char letter : symbol)
    glob += llvm::isAlnum(letter) ? std::string{letter} : std::string{'\\', letter};
  return glob;
}

/// The kernels that have their first and last lines to themselves.
KernelRanges ptxKernelRanges(const SourceText& source, const ptx::Module& module) {
  KernelRanges ranges;
  for (const ptx::Function& function : module.functions) {
    if (!function.isKernel || !function.isDefined())
      continue;
    const std::size_t begin = source.lineStart(source.lineOf(function.nameRange.begin));
    const std::size_t end = source.lineStart(source.lineOf(function.body.end - 1) + 1);
    llvm::StringRef head = llvm::StringRef(source.slice({begin, function.nameRange.begin})).trim();
    if (head.consume_back(".entry") && llvm::is_contained({"", ".visible", ".weak"}, head.trim()) &&
        llvm::StringRef(source.slice({function.body.end, end})).trim().empty())
      ranges.emplace(function.name, ByteRange{begin, end});
  }
  return ranges;
}

} // namespace

/// It may hold only an excerpt of the text, and speaks of offsets in the whole all the same.
class TextVersion : public Version {
public:
  /// `narrowed` is `applied`, as a patch of `excerpt`.
  TextVersion(const std::string& name, Excerpt excerpt, Patch narrowed, Patch applied,
              Options options, unsigned firstLine = 1)
      : excerpt_(std::move(excerpt)), narrowed_(std::move(narrowed)),
        source_(name, narrowed_.apply(name, excerpt_.text()), firstLine),
        options_(std::move(options)) {
    patch = std::move(applied);
  }

  void analyse() {
    diagnosis = driver::diagnose(source_, options_);
    identify(source_, [&](const Location& location, const exec::Site* /*site*/) {
      const std::size_t origin = originOf(source_.lineStart(location.line) + location.column - 1);
      return std::to_string(origin + excerpt_.cutBefore(origin));
    });
  }

  std::vector<Fix> propose(std::size_t finding) override {
    if (!proposer_)
      proposer_ = diagnosis.language == Language::Mlir
                      ? mlirfix::makeProposer(source_, diagnosis, options_)
                      : ptx::makeProposer(code(), diagnosis);
    std::vector<Fix> fixes = proposer_ ? proposer_->propose(finding) : std::vector<Fix>();
    for (Fix& fix : fixes)
      for (Edit& edit : fix.edits)
        edit.offset += excerpt_.cutBefore(originOf(edit.offset));
    return fixes;
  }

  /// For PTX. Throws `exec::ReadError`.
  const ptx::Code& code() { return code_ ? *code_ : code_.emplace(source_); }

  bool isNew(const ptx::Instruction& instruction) const {
    return narrowed_.isNew(source_.name(), instruction.range.begin);
  }

private:
  std::size_t originOf(std::size_t offset) const {
    return narrowed_.originOf(source_.name(), offset);
  }

  Excerpt excerpt_;
  Patch narrowed_;
  SourceText source_;
  Options options_;
  std::optional<ptx::Code> code_;
  std::unique_ptr<Proposer> proposer_;
};

TextSubject::TextSubject(const SourceText& source, const Options& options)
    : source_(source), options_(options),
      original_(std::make_shared<TextVersion>(source.name(),
                                              Excerpt(source.text(), {{0, source.text().size()}}),
                                              Patch(), Patch(), options, source.firstLine())) {
  original_->analyse();
  shapes_ = ptx::blockShapesOf(original_->diagnosis);
}

std::shared_ptr<Version> TextSubject::original() const {
  return original_;
}

const Excerpter& TextSubject::excerpter() const {
  if (excerpter_)
    return *excerpter_;
  return excerpter_.emplace(source_, original_->diagnosis.language == Language::Ptx
                                         ? ptxKernelRanges(source_, original_->code().module())
                                         : mlirKernelRanges(source_, original_->report()));
}

bool TextSubject::staysInside(const Fix& fix, const Scope& scope) const {
  return llvm::all_of(fix.edits,
                      [&](const Edit& edit) { return excerpter().isInside(edit, scope); });
}

bool TextSubject::converges(TextVersion& version) const {
  const auto mayMeet = [](const Edit& edit) {
    const llvm::StringRef text(edit.text);
    return text.contains("sync") || text.contains("barrier.cluster");
  };
  if (original_->diagnosis.language != Language::Ptx ||
      llvm::none_of(version.patch.edits(), mayMeet))
    return true;
  try {
    const auto isNew = [&](const ptx::Instruction& added) { return version.isNew(added); };
    return ptx::convergesAtAll(version.code(), shapes_, {isNew});
  } catch (const exec::ReadError&) {
    // The analysis will say so.
    return true;
  }
}

std::shared_ptr<Version> TextSubject::check(const Patch& patch, const Scope& scope) const {
  Options options = options_;
  if (!scope.empty()) {
    options.kernelGlobs.clear();
    for (const std::string& symbol : scope)
      options.kernelGlobs.push_back(globFor(symbol));
  }
  std::optional<Excerpt> excerpt;
  if (!scope.empty() && usesExcerpts_)
    excerpt = excerpter().of(scope);
  const std::optional<Patch> narrowed = excerpt ? excerpt->narrow(patch) : std::nullopt;
  if (!narrowed)
    excerpt = Excerpt(source_.text(), {{0, source_.text().size()}});

  auto version = std::make_shared<TextVersion>(source_.name(), std::move(*excerpt),
                                               narrowed.value_or(patch), patch, std::move(options));
  if (!converges(*version))
    return nullptr;
  version->analyse();
  if (version->isReadable())
    return version;
  if (!narrowed)
    return nullptr;
  usesExcerpts_ = false;
  std::shared_ptr<Version> whole = check(patch, scope);
  // If the whole cannot be read either, the patch was at fault.
  usesExcerpts_ = whole == nullptr;
  return whole;
}

} // namespace warplint::rewriter
