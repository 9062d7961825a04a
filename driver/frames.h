// Choosing the user's own line among the inlining frames of an instruction.
#pragma once

#include "analyzer/exec/analysis.h"

namespace warplint::driver {

/// Whether `file` belongs to a toolkit or to a well-known kernel library, judging by its path.
bool isLibraryFile(std::string_view file);

/// The index in `site.frames` of the innermost frame that is neither in a library nor a wrapper.
/// Where every frame is in a library, it is the innermost that is no wrapper. `site.frames` must
/// not be empty.
std::size_t userFrame(const exec::Site& site);

/// Nothing, if the site has no line information.
std::optional<SourcePosition> userSource(const exec::Site& site);

/// Tells the analysis's sites which frames are in `Options::libraries` and where they are shown,
/// and its buffers what the source declares in them.
void addSourceTerms(exec::KernelAnalysis& kernel, const SourceText& source, const Options& options);

/// Notes for the frames round the user's: the innermost one, then the callers, innermost first.
std::vector<Related> inliningSteps(const exec::Site& site, const Location& location,
                                   std::string_view subject);

} // namespace warplint::driver
