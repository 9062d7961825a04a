// Matching kernels against the user's globs.
#pragma once

#include "warplint/options.h"

#include <string>
#include <string_view>

namespace warplint::exec {

/// `symbol`, demangled and shortened to what a person would call the kernel.
std::string readableName(std::string_view symbol);

bool isSelected(std::string_view symbol, const Options& options);

/// What the options say about this kernel's launch.
Launch launchFor(std::string_view symbol, const Options& options);

} // namespace warplint::exec
