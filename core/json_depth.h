// A guard for JSON libraries, which recurse without a limit.
#pragma once

#include <string_view>

namespace warplint {

/// Whether arrays and objects nest more than `levels` deep. Brackets in strings do not count.
bool nestsDeeperThan(std::string_view json, int levels);

} // namespace warplint
