// What every reader of JSON needs besides the library.
#pragma once

#include <string>
#include <string_view>

namespace warplint {

/// Whether arrays and objects nest more than `levels` deep. Brackets in strings do not count. The
/// library recurses without a limit.
bool nestsDeeperThan(std::string_view json, int levels);

/// The library's message without its error number and position.
std::string causeOfJsonError(std::string_view message);

} // namespace warplint
