// The `NAME.json` that Triton writes beside each kernel in its cache.
#pragma once

#include "warplint/options.h"
#include "warplint/report.h"

#include <optional>
#include <string>

namespace warplint::tools {

/// Fills what `options` leave open from the metadata beside `input`. Does nothing if there is no
/// such file, or if it is broken or not Triton's.
void addTritonMetadata(const std::string& input, Options& options);

/// What is wrong with Triton's metadata beside `input`, if anything. The launch is then not known.
std::optional<Reason> faultInTritonMetadata(const std::string& input);

/// Whether `file` is part of a compiled kernel that Triton will load again.
bool isTritonCacheEntry(const std::string& file);

inline constexpr const char* cacheEntryRefusal =
    "it is in Triton's cache, whose cubin would keep the bug; repair the kernel's source";

} // namespace warplint::tools
