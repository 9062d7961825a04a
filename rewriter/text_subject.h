// PTX and MLIR as subjects of the search: their text is both what is analysed and what is edited.
#pragma once

#include "rewriter/excerpt.h"
#include "rewriter/ptx/convergence.h"

#include <memory>
#include <optional>

namespace warplint::rewriter {

class TextVersion;

class TextSubject : public Subject {
public:
  /// Analyses `source`. Both arguments must outlive it.
  TextSubject(const SourceText& source, const Options& options);

  std::shared_ptr<Version> original() const;
  std::shared_ptr<Version> check(const Patch& patch, const Scope& scope) const override;

  /// Whether `fix` can change no kernel outside `scope`.
  bool staysInside(const Fix& fix, const Scope& scope) const;

private:
  const Excerpter& excerpter() const;
  bool converges(TextVersion& version) const;

  const SourceText& source_;
  const Options& options_;
  std::shared_ptr<TextVersion> original_;
  ptx::BlockShapes shapes_;
  mutable std::optional<Excerpter> excerpter_;
  /// Cleared if an excerpt cannot be read, as when the rest of the text names a kernel.
  mutable bool usesExcerpts_ = true;
};

} // namespace warplint::rewriter
