// Edits that mostly keep a kernel readable, so that they reach the interpreter behind the reader.
#pragma once

#include <random>
#include <string>

namespace warplint::fuzz {

/// Drops, copies or moves a line, swaps a word or number for another, or cuts the text short.
void mutate(std::string& text, std::mt19937& random);

} // namespace warplint::fuzz
