// Byte order marks and a terminal's colour codes, which a saved text or a log may hold among its
// IR. They stay in the input, so that offsets are those of the file, and they count as white space.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace warplint::ir {

/// The length of the markup that `text` starts with; 0 if there is none.
std::size_t markupLength(std::string_view text);

/// `line` without the markup and NUL bytes at its ends.
std::string_view trimMarkup(std::string_view line);

/// `text` with spaces in the place of its markup.
std::string blankMarkup(std::string_view text);

} // namespace warplint::ir
