// Matching kernels against the user's globs.
#pragma once

#include "warplint/options.h"

#include <string>
#include <string_view>

namespace warplint::exec {

/// `symbol`, demangled and shortened to what a person would call the kernel.
std::string readableName(std::string_view symbol);

/// Demangled, with every template argument.
std::string fullName(std::string_view symbol);

/// Whether `glob` matches the symbol, its readable name, or that without template arguments.
bool matchesKernel(std::string_view glob, std::string_view symbol);
/// A glob that matches `symbol`.
std::string globFor(std::string_view symbol);

bool isSelected(std::string_view symbol, const Options& options);

/// What the options say about this kernel's launch.
Launch launchFor(std::string_view symbol, const Options& options);

} // namespace warplint::exec
