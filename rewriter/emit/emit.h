// From a kernel's text to code that a GPU runs.
#pragma once

#include "rewriter/emit/target.h"
#include "warplint/options.h"
#include "warplint/source.h"

namespace warplint::emit {

/// The programs that emission may run. An empty path means that none was found.
struct Toolchain {
  std::string ptxas;
  /// The user has named `ptxas`, so it is used even where Triton brings its own.
  bool ptxasIsChosen = false;
  std::string python;
};

struct Ptx {
  std::string text;
  Target target;
  /// The dynamic shared memory that a launch must give, where the compiler has told it.
  std::optional<std::uint64_t> sharedBytes;
  /// The ptxas to assemble it with; empty if there is none.
  std::string ptxas;
};

/// The PTX of a PTX, TTGIR or upstream MLIR text, for `target` or else for the text's own.
/// Throws `EmitError` and `ProcessError`.
Ptx emitPtx(const SourceText& source, Language language, std::optional<Target> target,
            const Toolchain& toolchain);

/// Messages call the PTX `name`. Throws `EmitError` and `ProcessError`.
std::string emitCubin(const Ptx& ptx, const std::string& name);

} // namespace warplint::emit
