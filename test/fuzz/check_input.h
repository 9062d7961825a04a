// What must hold for any input at all.
#pragma once

#include "warplint/options.h"

namespace warplint::fuzz {

/// Lints `text`, and aborts if the report is not well formed.
void checkInput(std::string text, Language language);

} // namespace warplint::fuzz
