// The digest by which a report names the content of an input.
#pragma once

#include <string>
#include <string_view>

namespace warplint {

/// In lower-case hexadecimal.
std::string sha256(std::string_view bytes);

} // namespace warplint
