// Messages for misspelt names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warplint::tools {

/// "unknown KIND 'NAME'; did you mean 'NEAREST'?", with the nearest of the `valid` names.
std::string unknownName(std::string_view kind, std::string_view name,
                        const std::vector<std::string>& valid);

/// The position of `name` among the `valid` ones. Throws `Failure` if it is none of them.
std::size_t choose(std::string_view kind, std::string_view name,
                   const std::vector<std::string>& valid);

} // namespace warplint::tools
