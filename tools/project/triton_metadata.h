// The `NAME.json` that Triton writes beside each kernel in its cache.
#pragma once

#include "warplint/options.h"

#include <string>

namespace warplint::tools {

/// Fills what `options` leave open from the metadata beside `input`. Does nothing if there is no
/// such file, or if it is not Triton's.
void addTritonMetadata(const std::string& input, Options& options);

} // namespace warplint::tools
